// An outage and a sleep, in words.
import type { EventOf } from '../log/events.ts'
import { formatDuration, iso, localTime, plural } from '../text/format.ts'

/** The public form. Times are ISO 8601. */
export interface OutageSummary {
  since: string
  why: string
  tries: number
  next_try_at: string
  gives_up_at: string
}

const timeOf = (at: string): string => localTime(at).slice(11)

/** Nothing unless the attempt is to be made again. */
export function outageOf({ outage, retryInMs, at, error }: EventOf<'attempt.failed'>): OutageSummary | null {
  if (!outage || retryInMs === undefined) return null
  const { since, tries, givesUpAt } = outage
  return {
    since: iso(since),
    why: error,
    tries,
    next_try_at: iso(at + retryInMs),
    gives_up_at: iso(givesUpAt),
  }
}

/** A try that was due during the sleep is put back by it, and so is the limit. */
export function afterSleep(outage: OutageSummary, { at, ms }: EventOf<'machine.slept'>): OutageSummary {
  if (Date.parse(outage.next_try_at) > at) return outage
  const later = (time: string): string => iso(Date.parse(time) + ms)
  return { ...outage, next_try_at: later(outage.next_try_at), gives_up_at: later(outage.gives_up_at) }
}

export const describeOutage = ({ since, why, next_try_at, gives_up_at }: OutageSummary): string =>
  `Waiting out an outage since ${timeOf(since)}. Next try at ${timeOf(next_try_at)}; it gives up at ${timeOf(gives_up_at)}. ${why}`

/** The failures of one outage so far, told at its latest. */
export function describeFailures({ outage, at, error }: EventOf<'attempt.failed'>): string {
  if (!outage || outage.tries === 1) return `The call to the model failed: ${error}`
  return `The call to the model failed ${plural(outage.tries, 'time')} in ${formatDuration(at - outage.since)}, from ${timeOf(iso(outage.since))}: ${error}`
}

export const describeSleep = (ms: number): string =>
  `The machine slept, or Nightdesk was paused, for ${formatDuration(ms)}. That counts against no limit.`
