// Content by its SHA-256: snapshots of files, and pictures. Small pieces are rows in a database of their
// own, where thousands cost one sync and never hold up the log. Large ones are files beside it.
// A new version of a file is kept as a delta from an earlier one.
import { createHash } from 'node:crypto'
import { constants, createReadStream, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { type FileHandle, copyFile, open, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Refusal, codeOf } from '../../shared/text/errors.ts'
import { Database, LOCK_WAIT_MS } from './database.ts'
import { type Windows, each } from './deltas.ts'
import { BLOB_MIGRATIONS } from './migrations.ts'
import { type Content, type Link, chainOf, openChain } from './versions.ts'

/** In SQLite's usual 4 kB, a file of just over 2 kB has a page to itself. */
const PAGE_BYTES = 16_384

/** Each run with every piece that it needs: those that it uses, and their bases. */
const NEEDS = `
  WITH RECURSIVE bases (run, hash) AS (
    SELECT run, base FROM uses JOIN pieces USING (hash) WHERE base IS NOT NULL
    UNION SELECT run, base FROM bases JOIN pieces USING (hash) WHERE base IS NOT NULL
  ), needs AS (SELECT run, hash FROM uses UNION ALL SELECT run, hash FROM bases)`

export type Path = string | Buffer

export const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex')

export async function hashFile(file: Path): Promise<Content> {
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

const isWholeFile = ([link]: Link[]): boolean => !link?.data && !link?.base

/** Returns the hash of what it wrote, and closes the file. */
async function writeOut(next: Windows, handle: FileHandle): Promise<string> {
  const hash = createHash('sha256')
  try {
    for (const window of each(next)) {
      hash.update(window)
      await handle.writeFile(window)
    }
  } finally {
    await handle.close()
  }
  return hash.digest('hex')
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
      BLOB_MIGRATIONS,
      LOCK_WAIT_MS,
      PAGE_BYTES,
    ))
  }

  read(hash: string): Buffer {
    const chain = chainOf(this.db, hash)
    let source
    try {
      source = openChain(this.folder, chain)
      const bytes = Buffer.concat([...each(source.next)])
      if (sha256(bytes) !== hash) throw damaged()
      return bytes
    } catch (error) {
      throw asDamage(error)
    } finally {
      source?.close()
    }
  }

  /** Writes a piece to a new file, checked against its hash. A failure leaves no file. */
  async copyTo(hash: string, file: Path): Promise<void> {
    const chain = chainOf(this.db, hash)
    let source
    try {
      source = openChain(this.folder, chain)
    } catch (error) {
      throw asDamage(error)
    }
    let isCreated = false
    try {
      const handle = isWholeFile(chain) ? undefined : await open(file, 'wx', 0o600)
      // Where the disk can share blocks between files, this takes no room.
      if (!handle)
        await copyFile(this.fileOf(hash), file, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
      isCreated = true
      const written = handle ? await writeOut(source.next, handle) : (await hashFile(file)).hash
      if (written !== hash) throw damaged()
    } catch (error) {
      if (isCreated) await Promise.allSettled([rm(file)])
      throw isSystemError(error) ? error : damaged()
    } finally {
      source.close()
    }
  }

  shareUses(from: string, to: string): void {
    this.db.syncedTransaction(() =>
      this.db.run('INSERT OR IGNORE INTO uses SELECT ?, hash FROM uses WHERE run = ?', to, from),
    )
  }

  /** The bytes that each run alone keeps. */
  bytesByRun(): Map<string, number> {
    const rows = this.db.all<{ run: string; bytes: number }>(`
      ${NEEDS}
      SELECT run, total(coalesce(delta_size, size)) AS bytes
      FROM (SELECT min(run) AS run, hash FROM needs GROUP BY hash HAVING min(run) = max(run))
      JOIN pieces USING (hash) GROUP BY run`)
    return new Map(rows.map(({ run, bytes }) => [run, bytes]))
  }

  /** Deletes every piece that no run which `isNeeded` uses or builds on. */
  collect(isNeeded: (run: string) => boolean): void {
    const { db } = this
    db.transaction(() => {
      for (const { run } of db.all<{ run: string }>('SELECT DISTINCT run FROM uses')) {
        if (!isNeeded(run)) db.run('DELETE FROM uses WHERE run = ?', run)
      }
      db.run(`${NEEDS} DELETE FROM pieces WHERE hash NOT IN (SELECT hash FROM needs)`)
    })
    // Only once the rows are gone for good, and under the lock that adding a file takes.
    db.transaction(() => {
      for (const name of readdirSync(this.folder)) {
        const [, hash, copier] = /^(?:([0-9a-f]{64})|(\w+)-\w+\.tmp)$/.exec(name) ?? []
        if (hash ? !this.#isFile(hash) : copier && !isNeeded(copier))
          rmSync(join(this.folder, name), { force: true })
      }
    })
    db.shrink()
  }

  has(hash: string): boolean {
    return this.db.all('SELECT 1 FROM pieces WHERE hash = ?', hash).length > 0
  }

  fileOf(hash: string): string {
    return join(this.folder, hash)
  }

  close(): void {
    this.#opened?.close()
  }

  #isFile(hash: string): boolean {
    return this.db.all('SELECT 1 FROM pieces WHERE hash = ? AND data IS NULL', hash).length > 0
  }
}

const damaged = (): Refusal => new Refusal("its copy in Nightdesk's snapshots is missing or damaged")
const isSystemError = (error: unknown): boolean => error instanceof Error && 'syscall' in error
const asDamage = (error: unknown): unknown =>
  isSystemError(error) && codeOf(error) !== 'ENOENT' ? error : damaged()
