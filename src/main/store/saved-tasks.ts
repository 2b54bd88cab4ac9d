import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import { type Database, fromJson } from './database.ts'

/** Where a task's schedule has got to. */
export interface Timetable extends Pick<SavedTask, 'schedule' | 'missed' | 'refused'> {
  /** Every start due up to this time has been dealt with. */
  settledTo: number
  /** A start that some process has taken and not yet answered for. */
  startingAt: number | null
}

export interface TaskRun {
  run: string
  file: string
  /** The event at which a person cleared it, so that a later halt of the same run holds again. */
  clearedSeq: number | null
}

/** The task files that Nightdesk keeps track of, and the runs of each. */
export class SavedTasks {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** In the order of saving. */
  list(): { file: string; forgotten: number }[] {
    return this.#db.all('SELECT file, forgotten FROM saved_tasks ORDER BY rowid')
  }

  add(file: string): void {
    this.#db.run('INSERT INTO saved_tasks (file) VALUES (?) ON CONFLICT DO UPDATE SET forgotten = 0', file)
  }

  /** The row stays, or a file in the tasks folder would be found again. */
  forget(file: string): void {
    this.#db.run(
      'INSERT INTO saved_tasks (file, forgotten) VALUES (?, 1) ON CONFLICT DO UPDATE SET forgotten = 1, timetable = NULL',
      file,
    )
  }

  timetableOf(file: string): Timetable {
    const [row] = this.#db.all<{ timetable: string | null }>(
      'SELECT timetable FROM saved_tasks WHERE file = ?',
      file,
    )
    return row?.timetable
      ? fromJson<Timetable>(row.timetable)
      : { schedule: null, settledTo: 0, startingAt: null, missed: null, refused: null }
  }

  /** Takes the write lock only if `change` changes something, and then asks it again under the lock. */
  update(file: string, change: (timetable: Timetable) => Timetable): void {
    const before = this.timetableOf(file)
    if (JSON.stringify(change(before)) === JSON.stringify(before)) return
    this.#db.syncedTransaction(() =>
      this.#db.run(
        `INSERT INTO saved_tasks (file, timetable) VALUES (?, ?)
         ON CONFLICT DO UPDATE SET timetable = excluded.timetable WHERE NOT forgotten`,
        file,
        JSON.stringify(change(this.timetableOf(file))),
      ),
    )
  }

  /** How many have missed or refused starts that nobody has cleared. */
  countLapsed(): number {
    return this.#db.all(
      `SELECT 1 FROM saved_tasks WHERE coalesce(timetable ->> '$.missed', timetable ->> '$.refused') IS NOT NULL`,
    ).length
  }

  addRun(run: string, task: string, file: string): void {
    this.#db.run('INSERT INTO task_runs (run, task, file) VALUES (?, ?, ?)', run, task, file)
  }

  /** Newest first. */
  runsOf(file: string): string[] {
    const sql = 'SELECT run FROM task_runs WHERE file = ? ORDER BY rowid DESC'
    return this.#db.all<{ run: string }>(sql, file).map(({ run }) => run)
  }

  /** The newest run of each file that is this one or had this name, newest first. */
  latestRuns(task: string, file: string): TaskRun[] {
    return this.#db.all(
      `SELECT max(rowid) AS place, run, file, cleared_seq AS clearedSeq FROM task_runs
       WHERE file = ? OR task = ? GROUP BY file ORDER BY place DESC`,
      file,
      task,
    )
  }

  clearRun(run: string, seq: number): void {
    this.#db.run('UPDATE task_runs SET cleared_seq = ? WHERE run = ?', seq, run)
  }
}
