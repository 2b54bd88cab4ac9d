// The part of the reducer that changes what a run began with: its task, or where its folder is.
import { afterMoves } from '../task/changes.ts'
import { type Limits, limitsOf } from '../task/task.ts'
import { reword } from './context.ts'
import type { EventOf } from './events.ts'
import { openCalls } from './selectors.ts'
import type { RunState } from './state.ts'
import { withTraits } from './tool-traits.ts'

/** Where no item is left to do, only the model can tell when it has done what the operator now asks. */
export function followUp(state: RunState): void {
  if (state.ledger?.items.every(({ path, status }) => path === null || status !== 'left'))
    state.isFollowingUp = true
}

/** A total that a resume has raised stands until the file changes that very limit. */
function limitsAfter({ start, limits, ledger, fork }: RunState, { task }: EventOf<'task.reloaded'>): Limits {
  const items = ledger?.rules.separately ? ledger.counts.total : 0
  const [was, is] = [limitsOf(start.task.limits, items), limitsOf(task.limits, items)]
  const next = { ...is, steps: is.steps + (fork?.atStep ?? 0) }
  for (const key of ['steps', 'tokens', 'usd', 'timeMs'] as const)
    if (was[key] === is[key]) next[key] = limits[key]
  return next
}

export function reload(state: RunState, event: EventOf<'task.reloaded'>): void {
  const before = state.start
  const { task, tariff, secondTariff, system, promptVersion, tools, checkScripts, existingTests } = event
  const hasChanged = (...keys: string[]): boolean => event.changes.some(({ key }) => keys.includes(key))
  state.limits = limitsAfter(state, event)
  state.start = {
    ...before,
    // A fork inherits this event, and works directly in a folder of its own.
    task: { ...task, folder: before.task.folder, staged: before.task.staged },
    tariff,
    secondTariff,
    system,
    promptVersion,
    tools,
    // Earlier steps may have used a tool that is no longer offered.
    traits: { ...before.traits, ...event.traits },
    checkScripts,
    existingTests,
    window: event.window,
  }
  if (state.ledger && task.items) state.ledger.rules = task.items
  if (task.provider !== before.task.provider) state.hasProviderAnswered = false
  if (hasChanged('done_when')) state.checks = null
  const commandsOf = ({ done_when: checks }: typeof task): string =>
    JSON.stringify(checks.flatMap(({ command }) => command ?? []))
  if (commandsOf(task) !== commandsOf(before.task)) state.baseline = null
  if (event.changes.some(({ key, added }) => key === 'permissions.ask' && added.length > 0)) {
    state.grants = []
    state.approvedReads.clear()
  }
  if (hasChanged('prompt', 'done_when')) followUp(state)

  const openings = new Map(event.openings.map(({ loop, opening }) => [loop, opening]))
  for (const [name, loop] of state.loops) {
    reword(loop, before, state.start, openings.get(name))
    for (const call of openCalls(loop)) {
      call.use = withTraits(state.start.traits, call.use)
      // The new rules may allow or refuse it. If they still ask, it asks again.
      if (!call.approval?.decision) delete call.approval
    }
  }
}

export function moveFolder(state: RunState, { folder, moves }: EventOf<'folder.moved'>): void {
  const { task, taskFile } = afterMoves({ task: state.start.task, taskFile: state.start.taskFile }, moves)
  state.start = { ...state.start, task: { ...task, folder }, taskFile }
  state.moves.push(moves)
}
