// A run's log in pieces that a page can take.
import { EVENTS_PER_BATCH, type Tail } from '../../shared/api/review.ts'
import type { Output } from '../../shared/api/api.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { reduceToOutline } from '../../shared/log/outline.ts'
import type { Store } from '../store/store.ts'

/** The end of a log is what a page shows first, so it is sent whole. */
const WHOLE_TAIL = 200
/** The events that are shown ahead of the rest: some twenty steps. */
const TAIL_AHEAD = 80

/** The whole of a trimmed result is left out, as an empty text, until it is asked for. */
export const asSeen = (event: RunEvent): RunEvent =>
  event.type === 'call.finished' && event.whole ? { ...event, whole: '' } : event

export function eventsAfter({ log, runs, mailbox }: Store, run: string, after: number): Output<'events'> {
  const tail = runs.lastSeq(run) - WHOLE_TAIL
  const events: RunEvent[] = []
  for (const event of log.events(run, after)) {
    if (events.length === EVENTS_PER_BATCH) return { events, more: true, drafts: [] }
    if (event.seq <= tail) reduceToOutline(event)
    events.push(asSeen(event))
  }
  return { events, more: false, drafts: mailbox.drafts(run) }
}

export function tailOf({ log, runs }: Store, run: string): Tail | null {
  const card = runs.cardOf(run)
  if (card?.status !== 'ended' || card.seq <= EVENTS_PER_BATCH) return null
  const start = log.eventAt(run, 1)
  if (start?.type !== 'run.started') return null
  const events = [...log.events(run, card.seq - TAIL_AHEAD)].slice(0, TAIL_AHEAD).map(asSeen)
  return { card, traits: start.traits, events }
}

export function wholeEvents({ log }: Store, run: string, seqs: number[]): RunEvent[] {
  return seqs.flatMap((seq) => log.eventAt(run, seq) ?? []).map(asSeen)
}

export const wholeTextOf = (event?: RunEvent | null): string | undefined =>
  event?.type === 'call.finished'
    ? (event.whole ?? event.text)
    : event?.type === 'background.printed'
      ? event.text
      : undefined
