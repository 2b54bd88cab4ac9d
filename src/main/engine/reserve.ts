import type { Ending } from '../../shared/log/endings.ts'
import { replyRoomIn, reservedOf } from '../../shared/log/state.ts'
import { type Reservation, reserve, stepLimit } from '../guards/budget.ts'
import type { Loop } from './ports.ts'
import type { Ask } from './stream.ts'

const WAIT_MS = 100

type Begun = { ask: Ask; reservation: Reservation } | Ending | undefined

/**
 * Sets aside the most that an attempt can cost, and records the intent. What other attempts hold mostly
 * comes back, so it waits for them rather than end the run or squeeze the reply. Nothing if the run ends.
 */
export async function beginAttempt(loop: Loop, compose: () => Ask, wantedTokens: number): Promise<Begun> {
  const { journal, ceilings, halter, clock, name } = loop
  while (!halter.ending) {
    let begun: Begun
    journal.recordExclusively(() => {
      // The history is copied here, so that what is sent is exactly what was reserved for.
      const composed = compose()
      begun = weigh(loop, { ...composed, messages: [...composed.messages] }, wantedTokens)
      if (!begun || 'reason' in begun) return undefined
      const { cost, maxTokens } = begun.reservation
      return { type: 'attempt.started', loop: name, reserved: cost, maxTokens }
    })
    if (begun) return begun
    ceilings.freeAbandoned()
    await clock.pause(WAIT_MS, halter.signal)
  }
  return undefined
}

function weigh({ journal: { state }, ceilings }: Loop, ask: Ask, wantedTokens: number): Begun {
  const held = reservedOf(state)
  if (state.steps.length + held.attempts >= state.limits.steps) return stepLimit(state)
  // Some servers refuse a request whose longest reply would not fit beside it.
  const room = state.window ? Math.max(replyRoomIn(state.window), state.window - ask.inputBound) : Infinity
  const reservation = reserve(state, held, ceilings.read(), ask.inputBound, Math.min(wantedTokens, room))
  return reservation && ('reason' in reservation ? reservation : { ask, reservation })
}
