import { EVENT_FORMAT, type EventBody, type RunEvent } from '../../shared/log/events.ts'
import { upgradeEvent } from '../../shared/log/upgrade.ts'
import { type StoredEvent, hashOf, serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'
import { MAX_PACK_BYTES, type NumberedEvent, PACK_EVERY, Pack, packOf, packedBytesOf } from './packs.ts'
import type { RunIndex } from './run-index.ts'

/** Where a log ends. A new run's is `{ seq: 0, head: '' }`. */
export interface Tip {
  seq: number
  head: string
}

interface Row extends NumberedEvent {
  pack: Buffer | null
}

const PAGE = 64
const ROWS = 'SELECT seq, body, hash, pack FROM events WHERE run = ?'

export class EventLog {
  readonly #db: Database
  readonly #runs: RunIndex
  /** Whoever asks for one event often asks next for a neighbour. */
  #lastPack?: { run: string; pack: Pack }

  constructor(db: Database, runs: RunIndex) {
    this.#db = db
    this.#runs = runs
  }

  /** Returns the event as a later reader will find it. A second writer at the same tip fails. */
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
      const pack = seq % PACK_EVERY === 0 ? this.#packBefore(run, seq) : null
      const sql = 'INSERT INTO events (run, seq, body, hash, pack) VALUES (?, ?, ?, ?, ?)'
      this.#db.run(sql, run, seq, body, hash, pack)
      this.#runs.forgetCard(run)
      this.#runs.touch(run)
    })
    return parse({ body, hash })
  }

  /** Takes the rows out, as many of the latest as fit. They are back unless the transaction commits. */
  #packBefore(run: string, seq: number): Buffer | null {
    const sizes = this.#db.all<{ seq: number; bytes: number }>(
      'SELECT seq, octet_length(body) AS bytes FROM events WHERE run = ? AND seq > ? AND seq < ? ORDER BY seq DESC',
      run,
      Math.max(1, seq - PACK_EVERY),
      seq,
    )
    let room = MAX_PACK_BYTES
    const first = sizes.filter(({ bytes }) => (room -= packedBytesOf(bytes)) >= 0).at(-1)?.seq
    if (first === undefined) return null
    const rows = 'FROM events WHERE run = ? AND seq >= ? AND seq < ?'
    const pack = packOf(this.#db.all(`SELECT seq, body, hash ${rows} ORDER BY seq`, run, first, seq), seq)
    if (pack) this.#db.run(`DELETE ${rows}`, run, first, seq)
    return pack ?? null
  }

  /** In pages, so that a long log is never in memory whole and the caller may write between events. */
  *stored(run: string, after = 0): Generator<StoredEvent> {
    for (let read = after; ;) {
      const page = this.#db.all<Row>(`${ROWS} AND seq > ? ORDER BY seq LIMIT ${PAGE}`, run, read)
      for (const { seq, body, hash, pack } of page) {
        if (pack) yield* new Pack(pack, seq).from(read + 1)
        yield { body, hash }
        read = seq
      }
      if (page.length < PAGE) return
    }
  }

  eventAt(run: string, seq: number): RunEvent | undefined {
    const stored = this.#storedAt(run, seq)
    return stored && parse(stored)
  }

  #storedAt(run: string, seq: number): StoredEvent | undefined {
    const known = this.#lastPack?.run === run && this.#lastPack.pack.at(seq)
    if (known) return known
    const [row] = this.#db.all<Row>(`${ROWS} AND seq >= ? ORDER BY seq LIMIT 1`, run, seq)
    if (row?.seq === seq) return row
    if (!row?.pack) return undefined
    this.#lastPack = { run, pack: new Pack(row.pack, row.seq) }
    return this.#lastPack.pack.at(seq)
  }

  /** The latest step that had begun before this event; 0 if none had. */
  stepBefore(run: string, seq: number): number {
    for (let earlier = seq - 1; earlier > 1; earlier--) {
      const stored = this.#storedAt(run, earlier)
      // A tool's input can look like an event, so a match is only a reason to parse.
      const event = stored?.body.includes('"type":"reply.received"') ? parse(stored) : undefined
      if (event?.type === 'reply.received') return event.step
    }
    return 0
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
