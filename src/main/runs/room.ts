// What an ended run would need to go on, so that a resume is not given limits that buy no step.
import type { Output } from '../../shared/api/api.ts'
import { fixedBoundOf, tokenBound } from '../../shared/log/context.ts'
import type { Cost } from '../../shared/log/events.ts'
import type { RunState } from '../../shared/log/state.ts'
import { hasGuest } from '../../shared/task/agent.ts'
import { isScripted } from '../../shared/task/task.ts'
import { cardOf } from '../../shared/views/summary.ts'
import { type Room, describeCeiling, raisesOf } from '../../shared/views/totals.ts'
import { readableSettings } from '../config/settings-file.ts'
import { smallestReservation, usualStep } from '../guards/budget.ts'
import type { Host } from './host.ts'

/** A resume is offered enough for this many steps like the latest. */
const STEPS_OFFERED = 10
/** In tokens. The last of them is reserved for with a longer history. */
const GROWTH_PER_STEP = 2000
/** A guest's request is bounded by its bytes, which are not known until it is made. */
const GUEST = { bytes: 100_000, bytesPerToken: 4 }

function inputBoundsOf({ loops, start }: RunState): { lowest: number; highest: number } {
  const open = [...loops.values()].map(({ inputBound }) => inputBound)
  const bounds = open.length > 0 ? open : [fixedBoundOf(start) + tokenBound(start.task.prompt)]
  const highest = Math.max(...bounds)
  if (hasGuest(start.task))
    return { lowest: 0, highest: Math.max(GUEST.bytes, highest * GUEST.bytesPerToken) }
  return { lowest: Math.min(...bounds), highest }
}

function roomOf({ store, clock }: Host, state: RunState): Room {
  const { start, ending } = state
  const { lowest, highest } = inputBoundsOf(state)
  const least = smallestReservation(lowest, start.tariff)
  const usual = usualStep(state) ?? least
  const last = smallestReservation(highest + STEPS_OFFERED * GROWTH_PER_STEP, start.tariff)
  const ampleIn = (unit: keyof Cost): number => STEPS_OFFERED * usual[unit] + last[unit]
  const ceiling = isScripted(start.task) ? undefined : readableSettings(store.home).settings.daily_usd
  return {
    least,
    ample: { usd: ampleIn('usd'), tokens: ampleIn('tokens') },
    leftToday: ceiling === undefined ? null : store.spend.leftOf(ceiling, clock.now()),
    wasHaltedByCeiling: ending?.sharedCap === 'daily',
  }
}

/** The room, and for a run that was halted, the totals to raise and any word on the daily ceiling. */
export function adviseResume(host: Host, state: RunState): Output<'resumeRoom'> {
  const [room, card] = [roomOf(host, state), cardOf(state)]
  if (card.trial || !(card.halted || card.awaitsGoAhead)) return { room, raises: {}, ceiling: null }
  const raises = Object.fromEntries(raisesOf(card, room))
  const wantedUsd = Number(raises.usd ?? card.limits.usd) - card.usd
  return { room, raises, ceiling: describeCeiling(room, wantedUsd) ?? null }
}
