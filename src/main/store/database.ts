import { closeSync, openSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { Refusal, codeOf, messageOf } from '../../shared/text/errors.ts'

/** How long a write waits for another process before the database counts as locked. */
export const LOCK_WAIT_MS = 5000
const CACHE_KIB = 4000

type Value = string | number | Uint8Array | null

export class Database {
  readonly #sqlite: Sqlite.Database
  readonly #version: number
  readonly #statements = new Map<string, Sqlite.Statement<Value[]>>()

  /** Only a new file takes `pageBytes`. Large pages waste less around rows, and make each commit write more. */
  constructor(file: string, migrations: readonly string[], lockWaitMs = LOCK_WAIT_MS, pageBytes = 4096) {
    this.#version = migrations.length
    try {
      // SQLite gives its side files the mode of the main one.
      closeSync(openSync(file, 'wx', 0o600))
    } catch (error) {
      if (codeOf(error) !== 'EEXIST')
        throw new Refusal(`Cannot create ${file}: ${explainStoreFailure(error)}`)
    }
    try {
      this.#sqlite = new Sqlite(file, { timeout: lockWaitMs })
      this.#migrate(file, migrations, pageBytes)
    } catch (error) {
      throw error instanceof Refusal
        ? error
        : new Refusal(`Cannot open ${file}: ${explainStoreFailure(error)}`)
    }
  }

  #migrate(file: string, migrations: readonly string[], pageBytes: number): void {
    const version = (): number => Number(this.#sqlite.pragma('user_version', { simple: true }))
    if (version() > migrations.length) {
      this.#sqlite.close()
      throw new Refusal(
        `${file} was written by a newer Nightdesk and has been left untouched. Update Nightdesk.`,
      )
    }
    // Only a new file takes these, and only before it enters WAL mode.
    if (version() === 0)
      this.#sqlite.exec(`PRAGMA page_size = ${pageBytes}; PRAGMA auto_vacuum = INCREMENTAL`)
    this.#enterWalMode()
    this.#sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON')
    // The system caches the file too, and a long run would fill the driver's 16 MB with pages that it never reads.
    this.#sqlite.pragma(`cache_size = -${CACHE_KIB}`)
    if (version() === migrations.length) return
    this.transaction(() => {
      for (const migration of migrations.slice(version())) this.#sqlite.exec(migration)
      this.#sqlite.pragma(`user_version = ${migrations.length}`)
    })
  }

  /** The switch does not wait its turn as other writes do, and two first starts can coincide. */
  #enterWalMode(): void {
    for (const deadline = Date.now() + LOCK_WAIT_MS; ;) {
      try {
        this.#sqlite.pragma('journal_mode = WAL')
        return
      } catch (error) {
        if (!isBusy(error) || Date.now() > deadline) throw error
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
      }
    }
  }

  #statement<Row>(sql: string): Sqlite.Statement<Value[], Row> {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#sqlite.prepare(sql)))
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the caller names the row that its SQL gives
    return statement as Sqlite.Statement<Value[], Row>
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#statement(sql).run(...values).changes
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#statement<Row>(sql).all(...values)
  }

  /** Takes the write lock first, so that what `work` reads still holds when it writes. */
  transaction<Result>(work: () => Result): Result {
    if (this.#sqlite.inTransaction) return work()
    this.run('BEGIN IMMEDIATE')
    try {
      const result = work()
      this.run('COMMIT')
      return result
    } finally {
      if (this.#sqlite.inTransaction) this.run('ROLLBACK')
    }
  }

  /** Any commit survives the process; this one, and all before it, also survive a power cut. */
  syncedTransaction<Result>(work: () => Result): Result {
    if (this.#sqlite.inTransaction) return work()
    this.#sqlite.exec('PRAGMA synchronous = FULL')
    try {
      return this.transaction(work)
    } finally {
      this.#sqlite.exec('PRAGMA synchronous = NORMAL')
    }
  }

  /** A newer Nightdesk has migrated it since it was opened. */
  isNewer(): boolean {
    return Number(this.#sqlite.pragma('user_version', { simple: true })) > this.#version
  }

  /** Gives the space of deleted rows back to the disk. */
  shrink(): void {
    this.#sqlite.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)')
  }

  close(): void {
    this.#sqlite.close()
  }
}

/** Reads back JSON that this store wrote from a value of the same type. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters
export function fromJson<Stored>(json: string): Stored {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion
  return JSON.parse(json) as Stored
}

export const isBusy = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED)/.test(codeOf(error) ?? '')
export const isStoreFailure = (error: unknown): boolean =>
  /^(SQLITE_|ENOSPC|EDQUOT)/.test(codeOf(error) ?? '')

export const isFull = (error: unknown): boolean =>
  ['SQLITE_FULL', 'ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')

export function explainStoreFailure(error: unknown): string {
  const code = codeOf(error) ?? ''
  if (isBusy(error)) return 'the database is locked by another program. Close that program.'
  if (isFull(error)) return 'the disk is full. Free some space.'
  if (code.startsWith('SQLITE_IOERR')) return `the disk is full or failing (${code}). Check its free space.`
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code))
    return 'the database is damaged. Restore it, or move it aside to start afresh.'
  return `${messageOf(error)}.`
}

/** Any failure of a command, as a sentence for a person. */
export function explainFailure(error: unknown): string {
  return isStoreFailure(error)
    ? `That could not be done, because ${explainStoreFailure(error)}`
    : messageOf(error)
}
