import type { DrillReport } from '../../shared/views/drills.ts'
import { serialise } from './chain.ts'
import { type Database, fromJson } from './database.ts'

export interface DrillRecord {
  /** The latest drill that ran to its end. `digest` is of the task file that it read. */
  latest: (Omit<DrillReport, 'changed'> & { id: string; digest: string }) | null
  /** Every run that a drill of this file has left, with the drill's id, so that a crash strands none. */
  runs: { run: string; of: string }[]
}

/** One record for each task file. */
export class DrillRecords {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  of(file: string): DrillRecord {
    const [row] = this.#db.all<{ body: string }>('SELECT body FROM drills WHERE file = ?', file)
    return row ? fromJson<DrillRecord>(row.body) : { latest: null, runs: [] }
  }

  update(file: string, change: (record: DrillRecord) => Partial<DrillRecord>): void {
    this.#db.transaction(() => {
      const record = this.of(file)
      const body = serialise({ ...record, ...change(record) })
      this.#db.run('REPLACE INTO drills (file, body) VALUES (?, ?)', file, body)
    })
  }
}
