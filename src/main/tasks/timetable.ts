// What becomes of each start that falls due. Pure.
import { type Lapses, MAX_COUNTED_STARTS } from '../../shared/views/saved-tasks.ts'
import { HOUR, MINUTE } from '../../shared/text/units.ts'
import { nextStart, startsAfter } from './schedule.ts'
import type { Timetable } from '../store/saved-tasks.ts'

/** A start is still made this long after its time. */
const GRACE_MS = 5 * MINUTE
/** Copying a large folder takes minutes, so only after this long is a start given up for lost. */
const STARTING_MS = HOUR

const oneMore = (lapses: Lapses | null, at: number): Lapses => ({
  count: Math.min(MAX_COUNTED_STARTS, (lapses?.count ?? 0) + 1),
  at,
})

/** A new schedule owes nothing from before `since`. */
export const withSchedule = (timetable: Timetable, schedule: string | null, since: number): Timetable =>
  timetable.schedule === schedule ? timetable : { ...timetable, schedule, settledTo: since }

export const withRefusal = (timetable: Timetable, at: number, why: string): Timetable => ({
  ...timetable,
  startingAt: null,
  refused: { ...oneMore(timetable.refused, at), why },
})

/** Found by widening a window, since a long gap may hold too many starts to walk through. */
function latestStart(schedule: string, after: number, until: number): number | null {
  for (let span = MINUTE; ; span *= 2) {
    let latest = null
    for (const at of startsAfter(schedule, Math.max(after, until - span))) {
      if (at > until) break
      latest = at
    }
    if (latest !== null || until - span <= after) return latest
  }
}

function missUntil(timetable: Timetable, until: number): Timetable {
  const { schedule, settledTo } = timetable
  if (!schedule || (nextStart(schedule, settledTo) ?? Infinity) > until) return timetable
  let { missed } = timetable
  for (const at of startsAfter(schedule, settledTo)) {
    if (at > until || missed?.count === MAX_COUNTED_STARTS) break
    missed = oneMore(missed, at)
  }
  const at = latestStart(schedule, settledTo, until) ?? until
  return { ...timetable, settledTo: until, missed: missed && { ...missed, at } }
}

/** Counts the starts that it is too late to make. */
export function withLapses(timetable: Timetable, now: number): Timetable {
  const { startingAt } = timetable
  const isLost = startingAt !== null && now - startingAt > STARTING_MS
  return missUntil(
    isLost ? withRefusal(timetable, startingAt, 'Nightdesk died while starting it.') : timetable,
    now - GRACE_MS,
  )
}

/** Takes the latest start that is due, as `startingAt`. Any before it are missed. */
export function withStartTaken(timetable: Timetable, now: number): Timetable | undefined {
  const { schedule, settledTo } = timetable
  if (!schedule || (nextStart(schedule, settledTo) ?? Infinity) > now) return undefined
  const due = latestStart(schedule, Math.max(settledTo, now - GRACE_MS), now)
  return due === null ? undefined : { ...missUntil(timetable, due - 1), settledTo: due, startingAt: due }
}
