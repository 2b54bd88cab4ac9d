// The new totals that Resume offers, and what it makes of those that were typed.
import type { Reason } from '../../../shared/log/endings.ts'
import {
  formatCount,
  formatDuration,
  formatList,
  formatTokens,
  formatUsd,
  plural,
} from '../../../shared/text/format.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { type NewLimits, newLimitsSchema } from '../../../shared/task/task.ts'
import { HOUR, MINUTE, SECOND, millisecondsOf } from '../../../shared/text/units.ts'

/** A forecast comes from a few items, so a limit should leave this many times what it expects. */
const FORECAST_MARGIN = 1.25

interface Total {
  key: keyof NewLimits
  label: string
  used: number
  limit: number
  /** What the rest of the items should use, going by the first. */
  expected: number
  /** The limit that ended the run, or one with no room left. */
  isReached: boolean
  format: (value: number) => string
  /** Exactly, as it would be typed. */
  write: (value: number) => string
}

function writeTime(ms: number): string {
  const units = Object.entries({ h: HOUR, m: MINUTE, s: SECOND })
  const [unit, size] = units.find(([, length]) => ms % length === 0) ?? ['ms', 1]
  return `${ms / size}${unit}`
}

const writeUsd = (usd: number): string => String(Number(usd.toFixed(6)))

/** When the daily ceiling is what holds the run, more money for the run would not help. */
export function totalsOf(run: RunCard, isHeldByCeiling: boolean): Total[] {
  const { limits } = run
  const { steps = 0, usd = 0, tokens = 0, ms = 0 } = (run.awaitsGoAhead && run.forecast) || {}
  const counted = { format: formatCount, write: formatCount }
  const measure = (used: number, limit: number, reason?: Reason) => ({
    used,
    limit,
    isReached: used >= limit || run.reason === reason,
  })
  return [
    {
      key: 'steps',
      label:
        run.inherited_steps > 0 ? `Steps, with the ${formatCount(run.inherited_steps)} inherited` : 'Steps',
      expected: steps,
      ...measure(run.steps, limits.steps, 'step_limit'),
      ...counted,
    },
    {
      key: 'usd',
      label: 'Spend, in US dollars',
      expected: usd,
      ...measure(run.usd, limits.usd, isHeldByCeiling ? undefined : 'spend_limit'),
      format: formatUsd,
      write: writeUsd,
    },
    {
      key: 'tokens',
      label: 'Tokens',
      expected: tokens,
      ...measure(run.tokens, limits.tokens, 'token_limit'),
      ...counted,
    },
    {
      key: 'time',
      label: 'Working time',
      expected: ms,
      ...measure(run.worked_ms, limits.timeMs, 'time_limit'),
      format: formatDuration,
      write: writeTime,
    },
  ]
}

const needOf = ({ used, expected }: Total): number => used + expected * FORECAST_MARGIN

export const isTooLow = (total: Total): boolean => total.isReached || needOf(total) > total.limit

/** A limit that is too low grows to the next even multiple above what is needed; the others stay. */
export function suggest(total: Total): string {
  const { limit, write } = total
  return write(isTooLow(total) ? limit * 2 * (Math.floor(needOf(total) / (limit * 2)) + 1) : limit)
}

export function problemWith({ key, used, format }: Total, typed: string): string | undefined {
  const { data, error } = newLimitsSchema.shape[key].safeParse(typed)
  if (data === undefined) return error?.issues[0]?.message
  const value = typeof data === 'string' ? millisecondsOf(data) : data
  return value > used ? undefined : `must be more than the ${format(used)} already used`
}

/** The cost and the time are in the ending's own detail. */
export function describeRest(run: RunCard): string | false {
  if (!run.awaitsGoAhead || !run.forecast) return false
  const { steps, tokens } = run.forecast
  const tight = totalsOf(run, false)
    .filter(isTooLow)
    .map(({ key }) => (key === 'usd' ? 'spend' : key))
  const outlook =
    tight.length > 0
      ? `The limits leave too little room for that: ${formatList(tight)}.`
      : 'That fits the run’s limits.'
  return `About ${formatTokens(tokens)} tokens and ${plural(steps, 'step')} more. ${outlook}`
}
