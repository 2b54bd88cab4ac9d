// Money and tokens are reserved before each attempt, never discovered after it.
import type { Ending } from '../../shared/log/endings.ts'
import type { Cost, Rates, Tariff } from '../../shared/log/events.ts'
import { formatCount, formatDuration, formatUsd, plural } from '../../shared/text/format.ts'
import { type Usage, inputTokensOf } from '../../shared/log/messages.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Limits } from '../../shared/task/task.ts'

/** With less room than this a reply is cut off before it says anything, and still billed. */
export const SMALLEST_USEFUL_REPLY = 1024
const MILLION = 1e6

export interface Reservation {
  maxTokens: number
  cost: Cost
  /** The ending that follows if a reply does not fit in `maxTokens`, when a cap made that smaller. */
  shrunkBy?: Ending
}

function ratesFor(tariff: Tariff, inputTokens: number): Rates {
  return tariff.long && inputTokens > tariff.long.above ? tariff.long : tariff
}

const dearestInput = ({ input, cacheWrite, cacheRead }: Rates): number =>
  Math.max(input, cacheWrite, cacheRead)

export function costOf(usage: Usage, tariff: Tariff, servedInUs: boolean): Cost {
  const input = inputTokensOf(usage)
  const rates = ratesFor(tariff, input)
  const microUsd =
    usage.input * rates.input +
    usage.cacheWrite * rates.cacheWrite +
    usage.cacheRead * rates.cacheRead +
    usage.output * rates.output
  return { tokens: input + usage.output, usd: (microUsd * (servedInUs ? tariff.usMultiplier : 1)) / MILLION }
}

/** A cap on money: what is left of it, and how much of that attempts in flight are holding. */
export interface Pot {
  leftUsd: number
  heldUsd: number
  ending: Ending
}

/**
 * The worst case of a request with at most `inputBound` tokens of input, or the ending if it does not fit.
 * Nothing if it would fit but for what is held by other attempts.
 */
export function reserve(
  { limits, spent, start }: RunState,
  held: Cost,
  ceilings: Pot[],
  inputBound: number,
  wantedTokens: number,
  tariff = start.tariff,
): Reservation | Ending | undefined {
  const rates = ratesFor(tariff, inputBound)
  const perToken = tariff.usMultiplier / MILLION
  const inputUsd = inputBound * dearestInput(rates) * perToken
  const outputUsd = rates.output * perToken
  const affordable = (usd: number): number =>
    usd < inputUsd ? 0 : outputUsd === 0 ? Infinity : Math.floor((usd - inputUsd) / outputUsd)

  const pots = [
    { leftUsd: limits.usd - spent.usd, heldUsd: held.usd, ending: spendLimit(limits) },
    ...ceilings,
  ]
  const byTokens = limits.tokens - spent.tokens - inputBound
  const rooms = [
    ...pots.map(({ leftUsd, heldUsd, ending }) => ({
      room: affordable(leftUsd),
      now: affordable(leftUsd - heldUsd),
      ending,
    })),
    { room: byTokens, now: byTokens - held.tokens, ending: tokenLimit(limits) },
  ]
  const maxTokens = Math.min(wantedTokens, ...rooms.map(({ room }) => room))
  const shrunkBy = maxTokens < wantedTokens ? rooms.find(({ room }) => room === maxTokens)?.ending : undefined
  if (shrunkBy && maxTokens < SMALLEST_USEFUL_REPLY) return shrunkBy
  if (rooms.some(({ now }) => now < maxTokens)) return undefined
  return {
    maxTokens,
    cost: { tokens: inputBound + maxTokens, usd: inputUsd + maxTokens * outputUsd },
    shrunkBy,
  }
}

/** What `reserve` needs room for, if the reply is squeezed as far as it may be. */
export function smallestReservation(inputBound: number, tariff: Tariff): Cost {
  const rates = ratesFor(tariff, inputBound)
  const microUsd = inputBound * dearestInput(rates) + SMALLEST_USEFUL_REPLY * rates.output
  return { tokens: inputBound + SMALLEST_USEFUL_REPLY, usd: (microUsd * tariff.usMultiplier) / MILLION }
}

/** The middle one of the latest steps, by cost. */
export function usualStep({ steps }: RunState): Cost | undefined {
  const recent = steps.slice(-3).toSorted((a, b) => a.usd - b.usd)
  const step = recent[(recent.length - 1) >> 1]
  return step && { usd: step.usd, tokens: step.context }
}

/** How many more steps like the recent ones would be begun. The last needs its whole reservation. */
export function stepsAffordable(state: RunState, inputBound: number): number {
  const { limits, spent, start } = state
  const { usd = 0, tokens: context = 0 } = usualStep(state) ?? {}
  const last = smallestReservation(inputBound, start.tariff)
  const byMoney = usd > 0 ? (limits.usd - spent.usd - last.usd) / usd : Infinity
  const byTokens = (limits.tokens - spent.tokens - last.tokens) / (context || inputBound)
  return Math.floor(Math.min(byMoney, byTokens)) + 1
}

function spendLimit({ usd }: Limits): Ending {
  return { reason: 'spend_limit', detail: `The next reply could have passed the limit of ${formatUsd(usd)}.` }
}

function tokenLimit({ tokens }: Limits): Ending {
  return {
    reason: 'token_limit',
    detail: `The next reply could have passed the limit of ${formatCount(tokens)} tokens.`,
  }
}

export function stepLimit({ steps, limits, fork }: RunState): Ending | undefined {
  if (steps.length < limits.steps) return undefined
  return {
    reason: 'step_limit',
    detail: `It used its limit of ${plural(limits.steps - (fork?.atStep ?? 0), 'step')} without finishing.`,
  }
}

export function timeLimit({ timeMs }: Limits): Ending {
  return {
    reason: 'time_limit',
    detail: `It used its ${formatDuration(timeMs)} of working time without finishing.`,
  }
}
