import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import { type Database, fromJson } from './database.ts'

/** Where a task's schedule has got to. */
export interface Timetable extends Pick<SavedTask, 'schedule' | 'missed' | 'refused'> {
  /** Every start due up to this time has been dealt with. */
  settledTo: number
  /** A start that some process has taken and not yet answered for. */
  startingAt: number | null
  /** A start that waits for room under the daily ceiling. */
  postponed?: { due: number; until: number }
  /** A key or a variable that the task needs, and the process that keeps its schedule lacks. */
  lack?: string
  /** The last page: when it was raised, for what cause, and the latest start that it told of. */
  paged?: { at: number; cause: string; due: number }
}

/** What a file held when it could last be read. */
export interface Identity {
  name: string
  /** It has a `name` key, and does not go by its file's. */
  isNamed?: boolean
  folder: string
  /** A hash of it. */
  prompt: string
  inode?: string
  /** As written, so that a file which no longer parses can still page. */
  webhook?: string
  formerFiles: string[]
}

export interface Hold {
  /** `held` after a halt; `waits` after the first items were tried. */
  kind: 'held' | 'waits'
  run: string
}

export interface TaskRun {
  run: string
  /** The event at which a person cleared it, so that a later halt of the same run holds again. */
  clearedSeq: number | null
}

/** They know a task by its name and its file. */
const RUN_TABLES = ['task_runs', 'item_runs']

interface Columns {
  timetable: Timetable
  seen: Identity
  hold: Hold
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

  has(file: string): boolean {
    return this.#db.all('SELECT 1 FROM saved_tasks WHERE file = ?', file).length > 0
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
    const none = { schedule: null, settledTo: 0, startingAt: null, missed: null, refused: null }
    return this.#read(file, 'timetable') ?? none
  }

  seenAs(file: string): Identity | undefined {
    return this.#read(file, 'seen')
  }

  see(file: string, identity: Identity): void {
    this.#db.run('UPDATE saved_tasks SET seen = ? WHERE file = ?', JSON.stringify(identity), file)
  }

  /** False if another process has just moved it. */
  move(from: string, to: string): boolean {
    if (!this.has(from)) return false
    this.#db.run('UPDATE OR REPLACE saved_tasks SET file = ?, forgotten = 0 WHERE file = ?', to, from)
    for (const table of RUN_TABLES) this.#db.run(`UPDATE ${table} SET file = ? WHERE file = ?`, to, from)
    return true
  }

  rename(file: string, task: string): void {
    for (const table of RUN_TABLES) this.#db.run(`UPDATE ${table} SET task = ? WHERE file = ?`, task, file)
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

  /** It lifts any hold. */
  addRun(run: string, task: string, file: string): void {
    this.#db.run('UPDATE saved_tasks SET hold = NULL WHERE file = ?', file)
    this.#db.run('INSERT INTO task_runs (run, task, file) VALUES (?, ?, ?)', run, task, file)
  }

  /** Newest first. */
  runsOf(file: string): string[] {
    const sql = 'SELECT run FROM task_runs WHERE file = ? ORDER BY rowid DESC'
    return this.#db.all<{ run: string }>(sql, file).map(({ run }) => run)
  }

  /** The runs of this run's task, itself included, newest first. */
  runsBeside(run: string): string[] {
    const [own] = this.#db.all<{ file: string }>('SELECT file FROM task_runs WHERE run = ?', run)
    return own ? this.runsOf(own.file) : []
  }

  lastRunOf(file: string): TaskRun | undefined {
    const sql =
      'SELECT run, cleared_seq AS clearedSeq FROM task_runs WHERE file = ? ORDER BY rowid DESC LIMIT 1'
    return this.#db.all<TaskRun>(sql, file)[0]
  }

  /** The hold of a run that has been deleted. */
  keptHoldOf(file: string): Hold | undefined {
    return this.#read(file, 'hold')
  }

  /** From here on its runs, as they stand, hold nothing: only `hold` does. */
  settle(file: string, hold?: Hold): void {
    this.#db.syncedTransaction(() => {
      this.#db.run('UPDATE saved_tasks SET hold = ? WHERE file = ?', hold ? JSON.stringify(hold) : null, file)
      this.#db.run(
        'UPDATE task_runs SET cleared_seq = (SELECT max(seq) FROM events WHERE run = task_runs.run) WHERE file = ?',
        file,
      )
    })
  }

  #read<Column extends keyof Columns>(file: string, column: Column): Columns[Column] | undefined {
    const sql = `SELECT ${column} AS json FROM saved_tasks WHERE file = ?`
    const [row] = this.#db.all<{ json: string | null }>(sql, file)
    return row?.json ? fromJson<Columns[Column]>(row.json) : undefined
  }
}
