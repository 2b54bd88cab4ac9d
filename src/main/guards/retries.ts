import { SECOND } from '../../shared/text/units.ts'

/** Tries at one step while the API keeps failing in a passing way: about a minute's worth. */
export const MAX_ATTEMPTS = 9
/** Replies at one step that arrive whole but cannot be used. Each is paid for. */
export const MAX_UNUSABLE_REPLIES = 3

const FIRST_WAIT_MS = 500
const LONGEST_WAIT_MS = 30 * SECOND

/** `jitter`, from 0 to 1, keeps runs that failed together from coming back together. */
export function backoffMs(failures: number, jitter: number): number {
  const ceiling = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** (failures - 1))
  return Math.round((ceiling * (1 + jitter)) / 2)
}

/** A `Retry-After` header, given in seconds or as a date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  if (!header?.trim()) return undefined
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - now : Number(header) * SECOND
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined
}
