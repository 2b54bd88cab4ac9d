// Where a run stands with `commands.setup`, and the part of the reducer that follows it.
import type { Task } from '../task/task.ts'
import { reword } from './context.ts'
import type { EventOf } from './events.ts'
import type { RunState } from './state.ts'

/** Never after the first step: the agent may have written what it would run, with the tests open to it. */
export const isSetupDue = (
  { steps, setUpWith }: Pick<RunState, 'steps' | 'setUpWith'>,
  { commands: { setup } }: Task,
): boolean => setup.length > 0 && steps.length === 0 && JSON.stringify(setup) !== JSON.stringify(setUpWith)

export function startSetup(state: RunState): void {
  Object.assign(state, { isSettingUp: true, setUpWith: null, baseline: null })
}

export function endSetup(state: RunState, { terms }: EventOf<'setup.ended'>): void {
  state.isSettingUp = false
  if (!terms) return
  const before = state.start
  state.start = { ...before, ...terms }
  state.setUpWith = before.task.commands.setup
  for (const loop of state.loops.values()) reword(loop, before, state.start)
}
