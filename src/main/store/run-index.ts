import { Refusal } from '../../shared/text/errors.ts'
import { CARD_FORMAT, type RunCard } from '../../shared/views/summary.ts'
import { type Database, fromJson } from './database.ts'

export interface RunRow {
  id: string
  card: RunCard | null
  dismissed: boolean
  seenFlags: string[]
}

const NEXT_REVISION = `(SELECT 1 + max(
  coalesce((SELECT max(revision) FROM runs), 0), coalesce((SELECT max(revision) FROM deleted_runs), 0)))`

const NEWEST_FIRST = 'ORDER BY started_at DESC, rowid DESC'

function cardIn(json: string | null | undefined): RunCard | null {
  const kept = json ? fromJson<{ format?: number; card: RunCard }>(json) : undefined
  return kept?.format === CARD_FORMAT ? kept.card : null
}

/** The list of runs, with what is cached or noted about each beside its log. */
export class RunIndex {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  add(run: string, at: number): void {
    this.#db.run('INSERT INTO runs (id, started_at) VALUES (?, ?)', run, at)
  }

  /** Newest first. With `since`, only the runs that have changed after that revision or have no card. */
  list(since = -1): RunRow[] {
    return this.#db
      .all<{ id: string; card: string | null; dismissed: number; seen: string }>(
        `SELECT id, card, dismissed, seen_flags AS seen FROM runs WHERE revision > ? OR card IS NULL ${NEWEST_FIRST}`,
        since,
      )
      .map(({ id, card, dismissed, seen }) => ({
        id,
        card: cardIn(card),
        dismissed: dismissed === 1,
        seenFlags: fromJson<string[]>(seen),
      }))
  }

  /** Newest first. */
  ids(): string[] {
    return this.#db.all<{ id: string }>(`SELECT id FROM runs ${NEWEST_FIRST}`).map(({ id }) => id)
  }

  /** Those whose card says that a crash has left changes unrecorded. */
  unsettled(): string[] {
    const sql = `SELECT id FROM runs WHERE instr(card, '"isUnsettled":true')`
    return this.#db.all<{ id: string }>(sql).map(({ id }) => id)
  }

  /** Those whose card says so, and that nobody has dismissed. Oldest first. */
  interrupted(): string[] {
    const sql = `SELECT id FROM runs WHERE NOT dismissed AND instr(card, '"reason":"interrupted"') ORDER BY rowid`
    return this.#db.all<{ id: string }>(sql).map(({ id }) => id)
  }

  /** It has been dismissed, or its task has since been run again in the same folder. */
  isPassedOver(run: string): boolean {
    const isDismissed = this.#db.all('SELECT 1 FROM runs WHERE id = ? AND dismissed', run).length > 0
    return isDismissed || this.#hasLaterWithSame(`'$.taskFile', '$.task.folder'`, run)
  }

  /** Another run has since been started on the same folder. */
  isFollowed(run: string): boolean {
    return this.#hasLaterWithSame(`'$.task.folder'`, run)
  }

  /** `paths` are SQL, and lead into a run's first event. */
  #hasLaterWithSame(paths: string, run: string): boolean {
    const sql = `WITH starts AS NOT MATERIALIZED (
        SELECT id, runs.rowid AS place, json_extract(body, ${paths}) AS job
        FROM runs CROSS JOIN events ON run = id AND seq = 1)
      SELECT 1 FROM starts AS own WHERE id = ?
      AND EXISTS (SELECT 1 FROM starts WHERE place > own.place AND job = own.job)`
    return this.#db.all(sql, run).length > 0
  }

  /** Of the latest change to any run. */
  revision(): number {
    return this.#db.all<{ latest: number }>(`SELECT ${NEXT_REVISION} - 1 AS latest`)[0]?.latest ?? 0
  }

  lastSeq(run: string): number {
    const sql = 'SELECT max(seq) AS seq FROM events WHERE run = ?'
    return this.#db.all<{ seq: number | null }>(sql, run)[0]?.seq ?? 0
  }

  has(run: string): boolean {
    return this.#db.all('SELECT 1 FROM runs WHERE id = ?', run).length > 0
  }

  /** The name of the run's task. */
  nameOf(run: string): string {
    const sql = `SELECT body ->> '$.task.name' AS name FROM events WHERE run = ? AND seq = 1`
    return this.#db.all<{ name: string }>(sql, run)[0]?.name ?? run
  }

  /** Of an eval or a drill. */
  isTrial(run: string): boolean {
    const sql = `SELECT 1 FROM events WHERE run = ? AND seq = 1 AND body ->> '$.trialOf' IS NOT NULL`
    return this.#db.all(sql, run).length > 0
  }

  /** The one run whose id begins with `prefix`. */
  find(prefix: string): string {
    const start = prefix.trim().toLowerCase()
    const ids = this.#db
      .all<{ id: string }>('SELECT id FROM runs WHERE id >= ? AND id < ? LIMIT 5', start, `${start}~`)
      .map(({ id }) => id)
    const [only] = ids
    if (!only || !start) throw new Refusal(`No run is called "${prefix}".`, '`nightdesk runs` lists them.')
    if (ids.length > 1) throw new Refusal(`"${prefix}" could be ${ids.join(' or ')}. Give more of the id.`)
    return only
  }

  /** Kept only for a run that has ended. */
  cardOf(run: string): RunCard | null {
    return cardIn(this.#db.all<{ card: string | null }>('SELECT card FROM runs WHERE id = ?', run)[0]?.card)
  }

  /** Does nothing if the log has gone on since the card was made. */
  keepCard(card: RunCard): void {
    this.#db.run(
      'UPDATE runs SET card = ? WHERE id = ? AND (SELECT max(seq) FROM events WHERE run = id) = ?',
      JSON.stringify({ format: CARD_FORMAT, card }),
      card.run,
      card.seq,
    )
  }

  forgetCard(run: string): void {
    this.#db.run('UPDATE runs SET card = NULL WHERE id = ? AND card IS NOT NULL', run)
  }

  setDismissed(run: string, dismissed: boolean): void {
    this.#db.run('UPDATE runs SET dismissed = ? WHERE id = ?', Number(dismissed), run)
    this.touch(run)
  }

  markFlag(run: string, flag: string, isSeen: boolean): void {
    this.#db.transaction(() => {
      const [row] = this.#db.all<{ seen: string }>('SELECT seen_flags AS seen FROM runs WHERE id = ?', run)
      const others = fromJson<string[]>(row?.seen ?? '[]').filter((key) => key !== flag)
      this.#db.run(
        'UPDATE runs SET seen_flags = ? WHERE id = ?',
        JSON.stringify(isSeen ? [...others, flag] : others),
        run,
      )
      this.touch(run)
    })
  }

  /** Tells watchers in every process that something about the run has changed. */
  touch(run: string): void {
    this.#db.run(`UPDATE runs SET revision = ${NEXT_REVISION} WHERE id = ?`, run)
  }

  /** Deleted runs included. */
  changedSince(revision: number): { id: string; revision: number }[] {
    return this.#db.all(
      `SELECT id, revision FROM runs WHERE revision > ?
       UNION ALL SELECT id, revision FROM deleted_runs WHERE revision > ? ORDER BY revision`,
      revision,
      revision,
    )
  }

  /** Its events, commands, decisions and entries in the search index go with it. */
  remove(run: string): void {
    this.#db.transaction(() => {
      this.#db.run(`INSERT INTO deleted_runs (revision, id) VALUES (${NEXT_REVISION}, ?)`, run)
      this.#db.run('DELETE FROM runs WHERE id = ?', run)
    })
  }

  /** The size of each run's log. */
  bytesByRun(): Map<string, number> {
    const rows = this.#db.all<{ run: string; bytes: number }>(
      'SELECT run, total(octet_length(body)) + total(length(pack)) AS bytes FROM events GROUP BY run',
    )
    return new Map(rows.map(({ run, bytes }) => [run, bytes]))
  }

  /** The folder and the task file that each run began with. */
  places(): { run: string; folder: string; taskFile: string }[] {
    return this.#db.all(
      `SELECT id AS run, body ->> '$.task.folder' AS folder, body ->> '$.taskFile' AS taskFile
       FROM runs CROSS JOIN events ON run = id AND seq = 1`,
    )
  }
}
