import { randomBytes } from 'node:crypto'
import { constants, renameSync, statSync, statfsSync } from 'node:fs'
import { chmod, copyFile, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { type Blobs, type Path, hashFile, sha256, syncFile } from './blobs.ts'
import { type Base, type Content, baseAfter, chainOf, deltaOfBytes, deltaOfFile } from './versions.ts'

/** No more than a delta's window. */
export const MAX_ROW_BYTES = 1_000_000
const BATCH_BYTES = 2_000_000
const BATCH_ROWS = 1000
/** Left free for the log, so that a run can still say why it ended. */
const SPARE_DISK_BYTES = 1_000_000

/** Below this, a delta saves less than its row takes. */
const MIN_DELTA_BYTES = 512
/** Below this, compressing seldom saves half. */
const MIN_COMPRESSED_BYTES = 1024
/** A chain's rows are in memory together, so a large file's larger deltas are files. */
const MAX_DELTA_ROW_BYTES = 100_000

/** Hints for finding a base. A wrong one costs only time. */
interface Origin {
  /** The hash of the file's last version. */
  previous?: string
  /** Its path in its folder, for when this run has not seen it before. */
  path?: string
}

interface Piece extends Content {
  /** None for a file. */
  data?: Uint8Array
  delta?: { base?: Base; size: number }
  path?: string
}

/** Adds pieces for one run. They are safe on disk once `flush` has returned. */
export class BlobWriter {
  readonly #blobs: Blobs
  readonly #run: string
  readonly #batch = new Map<string, { bytes: Uint8Array; previous?: string }>()
  #batchBytes = 0

  constructor(blobs: Blobs, run: string) {
    this.#blobs = blobs
    this.#run = run
  }

  add(bytes: Uint8Array, { previous }: Origin = {}): string {
    const hash = sha256(bytes)
    this.#batch.set(hash, { bytes, previous: previous ?? this.#batch.get(hash)?.previous })
    this.#batchBytes += bytes.length
    if (this.#batchBytes > BATCH_BYTES || this.#batch.size >= BATCH_ROWS) this.flush()
    return hash
  }

  /** The hash is of what was stored, since the file may change while it is being read. */
  async addFile(file: Path, { previous, path }: Origin = {}): Promise<Content> {
    const { db } = this.#blobs
    const seen = await hashFile(file)
    if (db.syncedTransaction(() => this.#use(seen.hash))) return seen

    const last = previous ?? this.#lastAt(path)
    const base = last && baseAfter(db, last)
    if (base && (await this.#withTemporary((to) => this.#addDelta(file, { ...seen, path }, base, to))))
      return seen

    this.#needRoom(seen.size)
    return this.#withTemporary(async (copy) => {
      await copyFile(file, copy, constants.COPYFILE_FICLONE)
      await chmod(copy, 0o600)
      const copied = await hashFile(copy)
      await this.#commit({ ...copied, path }, copy)
      return copied
    })
  }

  flush(): void {
    if (this.#batch.size === 0) return
    this.#blobs.db.syncedTransaction(() => {
      const fresh = [...this.#batch]
        .filter(([hash]) => !this.#use(hash))
        .map(([hash, { bytes, previous }]) => this.#rowFor(hash, bytes, previous))
      // A row is written twice, first to the write-ahead log.
      this.#needRoom(2 * fresh.reduce((sum, { size, delta }) => sum + (delta?.size ?? size), 0))
      for (const piece of fresh) this.#insert(piece)
    })
    this.discard()
  }

  /** Forgets what has not been flushed. */
  discard(): void {
    this.#batch.clear()
    this.#batchBytes = 0
  }

  #rowFor(hash: string, bytes: Uint8Array, previous: string | undefined): Piece {
    const whole = { hash, size: bytes.length, data: bytes }
    const base = previous && bytes.length >= MIN_DELTA_BYTES ? baseAfter(this.#blobs.db, previous) : undefined
    if (!base && bytes.length < MIN_COMPRESSED_BYTES) return whole
    const data = deltaOfBytes(this.#blobs.folder, base, bytes)
    return data ? { ...whole, data, delta: { base, size: data.length } } : whole
  }

  #lastAt(path: string | undefined): string | undefined {
    const sql = 'SELECT hash FROM pieces WHERE path = ? ORDER BY rowid DESC LIMIT 1'
    return this.#blobs.db.all<{ hash: string }>(sql, path ?? null)[0]?.hash
  }

  async #addDelta(file: Path, seen: Piece, base: Base, to: string): Promise<boolean> {
    const needRoom = (bytes: number): void => this.#needRoom(bytes)
    const size = await deltaOfFile(this.#blobs.folder, base, { file, seen }, { to, needRoom })
    if (size === undefined) return false
    const data = size <= MAX_DELTA_ROW_BYTES ? await readFile(to) : undefined
    return this.#commit({ ...seen, data, delta: { base, size } }, to)
  }

  /** Stores a piece that was made outside the lock. False if its base has been collected meanwhile. */
  async #commit(piece: Piece, temporary: string): Promise<boolean> {
    const { db, folder } = this.#blobs
    if (!piece.data) await syncFile(temporary)
    const isStored = db.syncedTransaction(() => {
      const base = piece.delta?.base
      if (base && chainOf(db, base.hash)[0]?.generation !== base.chain[0]?.generation) return false
      if (this.#use(piece.hash)) return true
      if (!piece.data) renameSync(temporary, this.#blobs.fileOf(piece.hash))
      this.#insert(piece)
      return true
    })
    if (!piece.data) await Promise.allSettled([syncFile(folder)])
    return isStored
  }

  async #withTemporary<Result>(work: (file: string) => Promise<Result>): Promise<Result> {
    const file = join(this.#blobs.folder, `${this.#run}-${randomBytes(6).toString('hex')}.tmp`)
    try {
      return await work(file)
    } finally {
      await rm(file, { force: true })
    }
  }

  #insert({ hash, size, data, delta, path }: Piece): void {
    this.#blobs.db.run(
      'INSERT INTO pieces (hash, size, data, base, delta_size, generation, path) VALUES (?, ?, ?, ?, ?, ?, ?)',
      hash,
      size,
      data ?? null,
      delta?.base?.hash ?? null,
      delta?.size ?? null,
      delta?.base?.next ?? null,
      path ?? null,
    )
  }

  /** Claims a piece for this run, and tells whether it is stored already. */
  #use(hash: string): boolean {
    this.#blobs.db.run('INSERT OR IGNORE INTO uses (run, hash) VALUES (?, ?)', this.#run, hash)
    return this.#blobs.has(hash)
  }

  #needRoom(bytes: number): void {
    const { bavail, bsize } = statfsSync(this.#blobs.folder)
    // What is in the write-ahead log has yet to be copied into the database.
    const owed = statSync(join(this.#blobs.folder, 'index.db-wal'), { throwIfNoEntry: false })?.size ?? 0
    if (bytes > 0 && bavail * bsize < bytes + owed + SPARE_DISK_BYTES)
      throw Object.assign(new Error('the disk is full'), { code: 'ENOSPC' })
  }
}
