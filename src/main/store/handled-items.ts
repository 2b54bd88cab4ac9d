import type { Database } from './database.ts'

/** A file that a run finished or reported unknown, as the run left it. */
export interface Handled {
  path: string
  /** Its hash or, where snapshots keep no copy, their id for it. */
  content: string
  size: number | null
  mtimeMs: number | null
  /** What it produced. */
  output: string | null
  /** Why it is unknown; null if it was finished. */
  why: string | null
  at: number
}

export interface HandledBy extends Handled {
  run: string
  /** The operator has asked for it to be done again. */
  isRetried: 0 | 1
}

/** What tells one task's runs from another's. */
export interface RunOfTask {
  run: string
  task: string
  file: string
  folder: string
}

/** What each run did with its items. It is caught up from the log, and stays when the run is deleted. */
export class HandledItems {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** The runs whose log has gone on since it was last read for this, oldest first. With no name, every task's. */
  behind(task?: string): (RunOfTask & { hasItems: 0 | 1 })[] {
    return this.#db.all(
      `SELECT t.run, t.task, t.file, body ->> '$.task.folder' AS folder, body -> '$.items' IS NOT NULL AS hasItems
       FROM task_runs t LEFT JOIN item_runs i USING (run) CROSS JOIN events e ON e.run = t.run AND e.seq = 1
       WHERE t.task = coalesce(?, t.task) AND i.seq IS NOT (SELECT max(seq) FROM events WHERE run = t.run)
       ORDER BY t.rowid`,
      task ?? null,
    )
  }

  /** Replaces what was kept for the run, unless another process has read further than `seq`. */
  keep({ run, task, file, folder }: RunOfTask, seq: number, items: Handled[]): void {
    this.#db.transaction(() => {
      const isNewer = this.#db.run(
        `INSERT INTO item_runs (run, task, file, folder, seq) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET seq = excluded.seq WHERE excluded.seq > seq`,
        run,
        task,
        file,
        folder,
        seq,
      )
      if (!isNewer) return
      this.#db.run('DELETE FROM handled_items WHERE run = ?', run)
      for (const { path, content, size, mtimeMs, output, why, at } of items) {
        const row = [run, path, content, size, mtimeMs, output, why, at]
        this.#db.run('INSERT INTO handled_items VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...row)
      }
    })
  }

  /** For a folder that has moved. With `lastRun`, later runs stay where they are. */
  move(from: string, to: string, lastRun: string | null): void {
    this.#db.run(
      `UPDATE item_runs SET folder = ? WHERE folder = ?
       AND (? IS NULL OR rowid <= (SELECT rowid FROM item_runs WHERE run = ?))`,
      to,
      from,
      lastRun,
      lastRun,
    )
  }

  /** The task files that have been run under this name on this folder. */
  filesOf(task: string, folder: string): string[] {
    const sql = 'SELECT DISTINCT file FROM item_runs WHERE task = ? AND folder = ?'
    return this.#db.all<{ file: string }>(sql, task, folder).map(({ file }) => file)
  }

  /** By path, the last that the runs of these files did with it. */
  latest(task: string, folder: string, files: string[]): Map<string, HandledBy> {
    const rows = this.#db.all<HandledBy>(
      `SELECT run, path, content, size, mtime_ms AS mtimeMs, output, why, at, r.run IS NOT NULL AS isRetried FROM (
         SELECT h.*, row_number() OVER (PARTITION BY path ORDER BY at DESC, i.rowid DESC) AS place
         FROM item_runs i JOIN handled_items h USING (run)
         WHERE task = ? AND folder = ? AND file IN (SELECT value FROM json_each(?))
       ) LEFT JOIN retried_items r USING (run, path, at) WHERE place = 1`,
      task,
      folder,
      JSON.stringify(files),
    )
    return new Map(rows.map((row) => [row.path, row]))
  }

  retry(items: HandledBy[]): void {
    this.#db.syncedTransaction(() => {
      for (const { run, path, at } of items)
        this.#db.run('REPLACE INTO retried_items (run, path, at) VALUES (?, ?, ?)', run, path, at)
    })
  }
}
