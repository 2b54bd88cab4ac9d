import type { Ending } from '../../shared/endings.ts'
import { reservedOf } from '../../shared/state.ts'
import { type Reservation, reserve } from '../guards/budget.ts'
import type { Loop } from './ports.ts'

const WAIT_MS = 100

/**
 * Sets aside the most that an attempt can cost, and records the intent. What other attempts hold mostly
 * comes back, so it waits for them rather than end the run or squeeze the reply. Nothing if the run ends.
 */
export async function beginAttempt(
  loop: Loop,
  inputBound: number,
  wantedTokens: number,
): Promise<Reservation | Ending | undefined> {
  const { journal, ceilings, halter, clock, name } = loop
  while (!halter.ending) {
    let outcome: Reservation | Ending | undefined
    journal.recordExclusively(() => {
      const { state } = journal
      const held = reservedOf(state)
      outcome = reserve(state, held, ceilings.read(), inputBound, wantedTokens)
      if (!outcome || 'reason' in outcome) return undefined
      return { type: 'attempt.started', loop: name, reserved: outcome.cost, maxTokens: outcome.maxTokens }
    })
    if (outcome) return outcome
    ceilings.freeAbandoned()
    await clock.pause(WAIT_MS, halter.signal)
  }
  return undefined
}
