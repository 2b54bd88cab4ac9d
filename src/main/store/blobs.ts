// Content by its SHA-256: snapshots of files, and pictures. Small pieces are rows in a database of their
// own, where thousands cost one sync and never hold up the log. Large ones are files beside it.
import { createHash, randomBytes } from 'node:crypto'
import {
  constants,
  createReadStream,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statfsSync,
} from 'node:fs'
import { chmod, copyFile, open, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import { Database, LOCK_WAIT_MS } from './database.ts'

export const MAX_ROW_BYTES = 1_000_000
/** In SQLite's usual 4 kB, a file of just over 2 kB has a page to itself. */
const PAGE_BYTES = 16_384
const BATCH_BYTES = 2_000_000
const BATCH_ROWS = 1000
/** Left free for the log, so that a run can still say why it ended. */
const SPARE_DISK_BYTES = 1_000_000

const MIGRATIONS = [
  `
  -- data is null for a piece that is a file.
  CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB) STRICT;
  -- Written with the piece, so that collecting never takes one that a live run has yet to record.
  CREATE TABLE uses (run TEXT, hash TEXT, PRIMARY KEY (run, hash)) STRICT, WITHOUT ROWID;
  `,
]

type Path = string | Buffer

const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex')

export async function hashFile(file: Path): Promise<{ hash: string; size: number }> {
  const hash = createHash('sha256')
  let size = 0
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    hash.update(chunk)
    size += chunk.length
  }
  return { hash: hash.digest('hex'), size }
}

export async function syncFile(file: Path): Promise<void> {
  const handle = await open(file, 'r')
  await handle.sync().finally(() => handle.close())
}

export class Blobs {
  readonly folder: string
  #opened: Database | undefined

  constructor(home: string) {
    this.folder = join(home, 'snapshots')
  }

  /** Opened on first use, since most commands never need it. */
  get db(): Database {
    if (!this.#opened) mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    return (this.#opened ??= new Database(
      join(this.folder, 'index.db'),
      MIGRATIONS,
      LOCK_WAIT_MS,
      PAGE_BYTES,
    ))
  }

  read(hash: string): Buffer {
    const bytes = this.#row(hash) ?? readFileSync(this.fileOf(hash))
    if (sha256(bytes) !== hash) throw damaged()
    return bytes
  }

  /** Writes a piece to a new file, checked against its hash. */
  async copyTo(hash: string, file: Path): Promise<void> {
    if (this.#row(hash)) return writeFile(file, this.read(hash), { flag: 'wx', mode: 0o600 })
    await copyFile(this.fileOf(hash), file, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
    if ((await hashFile(file)).hash !== hash) throw damaged()
  }

  shareUses(from: string, to: string): void {
    this.db.syncedTransaction(() =>
      this.db.run('INSERT OR IGNORE INTO uses SELECT ?, hash FROM uses WHERE run = ?', to, from),
    )
  }

  /** The bytes that each run alone keeps. */
  bytesByRun(): Map<string, number> {
    const rows = this.db.all<{ run: string; bytes: number }>(`
      SELECT run, total(size) AS bytes FROM (SELECT min(run) AS run, hash FROM uses GROUP BY hash HAVING count(*) = 1)
      JOIN blobs USING (hash) GROUP BY run`)
    return new Map(rows.map(({ run, bytes }) => [run, bytes]))
  }

  /** Deletes every piece that no run which `isNeeded` uses. */
  collect(isNeeded: (run: string) => boolean): void {
    const { db } = this
    db.transaction(() => {
      for (const { run } of db.all<{ run: string }>('SELECT DISTINCT run FROM uses')) {
        if (!isNeeded(run)) db.run('DELETE FROM uses WHERE run = ?', run)
      }
      db.run('DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM uses)')
    })
    // Only once the rows are gone for good, and under the lock that adding a file takes.
    db.transaction(() => {
      for (const name of readdirSync(this.folder)) {
        const [, hash, copier] = /^(?:([0-9a-f]{64})|(\w+)-\w+\.tmp)$/.exec(name) ?? []
        if (hash ? !this.has(hash) : copier && !isNeeded(copier))
          rmSync(join(this.folder, name), { force: true })
      }
    })
    db.shrink()
  }

  has(hash: string): boolean {
    return this.db.all('SELECT 1 FROM blobs WHERE hash = ?', hash).length > 0
  }

  fileOf(hash: string): string {
    return join(this.folder, hash)
  }

  close(): void {
    this.#opened?.close()
  }

  #row(hash: string): Buffer | null {
    const [row] = this.db.all<{ data: Buffer | null }>('SELECT data FROM blobs WHERE hash = ?', hash)
    if (!row || (!row.data && !existsSync(this.fileOf(hash)))) throw damaged()
    return row.data
  }
}

const damaged = (): Refusal => new Refusal("its copy in Nightdesk's snapshots is missing or damaged")

/** Adds pieces for one run. They are safe on disk once `flush` has returned. */
export class BlobWriter {
  readonly #blobs: Blobs
  readonly #run: string
  readonly #batch = new Map<string, Uint8Array>()
  #batchBytes = 0

  constructor(blobs: Blobs, run: string) {
    this.#blobs = blobs
    this.#run = run
  }

  add(bytes: Uint8Array): string {
    const hash = sha256(bytes)
    this.#batch.set(hash, bytes)
    this.#batchBytes += bytes.length
    if (this.#batchBytes > BATCH_BYTES || this.#batch.size >= BATCH_ROWS) this.flush()
    return hash
  }

  /** The hash is of the copy, since the file may change while it is being read. */
  async addFile(file: Path): Promise<{ hash: string; size: number }> {
    const { db, folder } = this.#blobs
    const seen = await hashFile(file)
    if (db.syncedTransaction(() => this.#use(seen.hash))) return seen

    this.#needRoom(seen.size)
    const copy = join(folder, `${this.#run}-${randomBytes(6).toString('hex')}.tmp`)
    try {
      await copyFile(file, copy, constants.COPYFILE_FICLONE)
      await chmod(copy, 0o600)
      await syncFile(copy)
      const { hash, size } = await hashFile(copy)
      db.syncedTransaction(() => {
        if (this.#use(hash)) return
        renameSync(copy, this.#blobs.fileOf(hash))
        db.run('INSERT INTO blobs (hash, size) VALUES (?, ?)', hash, size)
      })
      await Promise.allSettled([syncFile(folder)])
      return { hash, size }
    } finally {
      await rm(copy, { force: true })
    }
  }

  flush(): void {
    if (this.#batch.size === 0) return
    const { db } = this.#blobs
    db.syncedTransaction(() => {
      const fresh = [...this.#batch].filter(([hash]) => !this.#use(hash))
      // A row is written twice, first to the write-ahead log.
      this.#needRoom(2 * fresh.reduce((sum, [, bytes]) => sum + bytes.length, 0))
      for (const [hash, bytes] of fresh)
        db.run('INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)', hash, bytes.length, bytes)
    })
    this.discard()
  }

  /** Forgets what has not been flushed. */
  discard(): void {
    this.#batch.clear()
    this.#batchBytes = 0
  }

  /** Claims a piece for this run, and tells whether it is stored already. */
  #use(hash: string): boolean {
    this.#blobs.db.run('INSERT OR IGNORE INTO uses (run, hash) VALUES (?, ?)', this.#run, hash)
    return this.#blobs.has(hash)
  }

  #needRoom(bytes: number): void {
    const { bavail, bsize } = statfsSync(this.#blobs.folder)
    if (bytes > 0 && bavail * bsize < bytes + SPARE_DISK_BYTES)
      throw Object.assign(new Error('the disk is full'), { code: 'ENOSPC' })
  }
}
