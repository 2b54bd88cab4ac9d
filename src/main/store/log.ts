import { EVENT_FORMAT, type EventBody, type RunEvent } from '../../shared/log/events.ts'
import { upgradeEvent } from '../../shared/log/upgrade.ts'
import { type StoredEvent, hashOf, serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'
import type { RunIndex } from './run-index.ts'

/** Where a log ends. A new run's is `{ seq: 0, head: '' }`. */
export interface Tip {
  seq: number
  head: string
}

const PAGE = 200

export class EventLog {
  readonly #db: Database
  readonly #runs: RunIndex

  constructor(db: Database, runs: RunIndex) {
    this.#db = db
    this.#runs = runs
  }

  /** Returns the event as a later reader will find it. A second writer at the same tip fails on the key. */
  append(run: string, tip: Tip, event: EventBody, time: { at: number; workedMs: number }): RunEvent {
    const seq = tip.seq + 1
    const body = serialise({
      v: EVENT_FORMAT,
      seq,
      at: time.at,
      workedMs: Math.round(time.workedMs),
      ...event,
    })
    const hash = hashOf(tip.head, body)
    this.#db.transaction(() => {
      if (seq === 1) this.#runs.add(run, time.at)
      this.#db.run('INSERT INTO events (run, seq, body, hash) VALUES (?, ?, ?, ?)', run, seq, body, hash)
      this.#runs.forgetCard(run)
      this.#runs.touch(run)
    })
    return parse({ body, hash })
  }

  /** In pages, so that a long log is never in memory whole and the caller may write between events. */
  *stored(run: string, after = 0): Generator<StoredEvent> {
    for (let seq = after; ;) {
      const page = this.#db.all<StoredEvent & { seq: number }>(
        'SELECT seq, body, hash FROM events WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?',
        run,
        seq,
        PAGE,
      )
      yield* page
      const last = page[PAGE - 1]
      if (!last) return
      seq = last.seq
    }
  }

  eventAt(run: string, seq: number): RunEvent | undefined {
    const [row] = this.#db.all<StoredEvent>(
      'SELECT body, hash FROM events WHERE run = ? AND seq = ?',
      run,
      seq,
    )
    return row && parse(row)
  }

  /** The latest step that had begun before this event; 0 if none had. */
  stepBefore(run: string, seq: number): number {
    const [row] = this.#db.all<{ step: number }>(
      `SELECT body ->> '$.step' AS step FROM events
       WHERE run = ? AND seq < ? AND body ->> '$.type' = 'reply.received' ORDER BY seq DESC LIMIT 1`,
      run,
      seq,
    )
    return row?.step ?? 0
  }

  *events(run: string, after = 0): Generator<RunEvent> {
    for (const stored of this.stored(run, after)) yield parse(stored)
  }
}

function parse({ body, hash }: StoredEvent): RunEvent {
  const event = upgradeEvent(fromJson<{ v: number }>(body))
  event.hash = hash
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- our own event, now in today's format
  return event as RunEvent
}
