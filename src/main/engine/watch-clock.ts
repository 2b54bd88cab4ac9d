import { messageOf } from '../../shared/text/errors.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import type { Ports } from './ports.ts'

/** A shorter gap is a busy machine. */
const SHORTEST_SLEEP_MS = 5 * SECOND
/** How much working time a crash can lose, which a resume would then have again. */
const UNLOGGED = { mostMs: MINUTE, shareOfLimit: 0.05 }

/** Records the machine's sleeps, and the time worked during a long call or reply. Returns the function that stops watching. */
export function watchClock({ journal, clock, halter, timer }: Ports): () => void {
  const driftOf = (): number => clock.now() - clock.awakeMs()
  let drift = driftOf()
  const look = (): void => {
    const ms = Math.round(driftOf() - drift)
    drift += ms
    if (ms >= SHORTEST_SLEEP_MS) journal.record({ type: 'machine.slept', ms })
  }
  const tick = (): void => {
    cancel = clock.after(SECOND, tick)
    try {
      look()
      const { workedMs, limits } = journal.state
      const mostMs = Math.min(UNLOGGED.mostMs, limits.timeMs * UNLOGGED.shareOfLimit)
      if (timer.read() - workedMs >= Math.max(SECOND, mostMs)) journal.record({ type: 'time.worked' })
    } catch (error) {
      halter.halt({ reason: 'error', detail: messageOf(error) })
    }
  }
  let cancel = clock.after(SECOND, tick)
  return () => {
    cancel()
    look()
  }
}
