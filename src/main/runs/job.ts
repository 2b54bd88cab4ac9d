import type { Check } from '../../shared/task/checks.ts'
import type { Task } from '../../shared/task/task.ts'
import type { Model } from '../engine/model.ts'
import type { Tool } from '../engine/tool.ts'
import type { Pot } from '../guards/budget.ts'

/** A run of an eval or a drill. Whatever would ask is denied, nobody is paged and no note is saved. */
export interface TrialSetting {
  /** The eval or drill that it belongs to. */
  of: string
  /** A budget that it shares with other trials. */
  pot?: () => Pot
  /** Those of connections that were taken out of the task. */
  secrets?: string[]
  /** They are refused, like the task's own checks, if they could never fail. */
  graders?: Check[]
  adaptTools?: (tools: Tool[]) => Tool[]
}

/** What a program that uses the library brings to a run. */
interface ProgramSetting {
  tools: Tool[]
  /** If not, `taskFile` names no file, and only says where the task's paths start. */
  hasTaskFile: boolean
}

/** A task, and how this one run of it differs. */
export interface Job {
  task: Task
  taskFile: string
  /** The folder that the task's rules were written for, if the run works in another. */
  rulesFolder?: string
  /** Takes the place of the task's own. */
  model?: Model
  /** Globs of the scripts that its checks run, if they were fixed earlier. */
  checkScripts?: string[]
  /** With `add_tests`: the tests that were there when the run first started. */
  existingTests?: string[]
  /** `commands.setup` has yet to be run. */
  setsUp?: boolean
  trial?: TrialSetting
  program?: ProgramSetting
  /** With `items.separately`: it stops after this many items, and says what the rest should take. */
  tryFirst?: number
}
