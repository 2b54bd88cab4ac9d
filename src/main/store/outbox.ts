// The outbox. It stands beside the log because it holds addresses, which are secrets, and its rows change.
import type { Summary } from '../../shared/views/summary.ts'
import type { Notify } from '../../shared/task/task.ts'
import { type Database, fromJson } from './database.ts'
import type { RunIndex } from './run-index.ts'

export interface Page {
  event: 'halted' | 'approval' | 'long_run' | 'review' | 'missed'
  /** For a system notification. */
  title: string
  detail: string
  /** For the webhook. */
  text: string
  /** Null for a start that did not happen. */
  summary: Summary | null
  /** The task's own, as written, where there is no run to have a route. */
  webhook?: string
  /** The id of the request that it is about. It is sent only while that waits. */
  request?: string
}

export interface QueuedPage extends Page {
  id: number
  run: string | null
  at: number
  tries: number
  error: string
  nextTryAt: number | null
}

/** How a run's task asked to be paged, with its variables not filled in. */
export interface Route {
  notify: Notify
  quiet: boolean
}

export class Outbox {
  readonly #db: Database
  readonly #runs: RunIndex

  constructor(db: Database, runs: RunIndex) {
    this.#db = db
    this.#runs = runs
  }

  /** From here on the run owes word of its next ending. */
  openRoute(run: string, { notify, quiet }: Route): void {
    this.#db.run(
      'INSERT OR REPLACE INTO page_routes (run, body, owes_ending) VALUES (?, ?, 1)',
      run,
      JSON.stringify({ notify, quiet }),
    )
  }

  routeOf(run: string): Route | undefined {
    const [row] = this.#db.all<{ body: string }>('SELECT body FROM page_routes WHERE run = ?', run)
    return row && fromJson<Route>(row.body)
  }

  /** True for the one caller that is to announce the ending. */
  takeEnding(run: string): boolean {
    return this.#db.run('UPDATE page_routes SET owes_ending = 0 WHERE run = ? AND owes_ending', run) > 0
  }

  /** Without `post` it is only for system notifications. */
  add(page: Page, at: number, post: boolean): void {
    const run = page.summary?.run ?? null
    this.#db.syncedTransaction(() => {
      this.#db.run(
        'INSERT INTO pages (run, at, body, unsent, next_try_at) VALUES (?, ?, ?, ?, ?)',
        run,
        at,
        JSON.stringify(page),
        Number(post),
        post ? 0 : null,
      )
      if (run) this.#runs.touch(run)
    })
  }

  lastId(): number {
    return this.#db.all<{ id: number | null }>('SELECT max(id) AS id FROM pages')[0]?.id ?? 0
  }

  /** Rises with every change to the pages that have no run, and so no revision. */
  runlessChanges(): number {
    const sql = 'SELECT total(2 + tries - unsent) AS changes FROM pages WHERE run IS NULL'
    return this.#db.all<{ changes: number }>(sql)[0]?.changes ?? 0
  }

  after(id: number): QueuedPage[] {
    return this.#select('id > ?', id)
  }

  due(now: number): QueuedPage[] {
    return this.#select('unsent AND next_try_at <= ? AND claimed_until <= ?', now, now)
  }

  undelivered(): QueuedPage[] {
    return this.#select('unsent AND tries > 0')
  }

  /** True for one process only, and only if the page is due or no try has been made since it was read. */
  claim({ id, tries }: QueuedPage, now: number, until: number): boolean {
    const sql = `UPDATE pages SET claimed_until = ?
      WHERE id = ? AND unsent AND (tries = ? OR next_try_at <= ?) AND claimed_until <= ?`
    return this.#db.run(sql, until, id, tries, now, now) > 0
  }

  /** Says why this process cannot send it. It is due and free throughout, for a process that can. */
  passOver(page: QueuedPage, why: string, now: number): void {
    this.#db.transaction(() => {
      if (this.claim(page, now, now)) this.fail(page, why, Math.min(page.nextTryAt ?? now, now))
    })
  }

  /** It was delivered, or a person dropped it. */
  close(page: QueuedPage): void {
    this.#update(page, 'unsent = 0')
  }

  fail(page: QueuedPage, error: string, nextTryAt: number | null): void {
    this.#update(page, 'tries = tries + 1, error = ?, next_try_at = ?, claimed_until = 0', error, nextTryAt)
  }

  #update({ id, run }: QueuedPage, changes: string, ...values: (string | number | null)[]): void {
    this.#db.transaction(() => {
      this.#db.run(`UPDATE pages SET ${changes} WHERE id = ?`, ...values, id)
      if (run) this.#runs.touch(run)
    })
  }

  /** Oldest first. */
  #select(where: string, ...values: number[]): QueuedPage[] {
    return this.#db
      .all<Omit<QueuedPage, keyof Page> & { body: string }>(
        `SELECT id, run, at, body, tries, error, next_try_at AS nextTryAt FROM pages WHERE ${where} ORDER BY id`,
        ...values,
      )
      .map(({ body, ...row }) => ({ ...fromJson<Page>(body), ...row }))
  }
}
