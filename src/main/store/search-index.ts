import type { Database } from './database.ts'

/** An entry's rowid is its run's key times this, plus the event's seq. The migration has the same figure. */
const KEY_STRIDE = 2 ** 26
const PAGE = 2000
const MERGE_PAGES = 64

/** How far a run is indexed. */
export interface Progress {
  key: number
  run: string
  seq: number
}

export interface IndexEntry {
  seq: number
  /** Tokens with spaces between. */
  grams: string
}

/** A cache over the log that says which events hold which fragments of text. It keeps no text itself. */
export class SearchIndex {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** Gives each new run a key, in the order of their starts. */
  enrol(): void {
    const unlisted = 'SELECT id FROM runs WHERE id NOT IN (SELECT run FROM search_runs)'
    if (this.#db.all(`${unlisted} LIMIT 1`).length > 0)
      this.#db.run(`INSERT INTO search_runs (run) ${unlisted} ORDER BY started_at, rowid`)
  }

  /** The runs with events that are not indexed, newest first. The key is null until `enrol`. */
  behind(): (Omit<Progress, 'key'> & { key: number | null })[] {
    return this.#db.all(
      `SELECT key, id AS run, coalesce(known.seq, 0) AS seq FROM runs LEFT JOIN search_runs known ON known.run = id
       WHERE EXISTS (SELECT 1 FROM events WHERE events.run = id AND events.seq > coalesce(known.seq, 0))
       ORDER BY key DESC`,
    )
  }

  /** Does nothing if the run was deleted, or another process has indexed these events first. */
  add({ key, seq: from }: Progress, until: number, entries: IndexEntry[]): boolean {
    return this.#db.transaction(() => {
      if (!this.#db.run('UPDATE search_runs SET seq = ? WHERE key = ? AND seq = ?', until, key, from))
        return false
      for (const { seq, grams } of entries)
        this.#db.run(
          'INSERT INTO search_grams (rowid, grams) VALUES (CAST(? AS INTEGER), ?)',
          key * KEY_STRIDE + seq,
          grams,
        )
      return true
    })
  }

  /** The events that hold every gram: the newest run first, and its events in order. */
  *candidates(grams: readonly string[]): Generator<{ run: string; seqs: number[] }> {
    let key = 0
    let seqs: number[] = []
    for (const rowid of this.#rowids(grams.map((gram) => `"${gram}"`).join(' '))) {
      const itsKey = Math.floor(rowid / KEY_STRIDE)
      if (itsKey !== key) {
        yield* this.#ofRun(key, seqs)
        key = itsKey
        seqs = []
      }
      seqs.push(rowid % KEY_STRIDE)
    }
    yield* this.#ofRun(key, seqs)
  }

  #ofRun(key: number, falling: number[]): { run: string; seqs: number[] }[] {
    return this.#db
      .all<{ run: string }>('SELECT run FROM search_runs WHERE key = ?', key)
      .map(({ run }) => ({ run, seqs: falling.toReversed() }))
  }

  *#rowids(query: string): Generator<number> {
    for (let below: number | undefined = Number.MAX_SAFE_INTEGER; below !== undefined;) {
      const page: { rowid: number }[] = this.#db.all(
        `SELECT rowid FROM search_grams WHERE search_grams MATCH ? AND rowid < CAST(? AS INTEGER)
         ORDER BY rowid DESC LIMIT ${PAGE}`,
        query,
        below,
      )
      for (const { rowid } of page) yield rowid
      below = page[PAGE - 1]?.rowid
    }
  }

  /** A little of the merging that drops deleted entries from the disk. False when none is left to do. */
  merge(): boolean {
    const changes = (): number => this.#db.all<{ n: number }>('SELECT total_changes() AS n')[0]?.n ?? 0
    const before = changes()
    this.#db.run(`INSERT INTO search_grams (search_grams, rank) VALUES ('merge', ${MERGE_PAGES})`)
    // FTS5 counts the command itself as one change.
    return changes() - before > 1
  }
}
