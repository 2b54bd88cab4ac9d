// Writes into the task file what a halted run would need.
import type { Amendment } from '../../shared/task/changes.ts'
import { isRecord, asRecord } from '../../shared/task/schema-parts.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { remediesOf } from '../../shared/views/remedies.ts'
import { updateYamlFile } from '../config/yaml-file.ts'
import { checkDraft, readTaskDraft } from '../tasks/task-file.ts'
import type { Host } from './host.ts'
import { rulesFolderOf } from './recorded-job.ts'
import { readReload, requireAsShown } from './reload.ts'
import { settledState } from './reopen.ts'

type Draft = Record<string, unknown>

/** A list of one may be written without its brackets. */
const listAt = (draft: Draft, key: string): unknown[] => [draft[key] ?? []].flat()

function amended(draft: Draft, { op, key, value }: Omit<Amendment, 'key'> & { key: string }): Draft {
  const [section = '', inner] = key.split('.')
  if (inner) {
    const part = draft[section]
    return { ...draft, [section]: amended(asRecord(part), { op, key: inner, value }) }
  }
  if (key === 'add_tests') {
    const checks = listAt(draft, 'done_when')
    const first = checks.findIndex((check) => isRecord(check) && check.command !== undefined)
    const allowing = checks.map((check, at) =>
      at === first && isRecord(check) ? Object.assign(check, { add_tests: true }) : check,
    )
    return { ...draft, done_when: allowing }
  }
  const entries = listAt(draft, key)
  const isThis = (entry: unknown): boolean =>
    String(isRecord(entry) ? entry.url : entry).trim() === value.trim()
  if (op === 'remove') return { ...draft, [key]: entries.filter((entry) => !isThis(entry)) }
  return entries.some(isThis)
    ? draft
    : { ...draft, [key]: [...entries, key === 'network' ? { url: value } : value] }
}

/** `chosen` are the very words that the operator saw. Returns the binding of the file as it is then. */
export async function allowRemedies(
  host: Host,
  run: string,
  chosen: string[],
  shown: string,
): Promise<string> {
  const state = await settledState(host, run)
  const offered = remediesOf(state)
  const amendments = chosen.flatMap((words) => {
    const remedy = offered.get(words)
    if (!remedy) throw new Refusal('This run no longer asks for that. Look at its ending again.')
    return remedy
  })
  requireAsShown(await readReload(host, state), shown)
  const { taskFile } = state.start
  const draft = amendments.reduce<Draft>(amended, readTaskDraft(taskFile))
  const checked = checkDraft({ ...draft, folder: rulesFolderOf(state) }, taskFile)
  const [problem] = 'problems' in checked ? checked.problems : []
  if (problem) throw new Refusal(`The task cannot take that: ${problem.key} ${problem.message}`)
  await updateYamlFile(taskFile, draft)
  return (await readReload(host, state)).binding
}
