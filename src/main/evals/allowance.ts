// Shares a suite's money out so that trials finish: half a trial is paid for and says nothing.
import type { Ending } from '../../shared/log/endings.ts'
import { reservedOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { formatUsd } from '../../shared/text/format.ts'
import { sum } from '../../shared/text/numbers.ts'
import { type Pot, smallestReservation } from '../guards/budget.ts'

/** How much dearer than the dearest so far a trial is allowed for. */
export const MARGIN = 1.5
/** A trial that has passed that allowance may be far from its end, and claims this many times its spend. */
const OUTGROWN = 4

/** What money means to the trials of one case. */
export interface Costing {
  /** The task's own limit, or nothing for a free model. */
  mostUsd: number
  /** From before this eval, if anything says. */
  likelyUsd: number | null
  /** The ceilings that its trials share with other runs. */
  ceilings(): Pot[]
}

/** A trial that has been let in. */
export interface Seat {
  costing: Costing
  /** Once it has started. */
  state?: Readonly<RunState>
  /** It may have waited for older trials, on its own working time. */
  wasHeldBack?: boolean
}

const spentBy = ({ state }: Seat): number => state?.spent.usd ?? 0
const heldBy = ({ state }: Seat): number => (state ? reservedOf(state).usd : 0)

/** The least that must be left for the last step to be begun. */
const lastReserveOf = ({ steps, start }: RunState): number =>
  smallestReservation(steps.at(-1)?.context ?? 0, start.tariff).usd

export class Allowance {
  readonly #ending: Ending
  /** Oldest first. */
  readonly #seats = new Set<Seat>()
  /** What each trial that ran its course needed. */
  readonly #needed = new Map<Costing, number[]>()
  #leftByEnded: number
  #largestReserve = 0

  constructor(usd: number) {
    this.#leftByEnded = usd
    const detail = `The next reply could have passed the suite's budget of ${formatUsd(usd)}.`
    this.#ending = { reason: 'spend_limit', sharedCap: 'suite', detail }
  }

  /** A seat; or nothing until another trial has ended; or why the money has run out. */
  admit(costing: Costing): Seat | { shortfall: string } | undefined {
    const seat = { costing }
    const { leftUsd, ending } = this.#tightest(costing)
    const needed = this.#needed.get(costing) ?? []
    if (this.#seats.size > 0) {
      if (sum([...this.#seats, seat].map((one) => this.#claimOf(one))) > leftUsd) return undefined
    } else if (needed.length > 0 && sum(needed) / needed.length > leftUsd) {
      const cap = ending.sharedCap === 'daily' ? 'the daily ceiling' : "the suite's budget"
      const [left, mean] = [Math.max(0, leftUsd), sum(needed) / needed.length].map(formatUsd)
      return { shortfall: `${left} was left of ${cap}, and a trial needs about ${mean}.` }
    }
    this.#seats.add(seat)
    return seat
  }

  noteReserve(usd: number): void {
    this.#largestReserve = Math.max(this.#largestReserve, usd)
  }

  /** What older trials may still need counts as held, so the younger wait when money is short. */
  potFor(seat: Seat): Pot {
    const seats = [...this.#seats]
    const claimed = sum(seats.slice(0, seats.indexOf(seat)).map((older) => this.#claimOf(older)))
    const leftUsd = this.#left()
    const heldUsd = sum(seats.map(heldBy))
    if (claimed === 0) return { leftUsd, heldUsd, ending: this.#ending }
    const free = this.#tightest(seat.costing).leftUsd - claimed
    seat.wasHeldBack ||= free - heldUsd < this.#largestReserve
    return { leftUsd, heldUsd: heldUsd + leftUsd - free, ending: this.#ending }
  }

  release(seat: Seat): void {
    if (!this.#seats.delete(seat)) return
    const { state, costing } = seat
    this.#leftByEnded -= spentBy(seat)
    if (!state?.ending || state.ending.sharedCap || ['stopped', 'error'].includes(state.ending.reason)) return
    const needed = Math.min(costing.mostUsd, state.spent.usd + lastReserveOf(state))
    this.#needed.set(costing, [...(this.#needed.get(costing) ?? []), needed])
  }

  #left(): number {
    return this.#leftByEnded - sum([...this.#seats].map(spentBy))
  }

  #tightest(costing: Costing): Pick<Pot, 'leftUsd' | 'ending'> {
    const own = { leftUsd: this.#left(), ending: this.#ending }
    return costing.ceilings().reduce((least, pot) => (pot.leftUsd < least.leftUsd ? pot : least), own)
  }

  /** What a trial may still need, besides what it holds. With nothing to go by, that is its whole limit. */
  #claimOf(seat: Seat): number {
    const { likelyUsd, mostUsd } = seat.costing
    const known =
      this.#needed.get(seat.costing) ?? (likelyUsd === null ? [...this.#needed.values()].flat() : [likelyUsd])
    const allowed = known.length > 0 ? Math.max(...known) * MARGIN : mostUsd
    const spent = spentBy(seat)
    const whole = (spent > allowed ? spent * OUTGROWN : allowed) + this.#largestReserve
    return Math.max(0, Math.min(mostUsd, whole) - spent - heldBy(seat))
  }
}
