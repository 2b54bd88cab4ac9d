// Turns a run into a case: a suite, its task, and the folder as the run found it.
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { someOf } from '../../shared/views/account.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatUsd } from '../../shared/text/format.ts'
import type { RunState } from '../../shared/log/state.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { countMarkers } from '../redaction/redactor.ts'
import { makeEmptyFolder, materialise } from '../runs/fork.ts'
import type { Host } from '../runs/host.ts'
import type { Store } from '../store/store.ts'
import { systemCause } from '../workspace/files.ts'
import { spellingsOf } from '../workspace/resolve-glob.ts'
import { firstTree } from '../snapshots/manifest.ts'
import { childrenOf, onDisk } from '../snapshots/names.ts'
import { removeTree } from '../workspace/tree.ts'
import { CASE_FOLDER, portableTask } from './portable-task.ts'
import { type Size, sizeFrom } from './sizing.ts'

function expectationOf({ start }: RunState): string {
  return hasChecks(start.task)
    ? "A trial passes if it ends verified, by the task's own checks. Add graders to suite.yaml for what those missed."
    : 'The task has no checks, so any trial that finishes passes. Add graders to suite.yaml to say what a good result is.'
}

const suiteText = (
  state: RunState,
  { trials, usd, likelyUsd }: Size,
): string => `# Saved from run ${state.start.run}, which cost ${formatUsd(state.spent.usd)}.
${stringify({ name: state.start.task.name })}trials: ${trials}
usd: ${usd} # for the whole suite
min_pass_rate: 0.8
cases:
  # ${expectationOf(state)}
  - task: task.yaml
    ${likelyUsd === null ? '# likely_usd: 1' : `likely_usd: ${likelyUsd}`} # for one trial
    ${hasChecks(state.start.task) ? 'expect: verified' : '# expect: blocked # by default, any success'}
    # graders:
    #   - files: 'out/*.csv'
    #   - command: npm test
    #   - unchanged: 'originals/**'
    #   - never_called: delete_file
    #   - max_steps: 20
`

/** Returns notes on what differs from the start. */
async function restoreStart(store: Store, state: RunState, folder: string): Promise<string[]> {
  const { run, task, taskFile } = state.start
  const tree = firstTree(store.blobs, state)
  const unkept = [...tree].filter(([, { entry }]) => entry.kind === 'unkept').map(([path]) => path)
  const { copied = [], gone = [] } = Object.groupBy(unkept, (path) =>
    existsSync(onDisk(task.folder, path)) ? 'copied' : 'gone',
  )
  const holdsSecret = countMarkers(JSON.stringify(task)) > 0
  const withheld = holdsSecret ? spellingsOf(task.folder, taskFile).filter((path) => tree.has(path)) : []
  for (const path of [...gone, ...withheld]) tree.delete(path)
  mkdirSync(folder)
  await materialise(store, run, tree, folder, task.folder)
  return [
    copied.length > 0 && `Snapshots left out ${someOf(copied)}, so the case has what can be read there now.`,
    gone.length > 0 && `The case lacks ${someOf(gone)}: left out of snapshots, and no longer there.`,
    withheld.length > 0 && `The case lacks ${someOf(withheld)}, which holds a secret.`,
  ].filter((note) => note !== false)
}

function newFolderIn(home: string, run: string): string {
  const cases = join(home, WORK_FOLDER, 'cases')
  mkdirSync(cases, { recursive: true })
  return mkdtempSync(join(cases, `${run}-`))
}

/** `folder` must be new or empty. On a failure it is left empty. */
export async function saveAsEval(
  { store, reader }: Host,
  run: string,
  folder?: string,
): Promise<{ path: string; notes: string[] }> {
  const state = reader.state(run)
  if (folder && spellingsOf(store.home, folder).some((inner) => !inner.startsWith(`${WORK_FOLDER}/`)))
    throw new Refusal(`${folder} is part of Nightdesk's own data. Name another folder, or none.`)
  let made: string | undefined
  try {
    made = folder ? makeEmptyFolder(folder, state.start.task.folder) : newFolderIn(store.home, run)
    const aboutFolder = await restoreStart(store, state, join(made, CASE_FOLDER))
    const task = await portableTask(state, made)
    writeFileSync(join(made, 'task.yaml'), stringify(task.draft))
    const path = join(made, 'suite.yaml')
    writeFileSync(path, suiteText(state, sizeFrom(state, store.log.events(run))))
    return { path, notes: [expectationOf(state), ...aboutFolder, ...task.notes] }
  } catch (error) {
    if (made) for (const child of childrenOf(made, '')) await removeTree(onDisk(made, child))
    const cause = systemCause(error)
    throw cause
      ? new Refusal(`The eval could not be saved in ${made ?? folder ?? store.home}: ${cause}.`)
      : error
  }
}
