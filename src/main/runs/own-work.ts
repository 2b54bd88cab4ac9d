// A reload must not turn what an agent wrote into a rule, a hook or a test that the run is judged by.
import { existsSync, readFileSync } from 'node:fs'
import { type FileChange, changesSinceSetup, isSame, netChanges } from '../../shared/log/files.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { someOf } from '../../shared/views/account.ts'
import type { PathTest } from '../guards/glob.ts'
import { sha256 } from '../store/blobs.ts'
import { checkScriptsOf, governingFiles } from '../tasks/boundary.ts'
import { existingTestsOf, protectionOf } from '../tasks/protected-paths.ts'
import { spellingsOf } from '../workspace/resolve-glob.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'
import { blankScanner } from './scanners.ts'

type CheckFiles = Pick<Job, 'checkScripts' | 'existingTests'>

/** What a check that stays runs was settled at the start, and a test that the run added is still its own. */
export function checkFilesAfter(state: RunState, task: Task): CheckFiles {
  const { task: before, checkScripts: settled, existingTests: old = [] } = state.start
  const isNew = ({ command }: Task['done_when'][number]): boolean =>
    !settled || !before.done_when.some((check) => check.command === command)
  const ofNew = checkScriptsOf({ ...task, done_when: task.done_when.filter(isNew) })
  const added = new Set(
    changesSinceSetup(state.changes).flatMap(({ path, before: was }) => (was ? [] : path)),
  )
  const found = existingTestsOf({ ...task, folder: workFolderOf(state) })
  return {
    checkScripts: checkScriptsOf(task).filter(
      (script) => settled?.includes(script) || ofNew.includes(script),
    ),
    existingTests: found && [...new Set([...old, ...found.filter((path) => !added.has(path))])].toSorted(),
  }
}

function guardedByChecks(task: Task, { checkScripts = [], existingTests }: CheckFiles): PathTest {
  const fixed = { governing: [], checkScripts, existingTests }
  const { isProtected, isPutBack } = protectionOf({ ...task, protect: [] }, fixed)
  return (path) => isProtected(path) || Boolean(isPutBack?.(path))
}

const isFileChange = ({ before, after }: FileChange): boolean =>
  [before, after].some((entry) => entry?.kind === 'file' || entry?.kind === 'link')

/** Those of the run's changes that nobody has put back or written over since. */
async function standingChanges({ store }: Host, state: RunState, isWanted: PathTest): Promise<string[]> {
  const changes = changesSinceSetup(state.changes).filter(
    (change) => isFileChange(change) && isWanted(change.path),
  )
  const scanner = blankScanner(store, state.start.run, workFolderOf(state))
  await scanner.scan(changes.map(({ path }) => path))
  return changes.flatMap(({ path, after }) => (isSame(scanner.entryAt(path), after) ? path : []))
}

/** Another task's run may work in the folder that holds this task's file, and nothing protects it there. */
function refuseOthersEdit({ store, reader }: Host, { start: { taskFile, at } }: RunState): void {
  const hash = sha256(readFileSync(taskFile))
  for (const { run, folder, taskFile: theirs } of store.runs.places()) {
    const paths = theirs === taskFile || !existsSync(folder) ? [] : spellingsOf(folder, taskFile)
    if (paths.length === 0) continue
    const other = reader.state(run)
    const isAsItLeftIt = ({ path, after }: FileChange): boolean =>
      paths.includes(path) && (after?.kind === 'link' || (after?.kind === 'file' && after.hash === hash))
    // What it wrote before this run began, the operator has chosen to run.
    const isTheirs = (other.steps.at(-1)?.at ?? 0) > at && netChanges(other.changes).some(isAsItLeftIt)
    if (isTheirs) throw new Refusal(writtenBy(`Run ${run}`, [taskFile]))
  }
}

const writtenBy = (who: string, paths: string[]): string =>
  `${who} changed ${someOf(paths)}, which decides what this run may do. Undo that, or read it and save your own version.`

export async function refuseAgentsWork(host: Host, state: RunState, job: Job): Promise<void> {
  const folder = job.rulesFolder ?? job.task.folder
  const task = { ...job.task, folder }
  const before = { ...state.start.task, folder }
  const known = governingFiles(before, job.taskFile)
  // The others were protected all along, unless a crash has kept a change from being put back.
  const governing = governingFiles(task, job.taskFile).flatMap((file) =>
    spellingsOf(folder, file).filter((path) => !known.includes(file) || state.trespasses.has(path)),
  )
  const rules = await standingChanges(host, state, (path) => governing.includes(path))
  if (rules.length > 0) throw new Refusal(writtenBy('The run itself', rules))
  refuseOthersEdit(host, state)

  const was = guardedByChecks(before, state.start)
  const is = guardedByChecks(task, job)
  const tests = await standingChanges(host, state, (path) => is(path) && !was(path))
  if (tests.length > 0)
    throw new Refusal(
      `The run itself changed ${someOf(tests)}, which the check would now trust. Undo that, or list it under unprotect so that it stays the agent's own. For tests that it added, add_tests: true does the same.`,
    )
}
