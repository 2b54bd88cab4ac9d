// The new totals that Resume offers, and what it makes of those that were typed.
import type { Reason } from '../log/endings.ts'
import type { Cost } from '../log/events.ts'
import { formatCount, formatDuration, formatList, formatTokens, formatUsd, plural } from '../text/format.ts'
import type { RunCard } from './summary.ts'
import { type NewLimits, newLimitsSchema } from '../task/task.ts'
import { HOUR, MINUTE, SECOND, millisecondsOf } from '../text/units.ts'

/** A forecast comes from a few items, so a limit should leave this many times what it expects. */
const FORECAST_MARGIN = 1.25

/** What going on would take, and what stands in its way. */
export interface Room {
  /** With less than this left, the next step is not begun. */
  least: Cost
  /** Enough for several steps. */
  ample: Cost
  /** Of the daily ceiling, if one holds for the run. */
  leftToday: number | null
  wasHaltedByCeiling: boolean
}

const NOTHING = { usd: 0, tokens: 0 }
const UNMEASURED: Room = { least: NOTHING, ample: NOTHING, leftToday: null, wasHaltedByCeiling: false }

/** No limit of the run's own would buy it a step. */
const isShutOut = ({ leftToday, least }: Room): boolean => leftToday !== null && leftToday < least.usd

interface Total {
  key: keyof NewLimits
  label: string
  used: number
  limit: number
  /** What the rest of the items should use, going by the first. */
  expected: number
  /** What the next step and several steps need, where that can be said. */
  least: number
  ample: number
  /** A higher total would buy nothing. */
  most: number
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

const upToCents = (usd: number): number => Math.ceil(usd * 100) / 100
const writeUsd = (usd: number): string => String(Number(usd.toFixed(6)))

export function totalsOf(run: RunCard, room = UNMEASURED): Total[] {
  const { limits } = run
  const { steps = 0, usd = 0, tokens = 0, ms = 0 } = (run.awaitsGoAhead && run.forecast) || {}
  const counted = { format: formatCount, write: formatCount }
  const measure = (used: number, limit: number, reason?: Reason, unit?: keyof Cost) => ({
    used,
    limit,
    least: unit ? room.least[unit] : 0,
    ample: unit ? room.ample[unit] : 0,
    most: Infinity,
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
      ...measure(run.usd, limits.usd, room.wasHaltedByCeiling ? undefined : 'spend_limit', 'usd'),
      most: isShutOut(room) ? 0 : upToCents(run.usd + (room.leftToday ?? Infinity)),
      format: formatUsd,
      write: writeUsd,
    },
    {
      key: 'tokens',
      label: 'Tokens',
      expected: tokens,
      ...measure(run.tokens, limits.tokens, 'token_limit', 'tokens'),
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

const needOf = ({ used, expected }: Total, atLeast: number): number =>
  used + Math.max(expected * FORECAST_MARGIN, atLeast)

export const isTooLow = (total: Total): boolean => total.isReached || needOf(total, total.least) > total.limit

/** A limit that is too low grows to the next even multiple above what is needed; the others stay. */
export function suggest(total: Total): string {
  const { limit, ample, most, write } = total
  const raised = limit * 2 * (Math.floor(needOf(total, ample) / (limit * 2)) + 1)
  return write(isTooLow(total) ? Math.max(limit, Math.min(raised, most)) : limit)
}

/** The totals that should change, as they would be typed. */
export const raisesOf = (run: RunCard, room: Room): [key: string, total: string][] =>
  totalsOf(run, room).flatMap((total) => {
    const text = suggest(total)
    return text === total.write(total.limit) ? [] : [[total.key, text]]
  })

export function describeUse({ used, limit, least, expected, isReached, format }: Total): string {
  const why = used < limit ? ': too little is left for a step' : ': this limit was reached'
  const outlook = expected > 0 ? ` The rest should take about ${format(expected)}.` : ''
  return `${format(used)} of ${format(limit)} used${isReached || used + least > limit ? why : ''}.${outlook}`
}

export function problemWith({ key, used, least, most, format }: Total, typed: string): string | undefined {
  const { data, error } = newLimitsSchema.shape[key].safeParse(typed)
  if (data === undefined) return error?.issues[0]?.message
  const value = typeof data === 'string' ? millisecondsOf(data) : data
  if (value <= used) return `must be more than the ${format(used)} already used`
  // Where no total would do, the fault is not this field's.
  if (value >= used + least || most < used + least) return undefined
  return `must be at least ${format(key === 'usd' ? upToCents(used + least) : used + least)} to cover the next step`
}

/** `wantedUsd` is how much more the run would be allowed to spend. */
export function describeCeiling(room: Room, wantedUsd: number): string | undefined {
  const { leftToday, least } = room
  if (leftToday === null) return undefined
  const leaves = `daily ceiling leaves ${formatUsd(leftToday)} for all runs`
  if (isShutOut(room))
    return `No higher limit would help: the ${leaves}, and the next step needs ${formatUsd(upToCents(least.usd))} set aside. Raise the ceiling in Settings, or wait until earlier spending is 24 hours old.`
  return leftToday < wantedUsd
    ? `The ${leaves}, whatever this one’s limit. You can raise it in Settings.`
    : undefined
}

/** The cost and the time are in the ending's own detail. */
export function describeRest(run: RunCard): string | false {
  if (!run.awaitsGoAhead || !run.forecast) return false
  const { steps, tokens } = run.forecast
  const tight = totalsOf(run)
    .filter(isTooLow)
    .map(({ key }) => (key === 'usd' ? 'spend' : key))
  const outlook =
    tight.length > 0
      ? `The limits leave too little room for that: ${formatList(tight)}.`
      : 'That fits the run’s limits.'
  return `About ${formatTokens(tokens)} tokens and ${plural(steps, 'step')} more. ${outlook}`
}
