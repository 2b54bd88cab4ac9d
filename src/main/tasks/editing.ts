// The New run screen's work: finding, checking and saving task files.
import { existsSync, readdirSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { FolderListing, Preset } from '../../shared/api/tasks.ts'
import type { Output } from '../../shared/api/api.ts'
import { Refusal, messageOf, orProblem } from '../../shared/text/errors.ts'
import { type Task, isScripted } from '../../shared/task/task.ts'
import { isSameData } from '../../shared/task/merge.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { limitFunction } from 'p-limit'
import { loadSettings } from '../config/settings-file.ts'
import {
  TASKS_FOLDER,
  TASK_FILE,
  checkDraft,
  fileOfDraft,
  folderNamedIn,
  readTaskDraft,
} from './task-file.ts'
import { updateYamlFile } from '../config/yaml-file.ts'
import { findTariff, tariffFor } from '../models/prices.ts'
import { providerNamed } from '../models/providers.ts'
import { permissionsFor } from './boundary.ts'
import { briefingFor } from './briefing.ts'
import { globWarnings } from './glob-warnings.ts'
import { nameProblems } from './name-advice.ts'
import { newItemsInWords } from './new-items.ts'
import type { Records } from '../store/reader.ts'
import { typedPath } from '../workspace/files.ts'
import { requireMessagesApi } from '../guests/sdk/kind.ts'

type Draft = Record<string, unknown>

const MAX_BROWSED_ENTRIES = 2000

export function browse(typed = '~'): FolderListing {
  const path = typedPath(typed)
  const entries: FolderListing['entries'] = []
  try {
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      const full = join(path, entry.name)
      if (entry.name.startsWith('.')) continue
      const isFolder =
        entry.isDirectory() || (entry.isSymbolicLink() && existsSync(full) && statSync(full).isDirectory())
      if (isFolder || TASK_FILE.test(entry.name))
        entries.push({ name: entry.name, path: full, kind: isFolder ? 'folder' : 'task' })
    }
  } catch (error) {
    throw new Refusal(messageOf(error))
  }
  entries.sort(
    (a, b) => a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name, 'en', { numeric: true }),
  )
  return {
    path,
    parent: dirname(path) === path ? null : dirname(path),
    entries: entries.slice(0, MAX_BROWSED_ENTRIES),
  }
}

/** A name in the tasks folder that no file has yet. */
function newTaskFile(home: string, { name }: Draft): string {
  const words = typeof name === 'string' ? name.toLowerCase().match(/[\p{L}\p{N}]+/gu) : null
  const stem = words?.join('-').slice(0, 60) ?? 'task'
  for (let n = 1; ; n++) {
    const file = join(home, TASKS_FOLDER, `${stem}${n > 1 ? `-${n}` : ''}.yaml`)
    if (!existsSync(file)) return file
  }
}

/** Whether the file has this pattern for names already. */
function hasPattern(file: string, { items }: Task): boolean {
  const written = orProblem(() => readTaskDraft(file)).value?.items
  return isRecord(written) && written.renamed_to === items?.renamed_to
}

export async function checkTask(records: Records, draft: Draft, path?: string): Promise<Output<'checkTask'>> {
  const { home } = records.store
  const file = path ? typedPath(path) : newTaskFile(home, draft)
  const checked = checkDraft(draft, file)
  if ('problems' in checked) return { problems: checked.problems, briefing: null }
  const checks: Record<string, (task: Task) => unknown> = {
    provider: (task) => isScripted(task) || providerNamed(task.provider, loadSettings(home)),
    agent: ({ agent, provider }) =>
      agent === 'claude-agent-sdk' &&
      requireMessagesApi(provider, providerNamed(provider, loadSettings(home)).api),
    model(task) {
      if (findTariff(task, loadSettings(home))) return
      throw new Refusal(
        `There is no price for ${task.model}, so its spending could not be capped. Check the name, or fill in Input price and Output price (0 for a free model).`,
      )
    },
    folder: (task) => permissionsFor(task, file, home),
  }
  const problems = Object.entries(checks).flatMap(([key, check]) => {
    const { problem } = orProblem(() => check(checked.task))
    return problem === null ? [] : [{ key, message: problem }]
  })
  if (!hasPattern(file, checked.task)) problems.push(...nameProblems(checked.task))
  const [first] = problems
  // An unknown provider has no prices either.
  const distinct = problems.filter((each) => each === first || each.message !== first?.message)
  if (first) return { problems: distinct, briefing: null }
  const briefing = briefingFor(checked.task, tariffFor(checked.task, loadSettings(home)))
  briefing.warnings.push(...(await globWarnings(checked.task)))
  return { problems, briefing: { ...briefing, items: await newItemsInWords(records, checked.task, file) } }
}

export async function suggestPresets({ store }: Records, written: string, path?: string): Promise<Preset[]> {
  const folder = folderNamedIn(fileOfDraft(store.home, path), written)
  return folder ? (await import('./presets/suggest.ts')).presetsFor(folder) : []
}

/** Saves take turns, so that two of them cannot both find a name free, or a file unchanged. */
export const saveTask = limitFunction(
  async (records: Records, draft: Draft, path?: string, base?: Draft) => {
    const file = path ? typedPath(path) : newTaskFile(records.store.home, draft)
    if (!TASK_FILE.test(file))
      throw new Refusal(`A task file's name ends in .yaml or .json; ${file} does not.`)
    const [problem] = (await checkTask(records, draft, file)).problems
    if (problem) throw new Refusal(`${problem.key} ${problem.message}`.trim())
    if (existsSync(file) && (!path || (base && !isSameData(readTaskDraft(file), base))))
      throw new Refusal(`${file} has changed since you opened it, so it was not replaced. Save again.`)
    await updateYamlFile(file, draft)
    return file
  },
  { concurrency: 1 },
)
