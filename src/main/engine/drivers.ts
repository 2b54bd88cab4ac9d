// The ways to drive a run. Each is handed the same ports, so the budget, the log, snapshots and checks hold for all.
import type { Ending } from '../../shared/log/endings.ts'
import type { RunState } from '../../shared/log/state.ts'
import { nothingNew } from '../../shared/views/recurring.ts'
import { timeLimit } from '../guards/budget.ts'
import { runChecks } from './check-round.ts'
import { close } from './closing.ts'
import { runItems } from './items.ts'
import { runConversation } from './loop.ts'
import type { Ports } from './ports.ts'
import { watchClock } from './watch-clock.ts'

/** Returns nothing for a run that is not its own. It may be entered at any point of a log. */
type Driver = (ports: Ports, state: RunState) => Promise<Ending> | undefined

/** A run that none of these takes is one conversation. */
const DRIVERS: Driver[] = [
  (_ports, { ledger, start, isFollowingUp }) =>
    ledger?.items.length === 0 && !isFollowingUp ? Promise.resolve(nothingNew(start)) : undefined,
  (ports) => ports.driveGuest?.(ports),
  (ports, { ledger }) => (ledger?.rules.separately ? runItems(ports, ledger) : undefined),
]

export async function runToEnding(ports: Ports): Promise<Ending> {
  const { journal, model } = ports
  if (!ports.driveGuest && model.window && model.window !== journal.state.window)
    journal.record({ type: 'window.learnt', tokens: model.window })
  return close(ports, await onTheClock(ports, () => drive(ports)))
}

/** The run's time is counted and limited while `work` lasts. */
export function onTheClock<Value>(ports: Ports, work: () => Promise<Value>): Promise<Value> {
  const watches = [watchTime(ports), watchClock(ports)]
  return work().finally(() => watches.forEach((stop) => stop()))
}

async function drive(ports: Ports): Promise<Ending> {
  const { state } = ports.journal
  if (needsBaseline(state)) await runChecks(ports, { occasion: 'start' })
  if (ports.halter.ending && state.steps.length === 0) return ports.halter.ending
  for (const driver of DRIVERS) {
    const driving = driver(ports, state)
    if (driving) return driving
  }
  return runConversation(ports)
}

/** The model is shown how the command checks stand, and a pass at the end is weighed against it. */
const needsBaseline = ({ start, baseline, steps, ledger }: RunState): boolean =>
  !baseline &&
  steps.length === 0 &&
  ledger?.counts.total !== 0 &&
  start.task.done_when.some(({ command }) => command)

/** Time runs out during a call as well as between calls. */
function watchTime({ journal, clock, timer, halter }: Ports): () => void {
  let cancel: (() => void) | undefined
  const check = (): void => {
    const { limits } = journal.state
    const leftMs = limits.timeMs - timer.read()
    if (leftMs <= 0) halter.halt(timeLimit(limits))
    else cancel = clock.after(leftMs, check)
  }
  check()
  return () => cancel?.()
}
