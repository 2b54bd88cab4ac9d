// A run's log in pieces that a page can take.
import type { Output } from '../../shared/api.ts'
import type { RunEvent } from '../../shared/events.ts'
import type { Store } from '../store/store.ts'

const EVENTS_PER_PAGE = 5000

/** The whole of a trimmed result is left out, as an empty text, until it is asked for. */
export function eventsAfter({ log, mailbox }: Store, run: string, after: number): Output<'events'> {
  const events: RunEvent[] = []
  for (const event of log.events(run, after)) {
    if (events.length === EVENTS_PER_PAGE) return { events, more: true, drafts: [] }
    events.push(event.type === 'call.finished' && event.whole ? { ...event, whole: '' } : event)
  }
  return { events, more: false, drafts: mailbox.drafts(run) }
}

export function wholeOutput({ log }: Store, run: string, seq: number): string | undefined {
  const event = log.eventAt(run, seq)
  return event?.type === 'call.finished' ? (event.whole ?? event.text) : undefined
}
