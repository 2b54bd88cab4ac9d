import type { EvalRecord } from '../../shared/task/evals.ts'
import { serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'

const STOP_ASKED = "'$.stopAsked'"

/** Scores outlive their trials' runs, so that a history survives a clear-out. */
export class EvalRecords {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  save(record: EvalRecord): void {
    // A request to stop is kept until the eval's own process has heard it.
    const sql = `INSERT INTO evals (id, started_at, body) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body =
      iif(body ->> ${STOP_ASKED} AND excluded.body ->> '$.status' = 'running',
        json_set(excluded.body, ${STOP_ASKED}, 1), excluded.body)`
    this.#db.run(sql, record.id, record.startedAt, serialise(record))
  }

  /** Newest first. */
  ids(): string[] {
    return this.#db
      .all<{ id: string }>('SELECT id FROM evals ORDER BY started_at DESC, rowid DESC')
      .map(({ id }) => id)
  }

  get(id: string): EvalRecord | undefined {
    const [row] = this.#db.all<{ body: string }>('SELECT body FROM evals WHERE id = ?', id)
    return row && fromJson<EvalRecord>(row.body)
  }

  askToStop(id: string): void {
    this.#db.run(`UPDATE evals SET body = json_set(body, ${STOP_ASKED}, 1) WHERE id = ?`, id)
  }

  isAskedToStop(id: string): boolean {
    return this.#db.all(`SELECT 1 FROM evals WHERE id = ? AND body ->> ${STOP_ASKED}`, id).length > 0
  }

  remove(id: string): void {
    this.#db.run('DELETE FROM evals WHERE id = ?', id)
  }
}
