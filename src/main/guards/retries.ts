import type { Cost } from '../../shared/log/events.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'

/** A provider that has never answered may be the wrong one. With the usual waits, these tries take half a minute. */
export const FIRST_CONTACT = { tries: 8, ms: 10 * MINUTE }
/** Replies at one step that arrive whole but cannot be used. Each is paid for. */
export const MAX_UNUSABLE_REPLIES = 3

const WAIT_MS = { least: 250, first: 500, usual: 30 * SECOND, longest: 5 * MINUTE }
/** Of an outage's length so far. It keeps two hours to about a hundred tries, whatever the server asks for. */
const WAIT_SHARE = 0.1
/** How many reservations an outage may forfeit, and what share of the budget, before tries become probes. */
const FORFEITS = { most: 5, share: 0.2 }

/** Passing failures in a row. */
export interface Failures {
  /** When the first came, by the clock's `awakeMs` and by its `now`. */
  sinceMs: number
  since: number
  tries: number
  /** The reservations that were kept, because those tries may have been billed. */
  forfeits: Cost[]
}

export const noFailures = (sinceMs: number, since: number): Failures => ({
  sinceMs,
  since,
  tries: 0,
  forfeits: [],
})

/** Whether one more forfeit like the last would be too much. */
export function isCostly({ forfeits }: Failures, limits: Cost): boolean {
  const withNext = [...forfeits, ...forfeits.slice(-1)]
  const isOver = (unit: keyof Cost): boolean =>
    withNext.reduce((sum, cost) => sum + cost[unit], 0) > limits[unit] * FORFEITS.share
  return forfeits.length >= FORFEITS.most || isOver('usd') || isOver('tokens')
}

/** `jitter`, from 0 to 1, keeps runs that failed together from coming back together. */
export function waitMsAfter(awayMs: number, askedMs: number | undefined, jitter: number): number {
  const backoff = (Math.min(WAIT_MS.usual, awayMs + WAIT_MS.first) * (3 + jitter)) / 4
  const least = Math.max(WAIT_MS.least, Math.min(WAIT_MS.longest, awayMs * WAIT_SHARE))
  return Math.round(Math.max(askedMs ?? backoff, least))
}

/** For a request that fails, at a price, where a probe does not. */
export const relapseWaitMs = (relapses: number): number => WAIT_MS.usual * 4 ** (relapses - 1)

/** A `Retry-After` header, given in seconds or as a date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  if (!header?.trim()) return undefined
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - now : Number(header) * SECOND
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined
}
