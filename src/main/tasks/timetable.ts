// What becomes of each start that falls due. Pure.
import { type Lapses, MAX_COUNTED_STARTS } from '../../shared/views/saved-tasks.ts'
import { HOUR, MINUTE } from '../../shared/text/units.ts'
import { nextStart, startsAfter } from './schedule.ts'
import type { Timetable } from '../store/saved-tasks.ts'

/** A start is still made this long after its time. */
const GRACE_MS = 5 * MINUTE
/** Copying a large folder takes minutes, so only after this long is a start given up for lost. */
const STARTING_MS = HOUR
/** Between a task's pages. A nightly task that keeps failing pages each night. */
const PAGE_GAP_MS = { sameCause: 12 * HOUR, newCause: 15 * MINUTE }

const oneMore = (lapses: Lapses | null, at: number): Lapses => ({
  count: Math.min(MAX_COUNTED_STARTS, (lapses?.count ?? 0) + 1),
  at,
})

/** A new schedule owes nothing from before `since`. */
export const withSchedule = (timetable: Timetable, schedule: string | null, since: number): Timetable =>
  timetable.schedule === schedule
    ? timetable
    : { ...timetable, schedule, settledTo: since, postponed: undefined }

/** The start that was taken has been made, or else postponed. */
export const withAnswer = (timetable: Timetable, postponed?: Timetable['postponed']): Timetable => ({
  ...timetable,
  startingAt: null,
  postponed,
})

export const withRefusal = (timetable: Timetable, at: number, why: string): Timetable => ({
  ...withAnswer(timetable),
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

/** A postponed start is not made late either, nor once the next one is due. */
function missPostponed(timetable: Timetable, now: number): Timetable {
  const { schedule, postponed, startingAt, missed } = timetable
  if (!schedule || !postponed || startingAt !== null) return timetable
  const lastChance = Math.min(postponed.until + GRACE_MS, nextStart(schedule, postponed.due) ?? Infinity)
  return now < lastChance ? timetable : { ...withAnswer(timetable), missed: oneMore(missed, postponed.due) }
}

/** Counts the starts that it is too late to make. */
export function withLapses(timetable: Timetable, now: number): Timetable {
  const { startingAt } = timetable
  const isLost = startingAt !== null && now - startingAt > STARTING_MS
  const answered = isLost
    ? withRefusal(timetable, startingAt, 'Nightdesk died while starting it.')
    : timetable
  return missUntil(missPostponed(answered, now), now - GRACE_MS)
}

/** Takes the latest start that is due; any before it are missed. One that is postponed is tried every time. */
export function withStartTaken(
  timetable: Timetable,
  now: number,
): { timetable: Timetable; due: number } | undefined {
  const { schedule, settledTo, postponed, startingAt } = timetable
  if (postponed && startingAt === null)
    return { timetable: { ...timetable, startingAt: now }, due: postponed.due }
  if (!schedule || (nextStart(schedule, settledTo) ?? Infinity) > now) return undefined
  const due = latestStart(schedule, Math.max(settledTo, now - GRACE_MS), now)
  if (due === null) return undefined
  return { timetable: { ...missUntil(timetable, due - 1), settledTo: due, startingAt: due }, due }
}

/** The lapses that no page has told of, if it is time for one. */
export function withLapsesPaged(
  timetable: Timetable,
  now: number,
): { timetable: Timetable; news: Pick<Timetable, 'missed' | 'refused'> } | undefined {
  const { paged } = timetable
  const ifNew = <Some extends Lapses>(lapses: Some | null) =>
    lapses && lapses.at > (paged?.due ?? 0) ? lapses : null
  const news = { missed: ifNew(timetable.missed), refused: ifNew(timetable.refused) }
  const due = Math.max(news.missed?.at ?? 0, news.refused?.at ?? 0)
  // A folder that is in use by another run each time is one cause.
  const cause = news.refused?.why.replaceAll(/\b[\da-f]{12}\b/g, '') ?? 'missed'
  const gapMs = cause === paged?.cause ? PAGE_GAP_MS.sameCause : PAGE_GAP_MS.newCause
  if (due === 0 || (paged && now - paged.at < gapMs)) return undefined
  return { timetable: { ...timetable, paged: { at: now, cause, due } }, news }
}
