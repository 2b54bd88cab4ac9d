// A run with set-up to do has its ports twice: bare ones for set-up, and then its own, on what was installed.
import { existsSync } from 'node:fs'
import type { SetupTerms } from '../../shared/log/events.ts'
import { isLeftOutFolder } from '../../shared/log/files.ts'
import { isBytecodeFolder } from '../../shared/log/ignored.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { adviceIn } from '../engine/prompt.ts'
import { onDisk } from '../snapshots/names.ts'
import { checkScriptsOf } from '../tasks/boundary.ts'
import { existingTestsOf } from '../tasks/protected-paths.ts'
import type { Job } from './job.ts'
import type { RunPorts } from './ports.ts'
import { termsOf } from './terms.ts'

/** What only a command check protects is open to set-up, and a server may be among the things that it installs. */
export const jobOfSetup = ({ task, ...job }: Job): Job => ({
  ...job,
  task: { ...task, done_when: task.done_when.filter(({ command }) => !command), mcpServers: {} },
  checkScripts: [],
  existingTests: undefined,
})

/** The scripts and tests that set-up has made are the operator's, like those that were there. */
export function jobAfterSetup(job: Job, state: RunState): Job {
  const task = { ...job.task, folder: workFolderOf(state) }
  const checkScripts = [...new Set([...(job.checkScripts ?? []), ...checkScriptsOf(task)])]
  return { ...job, setsUp: false, checkScripts, existingTests: existingTestsOf(task) }
}

export async function termsAfterSetup(job: Job, ports: RunPorts, { start }: RunState): Promise<SetupTerms> {
  const beginning = { now: start.at, items: start.items?.length, advice: adviceIn(start.system) }
  const { system, tools, traits, checkScripts, existingTests } = await termsOf(job, ports, beginning)
  return { system, tools, traits, checkScripts, existingTests }
}

/** For going on without set-up. The agent may be unable to install what is missing, and would spend in vain. */
export function requireInstalled(state: RunState): void {
  const { changes } = state
  const undone = new Set(changes.flatMap(({ path, by, after }) => (by === 'undo' && !after ? path : [])))
  const missing = changes.find(
    ({ path, after, isBySetup }) =>
      isBySetup &&
      isLeftOutFolder(after) &&
      !isBytecodeFolder(path, after) &&
      undone.has(path) &&
      !existsSync(onDisk(workFolderOf(state), path)),
  )
  if (missing)
    throw new Refusal(
      `Undo removed ${missing.path}, which set-up had installed, and set-up never runs after a step. Install it yourself in ${workFolderOf(state)}, or start a new run.`,
    )
}
