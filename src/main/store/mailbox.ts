import type { Draft } from '../../shared/api/review.ts'
import type { Decision } from '../../shared/log/events.ts'
import { serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'
import type { RunIndex } from './run-index.ts'

export type Command = { kind: 'stop' } | { kind: 'steer'; text: string }

/** What passes between a run's process and the others, outside the log. */
export class Mailbox {
  readonly #db: Database
  readonly #runs: RunIndex

  constructor(db: Database, runs: RunIndex) {
    this.#db = db
    this.#runs = runs
  }

  send(run: string, command: Command): void {
    this.#db.run('INSERT INTO commands (run, body) VALUES (?, ?)', run, serialise(command))
  }

  /** Without the `+`, SQLite plans by the value, and so compiles the query again at every poll. */
  commands(run: string): { id: number; command: Command }[] {
    return this.#db
      .all<{ id: number; body: string }>('SELECT id, body FROM commands WHERE run = +? ORDER BY id', run)
      .map(({ id, body }) => ({ id, command: fromJson<Command>(body) }))
  }

  remove(id: number): void {
    this.#db.run('DELETE FROM commands WHERE id = ?', id)
  }

  /** A stop that the run never lived to hear must not end it when it is resumed. */
  dropStops(run: string): void {
    this.#db.run("DELETE FROM commands WHERE run = ? AND body ->> '$.kind' = 'stop'", run)
  }

  /** The first decision wins, whichever process makes it; false for a later one. */
  decide(run: string, approval: string, decision: Decision): boolean {
    return this.#db.syncedTransaction(() => {
      this.#runs.touch(run)
      const sql = 'INSERT OR IGNORE INTO decisions (approval, run, body) VALUES (?, ?, ?)'
      return this.#db.run(sql, approval, run, serialise(decision)) === 1
    })
  }

  decisionOn(approval: string): Decision | undefined {
    const [row] = this.#db.all<{ body: string }>('SELECT body FROM decisions WHERE approval = ?', approval)
    return row && fromJson<Decision>(row.body)
  }

  showDraft(run: string, draft: Draft): void {
    this.#db.transaction(() => {
      this.#db.run(
        'REPLACE INTO drafts (run, loop, body) VALUES (?, ?, ?)',
        run,
        draft.loop,
        serialise(draft),
      )
      this.#runs.touch(run)
    })
  }

  /** Of one loop, or of them all. */
  clearDrafts(run: string, loop: string | null): void {
    this.#db.run('DELETE FROM drafts WHERE run = ? AND loop = coalesce(?, loop)', run, loop)
  }

  drafts(run: string): Draft[] {
    return this.#db
      .all<{ body: string }>('SELECT body FROM drafts WHERE run = ?', run)
      .map(({ body }) => fromJson<Draft>(body))
  }
}
