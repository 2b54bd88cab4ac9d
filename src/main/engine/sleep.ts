import { messageOf } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import type { Ports } from './ports.ts'

/** A shorter gap is a busy machine. */
const SHORTEST_SLEEP_MS = 5 * SECOND

/** Records each time that the machine has slept. Returns the function that stops watching. */
export function watchSleep({ journal, clock, halter }: Ports): () => void {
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
