// Money and tokens are reserved before each attempt, never discovered after it.
import type { Ending } from '../../shared/endings.ts'
import type { Cost, Rates, Tariff } from '../../shared/events.ts'
import { formatCount, formatDuration, formatUsd, plural } from '../../shared/format.ts'
import { type Usage, inputTokensOf } from '../../shared/messages.ts'
import { type RunState, reservedOf } from '../../shared/state.ts'
import type { Limits } from '../../shared/task.ts'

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

/** The worst case of a request with at most `inputBound` tokens of input, or the ending if it does not fit. */
export function reserve(state: RunState, inputBound: number, wantedTokens: number): Reservation | Ending {
  const { limits, spent, start } = state
  const held = reservedOf(state)
  const rates = ratesFor(start.tariff, inputBound)
  const perToken = start.tariff.usMultiplier / MILLION
  const inputUsd = inputBound * Math.max(rates.input, rates.cacheWrite, rates.cacheRead) * perToken
  const outputUsd = rates.output * perToken

  const spareUsd = limits.usd - spent.usd - held.usd - inputUsd
  const byMoney = spareUsd < 0 ? 0 : outputUsd === 0 ? Infinity : Math.floor(spareUsd / outputUsd)
  const byTokens = limits.tokens - spent.tokens - held.tokens - inputBound
  const maxTokens = Math.min(wantedTokens, byMoney, byTokens)
  const cost = { tokens: inputBound + maxTokens, usd: inputUsd + maxTokens * outputUsd }
  if (maxTokens === wantedTokens) return { maxTokens, cost }

  const ending = byMoney <= byTokens ? spendLimit(limits) : tokenLimit(limits)
  return maxTokens < SMALLEST_USEFUL_REPLY ? ending : { maxTokens, cost, shrunkBy: ending }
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

export function stepLimit(state: RunState): Ending | undefined {
  const { steps, limits } = state
  if (steps.length + reservedOf(state).attempts < limits.steps) return undefined
  return {
    reason: 'step_limit',
    detail: `It used its limit of ${plural(limits.steps, 'step')} without finishing.`,
  }
}

export function timeLimit({ timeMs }: Limits): Ending {
  return {
    reason: 'time_limit',
    detail: `It used its ${formatDuration(timeMs)} of working time without finishing.`,
  }
}
