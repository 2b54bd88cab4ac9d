import type { EvalRecord } from '../../shared/evals.ts'
import { serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'

/** Scores outlive their trials' runs, so that a history survives a clear-out. */
export class EvalRecords {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  save(record: EvalRecord): void {
    const sql = 'REPLACE INTO evals (id, started_at, body) VALUES (?, ?, ?)'
    this.#db.run(sql, record.id, record.startedAt, serialise(record))
  }

  /** Newest first. */
  list(): EvalRecord[] {
    return this.#db
      .all<{ body: string }>('SELECT body FROM evals ORDER BY started_at DESC')
      .map(({ body }) => fromJson<EvalRecord>(body))
  }

  remove(id: string): void {
    this.#db.run('DELETE FROM evals WHERE id = ?', id)
  }
}
