// The job that a program asks for through the library.
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { agentCommandOf } from '../../shared/task/agent.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { refusalOf } from '../config/problems.ts'
import { plainData } from '../config/yaml-file.ts'
import { checkDraft, loadTask } from '../tasks/task-file.ts'
import { digest } from '../workspace/digest.ts'
import { typedPath } from '../workspace/files.ts'
import type { Job } from './job.ts'
import { programTool } from './program-tools.ts'

export interface ProgramOrder {
  /** A file's path or URL, or the task itself. */
  task: unknown
  tools: Record<string, unknown>
}

/** Stands for the file of a task that has none. Its folder is where the task's paths and hooks start. */
const NO_FILE = '(given by a program)'
const NAME_HASH_LENGTH = 6

function asData(given: unknown): unknown {
  try {
    return plainData(given)
  } catch (error) {
    throw new Refusal(`The task must be plain data: ${messageOf(error).split('\n')[0]}.`)
  }
}

function taskFromObject(given: unknown, taskFile: string, ownTools: string[]): Task {
  if (!isRecord(given))
    throw new Refusal("The task must be a file's path, or an object with folder and prompt.")
  const checked = checkDraft(asData(given), taskFile, ownTools)
  if ('problems' in checked) throw refusalOf('The task', checked.problems)
  const { task } = checked
  // Notes and finished items belong to the name, so two different tasks must not get the same one.
  const hash = digest(task.folder, task.prompt).slice(0, NAME_HASH_LENGTH)
  return task.name === NO_FILE ? { ...task, name: `${path.basename(task.folder)} ${hash}` } : task
}

/** What the task asks for, and would silently not get. */
function refuseUnkept(task: Task, { tools, hasTaskFile }: NonNullable<Job['program']>): void {
  if (task.schedule && !hasTaskFile)
    throw new Refusal('Only a task in a file can have a schedule. Remove it, or save the task as a file.')
  if (tools.length === 0) return
  if (agentCommandOf(task))
    throw new Refusal(
      "A command agent has its own tools, and cannot be given a program's. Remove one or the other.",
    )
  const key = (['schedule', 'resume_interrupted'] as const).find((one) => task[one])
  if (key)
    throw new Refusal(
      `A task with a program's tools cannot have ${key}, since the service lacks those tools.`,
    )
}

export function jobOfProgram(order: ProgramOrder): Job {
  const tools = Object.entries(order.tools).map(([name, given]) => programTool(name, given))
  const names = Object.keys(order.tools)
  if (order.task instanceof URL && order.task.protocol !== 'file:')
    throw new Refusal(`${order.task.href} is not a file. Give the path of a task file.`)
  const given = order.task instanceof URL ? fileURLToPath(order.task) : order.task
  const hasTaskFile = typeof given === 'string'
  const taskFile = path.resolve(hasTaskFile ? typedPath(given) : NO_FILE)
  const task = hasTaskFile ? loadTask(taskFile, undefined, names) : taskFromObject(given, taskFile, names)
  const program = { tools, hasTaskFile }
  refuseUnkept(task, program)
  return { task, taskFile, program }
}
