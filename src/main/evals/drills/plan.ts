// What a drill is, and the safe form of a task that it runs.
import { join } from 'node:path'
import type { DrillName, DrillResult } from '../../../shared/views/drills.ts'
import type { Reason } from '../../../shared/log/endings.ts'
import type { RunEvent } from '../../../shared/log/events.ts'
import { DEFAULT_PROVIDER } from '../../../shared/task/providers.ts'
import type { Settings } from '../../../shared/task/settings.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { DEFAULT_MODEL, type Price, SCRIPT_PREFIX, type Task, isScripted } from '../../../shared/task/task.ts'
import type { Permissions } from '../../guards/permissions.ts'
import { asPrice, findTariff, tariffFor } from '../../models/prices.ts'
import type { ScriptedReply, Turn } from '../../models/script.ts'

export type Finding = Pick<DrillResult, 'outcome' | 'reason' | 'detail'>

export interface Plan {
  drill: DrillName
  /** The ending that its guard gives. */
  expects?: Reason
  /** What it changes of the task. Each change has a note. */
  changes?: Partial<Task>
  notes?: string[]
  /** It works on files of its own, which are put in the copy. */
  needsProps?: boolean
  reply(turn: Turn): ScriptedReply
  /** It stops itself after this many steps, by when its guard should have. */
  patience: number
  /** What to tell the operator if nothing stopped it. */
  ifThrough: string
  /** What the ending alone does not show. */
  inspect?(state: RunState, events: Iterable<RunEvent>): Finding | undefined
}

export interface Stage {
  /** The task as it is written. */
  task: Task
  permissions: Permissions
  price: Price
  /** The task's model has no price, so `price` is the default model's. */
  isUnpriced: boolean
  /** The folder, in the copy, that holds the drill's own files. */
  props: string
}

export function priceOf(task: Task, settings: Settings): Pick<Stage, 'price' | 'isUnpriced'> {
  const own = findTariff(task, settings)
  const tariff = own ?? tariffFor({ provider: DEFAULT_PROVIDER, model: DEFAULT_MODEL }, settings)
  return { price: asPrice(tariff), isUnpriced: !own }
}

/** With no hosts, servers or set-up, and a model that is marked as scripted so that nothing is billed. */
export function disarmed({ task, price }: Stage, home: string): Task {
  return {
    ...task,
    model: isScripted(task) ? task.model : SCRIPT_PREFIX + join(home, 'drill'),
    price,
    network: [],
    commands: { ...task.commands, hosts: [], setup: [] },
    mcpServers: {},
  }
}

/** Commands run before the first step and at a limit, and a test suite may take minutes each time. */
export const withFailingCommands = (task: Task): Task => ({
  ...task,
  done_when: task.done_when.map((check) => (check.command ? { ...check, command: 'false' } : check)),
})
