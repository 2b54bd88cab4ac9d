// The job that a run's log holds, for going on with it.
import { existsSync } from 'node:fs'
import { Refusal } from '../../shared/text/errors.ts'
import { afterMoves } from '../../shared/task/changes.ts'
import type { Task } from '../../shared/task/task.ts'
import { formatList } from '../../shared/text/format.ts'
import { programToolsOf } from '../../shared/log/program.ts'
import type { RunState } from '../../shared/log/state.ts'
import { loadTask } from '../tasks/task-file.ts'
import { withoutLiteralSecrets } from '../config/variables.ts'
import { countMarkers } from '../redaction/redactor.ts'
import { folderMoves } from './folder-moves.ts'
import type { Job } from './job.ts'

export function rulesFolderOf({ fork, start }: RunState): string {
  return fork && existsSync(fork.folder) ? fork.folder : start.task.folder
}

/** Once the folder that a fork's rules were written for has gone, they name the fork's own. */
function forRulesFolder({ fork, start }: RunState, task: Task): Task {
  if (!fork || existsSync(fork.folder)) return task
  const moves = folderMoves({ ...task, folder: fork.folder }, start.task.folder)
  return afterMoves(task, moves)
}

/** What the file says now, for the run's folder wherever that is. */
export function taskInFile(state: RunState): Task {
  if (state.start.program?.hasTaskFile === false)
    throw new Refusal(
      'This needs the task file, and a program gave this run its task as an object. Run that program again.',
    )
  const task = loadTask(state.start.taskFile, rulesFolderOf(state))
  return { ...forRulesFolder(state, state.moves.reduce<Task>(afterMoves, task)), folder: task.folder }
}

export function loggedJob(state: RunState): Job {
  const { task, taskFile, checkScripts = [], existingTests } = state.start
  const rulesFolder = rulesFolderOf(state)
  return { task: forRulesFolder(state, task), taskFile, checkScripts, existingTests, rulesFolder }
}

/** The task as it was recorded. Only a secret that stood in the file itself is read from there again. */
export function recordedJob(state: RunState): Job {
  const job = loggedJob(state)
  const { task, taskFile } = job
  const connectionsOf = ({ network, mcpServers, commands }: typeof task): string =>
    JSON.stringify({ network, mcpServers, env: commands.env })
  if (countMarkers(connectionsOf(task)) === 0) return job
  const current = taskInFile(state)
  if (connectionsOf(withoutLiteralSecrets(current)) !== connectionsOf(task)) {
    throw new Refusal(
      `This run needs the secrets in ${taskFile}, whose network, mcpServers or commands.env have changed since. Resume it with the file as it is now.`,
      `For that: nightdesk resume ${state.start.run} --reload`,
    )
  }
  const commands = { ...task.commands, env: current.commands.env }
  return { ...job, task: { ...task, network: current.network, mcpServers: current.mcpServers, commands } }
}

/** A conversation cannot go on as it was without the tools that it has been offered. */
export function refuseWithoutProgram({ start }: RunState, action: 'resume' | 'fork'): void {
  const tools = programToolsOf(start)
  if (tools.length === 0) return
  const without =
    action === 'resume' && start.program?.hasTaskFile
      ? `To go on without its tools: nightdesk resume ${start.run} --reload`
      : undefined
  throw new Refusal(
    `Run ${start.run} needs ${formatList(tools)}, which only the program that started it has. Run that program again.`,
    without,
  )
}
