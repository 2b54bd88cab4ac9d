// When a run's own processes could write in its folder, by the clock that also dates files.
import { GUEST_ID } from './background.ts'
import type { RunEvent } from './events.ts'
import { outputId } from './selectors.ts'

export type Span = [fromMs: number, toMs: number]

export interface WritingTimes {
  /** While a command, a check, set-up, a guest or a file tool was at work. */
  working: Span[]
  /** While a staged copy was being brought over. */
  applying: Span[]
}

/** The disk's clock ticks more coarsely than the log's, and so runs behind it. */
const LAG_MS = 20
/** The log's times are whole milliseconds. */
const ROUNDING_MS = 2

function follow(open: Set<string>, event: RunEvent): void {
  const { type } = event
  if (type === 'setup.started') open.add('setup')
  if (type === 'setup.ended') open.delete('setup')
  if (type === 'checks.started') open.add('checks')
  if (type === 'checks.finished' || type === 'checks.abandoned') open.delete('checks')
  if (type === 'call.started' && event.watch) open.add(`call ${outputId(event.step, event.call)}`)
  if (type === 'call.finished') open.delete(`call ${outputId(event.step, event.call)}`)
  if (type === 'background.started') open.add(outputId(event.step, event.call))
  if (type === 'guest.started') open.add(GUEST_ID)
  if (type === 'background.ended') open.delete(event.id)
}

export function writingTimesOf(events: Iterable<RunEvent>): WritingTimes {
  const times: WritingTimes = { working: [], applying: [] }
  const open = new Set<string>()
  let [last, beforeLast]: (RunEvent | undefined)[] = []
  for (const event of events) {
    if (last && open.size > 0) {
      // After a crash the next event may come a day later, with no time worked in between.
      const to = Math.min(event.at, last.at + event.workedMs - last.workedMs) + ROUNDING_MS
      const latest = times.working.at(-1)
      if (latest && latest[1] >= last.at) latest[1] = to
      else times.working.push([last.at - LAG_MS, to])
    }
    // The files are written before the intent is logged.
    if (event.type === 'staging.applied' && beforeLast)
      times.applying.push([beforeLast.at - LAG_MS, event.at + ROUNDING_MS])
    follow(open, event)
    ;[last, beforeLast] = [event, last]
  }
  return times
}
