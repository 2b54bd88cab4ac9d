import type { Ending } from '../../shared/log/endings.ts'
import type { Tariff } from '../../shared/log/events.ts'
import { replyRoomIn } from '../../shared/log/initial-state.ts'
import { reservedOf } from '../../shared/log/selectors.ts'
import { type Reservation, reserve, stepLimit } from '../guards/budget.ts'
import type { Loop } from './ports.ts'
import type { Ask } from './stream.ts'

const RESERVE_WAIT_MS = 100

/** What is no part of the run's conversation: it needs no step, and its model may be another. */
export interface Aside {
  tariff: Tariff
}

type Begun = { ask: Ask; reservation: Reservation } | Ending | undefined

/**
 * Sets aside the most that an attempt can cost, and records the intent. What other attempts hold mostly
 * comes back, so it waits for them rather than end the run or squeeze the reply. Nothing if the run ends.
 */
export async function beginAttempt(
  loop: Loop,
  compose: () => Ask,
  wantedTokens: number,
  aside?: Aside,
): Promise<Begun> {
  const { journal, ceilings, halter, clock, name } = loop
  while (!halter.ending) {
    let begun: Begun
    journal.recordExclusively(() => {
      // The history is copied here, so that what is sent is exactly what was reserved for.
      const composed = compose()
      begun = weigh(loop, aside, { ...composed, messages: [...composed.messages] }, wantedTokens)
      if (!begun || 'reason' in begun) return undefined
      const { cost, maxTokens } = begun.reservation
      return { type: 'attempt.started', loop: name, reserved: cost, maxTokens }
    })
    if (begun) return begun
    ceilings.freeAbandoned()
    await clock.pause(RESERVE_WAIT_MS, halter.signal)
  }
  return undefined
}

function weigh(
  { journal: { state }, ceilings, model }: Loop,
  aside: Aside | undefined,
  ask: Ask,
  wantedTokens: number,
): Begun {
  const held = reservedOf(state)
  if (!aside && state.steps.length + held.attempts >= state.limits.steps) return stepLimit(state)
  // Some servers refuse a request whose longest reply would not fit beside it.
  const window = aside ? model.window : state.window
  const room = window ? Math.max(replyRoomIn(window), window - ask.inputBound) : Infinity
  const reservation = reserve(
    state,
    held,
    ceilings.read(),
    ask.inputBound,
    Math.min(wantedTokens, room),
    aside?.tariff ?? model.tariff,
  )
  return reservation && ('reason' in reservation ? reservation : { ask, reservation })
}
