// The start of a report's period, as a person types it.
import { Refusal } from '../../shared/text/errors.ts'
import { clip, localTime } from '../../shared/text/format.ts'
import { millisecondsOf } from '../../shared/text/units.ts'

/** A date without a zone is local time. NaN if there is no such date. */
function dateOf(text: string): number {
  const [, day, time = '00:00', zone = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(text) ?? []
  // Date.parse would take 30 February for a day in March.
  const isDay = day && new Date(day).toJSON()?.startsWith(day)
  return isDay ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : NaN
}

export function startOfPeriod(text: string, now: number): number {
  const ago = millisecondsOf(text)
  const at = ago > 0 ? Math.max(0, now - ago) : dateOf(text.trim())
  if (Number.isNaN(at))
    throw new Refusal(
      `"${clip(text, 60)}" is not a time or a date. Write it like 12h, 7d, 2026-03-05 or "2026-03-05 22:00".`,
    )
  if (at > now) throw new Refusal(`${localTime(at)} is in the future.`)
  return at
}
