// Finds what has changed in a folder since it last looked, and keeps a copy of all that it sees. Its calls
// are synchronous, in short slices: over many small files that is several times quicker than the thread pool.
import { createHash } from 'node:crypto'
import {
  type Stats,
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readFileSync,
  readSync,
  readlinkSync,
  realpathSync,
} from 'node:fs'
import { basename } from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'
import type { Watch } from '../../shared/log/events.ts'
import {
  type Entry,
  type FileChange,
  MAX_KEPT_BYTES,
  ancestorsOf,
  isFolder,
  isSame,
} from '../../shared/log/files.ts'
import type { PathTest } from '../guards/glob.ts'
import { type BlobWriter, MAX_ROW_BYTES } from '../store/blob-writer.ts'
import { hashFile } from '../store/blobs.ts'
import { isFull } from '../store/database.ts'
import { READ_FLAGS, isMissing } from '../workspace/files.ts'
import { Listings } from '../workspace/listings.ts'
import { Pace } from '../workspace/pace.ts'
import { type Stamp, isStamped, settledStampOf } from '../workspace/stamps.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import { doubtsIn } from './doubts.ts'
import { childrenOf, nameFrom, onDisk, parentOf } from './names.ts'

/** `stamp` is what the file's status was when it was read: while that holds, so does its hash. */
export interface Sighting {
  entry: Entry
  stamp?: Stamp
}
export type Tree = Map<string, Sighting>

const SAMPLE_BYTES = 65_536
const MAX_REREAD_BYTES = 1_000_000

const isDenied = (error: unknown): boolean =>
  ['EACCES', 'EPERM', 'EBUSY', 'EIO'].includes(codeOf(error) ?? '')

function withFile<Value>(file: string | Buffer, read: (descriptor: number) => Value): Value {
  const descriptor = openSync(file, READ_FLAGS)
  try {
    return read(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Tells large files apart, also after a rename or a copy, without reading them. */
function sampleId(file: string | Buffer, { size, mtimeMs }: Stats): string {
  const sample = Buffer.alloc(2 * SAMPLE_BYTES)
  withFile(file, (descriptor) => {
    readSync(descriptor, sample, 0, SAMPLE_BYTES, 0)
    readSync(descriptor, sample, SAMPLE_BYTES, SAMPLE_BYTES, size - SAMPLE_BYTES)
  })
  return `${size}-${Math.round(mtimeMs)}-${createHash('sha256').update(sample).digest('hex').slice(0, 16)}`
}

export function applyChanges(tree: Tree, changes: readonly FileChange[]): Tree {
  for (const { path, after } of changes) {
    if (after) tree.set(path, { entry: after })
    else tree.delete(path)
  }
  return tree
}

export interface ScanOptions {
  signal?: AbortSignal
  /** The new dependency folders that are copied after all, so that they can be taken away without loss. */
  enters?: PathTest
  /** `fail` throws if the store has no room. Otherwise each file that does not fit is noted as such. */
  withoutRoom?: 'fail' | 'note'
  /** Collects the files that were written again with the same content. */
  rewritten?: string[]
}

export class Scanner {
  readonly root: string
  readonly tree: Tree
  readonly #blobs: BlobWriter
  readonly #isPrivate: PathTest
  readonly #listings = new Listings<string[]>((folder) => onDisk(this.root, folder))

  constructor(root: string, blobs: BlobWriter, tree: Tree = new Map(), isPrivate: PathTest = () => false) {
    this.root = root
    this.tree = tree
    this.#blobs = blobs
    this.#isPrivate = isPrivate
  }

  entryAt(path: string): Entry | null {
    return this.tree.get(path)?.entry ?? null
  }

  /**
   * Whether a file has been saved at `path` since it was last scanned. Ask just before replacing or removing it,
   * and await nothing in between.
   */
  hasUnseenFile(path: string): boolean {
    const file = onDisk(this.root, path)
    const stats = lstatSync(file, { throwIfNoEntry: false })
    const { entry, stamp } = this.tree.get(path) ?? {}
    if (!stats?.isFile() || isStamped(stats, stamp) || this.#isPrivate(path) || !this.#isSpeltSo(path))
      return false
    if (entry?.kind === 'unkept') return stamp !== undefined
    if (entry?.kind !== 'file' || entry.size !== stats.size) return true
    if (stats.size > MAX_REREAD_BYTES) return entry.mtimeMs !== stats.mtimeMs
    const bytes = withFile(file, (descriptor) => readFileSync(descriptor))
    return createHash('sha256').update(bytes).digest('hex') !== entry.hash
  }

  /** A scanner of the same folder. What it happens to see stays news to this one. */
  apart(): Scanner {
    return new Scanner(this.root, this.#blobs, new Map(this.tree), this.#isPrivate)
  }

  /** Parents come before what is in them. `tree` is updated only by a scan that completes. */
  async scan(watch: Watch, options: ScanOptions = {}): Promise<FileChange[]> {
    try {
      return await this.#scan(watch, options)
    } catch (error) {
      if (options.withoutRoom || !isFull(error)) throw error
      // Files are stored in batches, so finding those that do not fit takes a slower pass.
      this.#blobs.discard()
      return this.#scan(watch, { ...options, withoutRoom: 'note' })
    }
  }

  async #scan(watch: Watch, options: ScanOptions): Promise<FileChange[]> {
    const pace = new Pace(options.signal ?? new AbortController().signal)
    const seen = new Map<string, Sighting | undefined>()
    const rest = watch === 'folder' ? await this.#walk(seen, pace, options) : watch
    for (const path of new Set(rest.flatMap((one) => [...ancestorsOf(one), one]))) {
      if (seen.has(path)) continue
      if (pace.isDue()) await pace.rest()
      const parent = seen.get(parentOf(path))?.entry
      const isReachable = !path.includes('/') || isFolder(parent)
      seen.set(path, isReachable && this.#isSpeltSo(path) ? await this.#look(path, options) : undefined)
    }
    this.#blobs.flush()

    const changes: FileChange[] = []
    for (const [path, found] of seen) {
      const known = this.tree.get(path)
      if (found === known) continue
      const [before, after] = [known?.entry ?? null, found?.entry ?? null]
      if (!isSame(before, after)) changes.push({ path, before, after })
      else if (before?.kind === 'file' && after?.kind === 'file' && after.mtimeMs > before.mtimeMs)
        options.rewritten?.push(path)
      if (found) this.tree.set(path, found)
      else this.tree.delete(path)
    }
    return changes.toSorted((a, b) => (a.path < b.path ? -1 : 1))
  }

  /**
   * Returns the known paths that it did not meet: those that have gone, and any that a file tool touched in a
   * left-out folder. Unchanged files, which are nearly all, are left out of `seen`.
   */
  async #walk(seen: Map<string, Sighting | undefined>, pace: Pace, options: ScanOptions): Promise<string[]> {
    const doubts = await doubtsIn(this.root, this.#listings, this.#stampOfFile, pace)
    const listed = new Map<string, string[]>()
    let met = 0
    const folders = ['']
    for (let folder = folders.pop(); folder !== undefined; folder = folders.pop()) {
      if (pace.isDue()) await pace.rest()
      const children = this.#children(folder)
      const doubtful = doubts.get(children) ?? children
      listed.set(folder, children)
      met += children.length - doubtful.length
      for (const path of doubtful) {
        if (pace.isDue()) await pace.rest()
        if (this.tree.has(path)) met += 1
        if (this.#isUnchangedFile(path)) continue
        const found = await this.#look(path, options)
        seen.set(path, found)
        if (found?.entry.kind === 'folder') folders.push(path)
      }
    }
    this.#listings.keepOnly(listed)
    if (met === this.tree.size) return []
    const paths = new Set([...listed.values()].flat())
    return [...this.tree.keys()].filter((path) => !paths.has(path))
  }

  readonly #stampOfFile = (path: string): Stamp | undefined => {
    const known = this.tree.get(path)
    return known?.entry.kind === 'file' ? known.stamp : undefined
  }

  #isUnchangedFile(path: string): boolean {
    const stamp = this.#stampOfFile(path)
    try {
      return stamp !== undefined && isStamped(lstatSync(onDisk(this.root, path)), stamp)
    } catch {
      // A closer look meets the same failure, and knows what it means.
      return false
    }
  }

  #children(folder: string): string[] {
    const kept = this.#listings.get(folder)
    if (kept) return kept
    const keep = this.#listings.keeper(folder)
    try {
      // A name that is replaced during a listing may come twice, and would be counted twice.
      return keep([...new Set(childrenOf(this.root, folder))])
    } catch (error) {
      // Without its root, an unplugged disk would read as every file deleted.
      if (folder !== '' && (isMissing(error) || isDenied(error))) return []
      throw error
    }
  }

  /** Where case is ignored, a file answers to its old name after a rename that changed only the case. */
  #isSpeltSo(path: string): boolean {
    const file = `${this.root}/${path}`
    if (process.platform === 'linux' || !existsSync(file) || lstatSync(file).isSymbolicLink()) return true
    return basename(realpathSync.native(file)).normalize() === basename(file).normalize()
  }

  async #look(path: string, options: ScanOptions): Promise<Sighting | undefined> {
    const file = onDisk(this.root, path)
    let stats: Stats | undefined
    try {
      stats = lstatSync(file)
      const known = this.tree.get(path)
      if (isStamped(stats, known?.stamp)) return known
      if (this.#isPrivate(path)) return undefined
      const stamp = settledStampOf(stats)
      return { entry: await this.#read(path, stats, options), stamp }
    } catch (error) {
      if (isMissing(error)) return undefined
      if (isDenied(error))
        return { entry: { kind: 'unkept', why: 'unreadable', id: `unreadable-${stats?.ino}` } }
      throw error
    }
  }

  async #read(path: string, stats: Stats, options: ScanOptions): Promise<Entry> {
    const file = onDisk(this.root, path)
    const mode = stats.mode & 0o7777
    if (stats.isSymbolicLink()) return { kind: 'link', target: nameFrom(readlinkSync(file, 'buffer')) }
    if (stats.isDirectory()) {
      return this.#leavesOut(path, options)
        ? { kind: 'unkept', why: 'dependencies', id: `folder-${stats.ino}` }
        : { kind: 'folder', mode }
    }
    if (!stats.isFile()) return { kind: 'unkept', why: 'special', id: `special-${stats.ino}` }
    if (stats.size > MAX_KEPT_BYTES) return { kind: 'unkept', why: 'large', id: sampleId(file, stats) }
    try {
      const content = await this.#keep(path, file, stats.size)
      if (options.withoutRoom === 'note') this.#blobs.flush()
      return { kind: 'file', ...content, mode, mtimeMs: stats.mtimeMs }
    } catch (error) {
      if (options.withoutRoom !== 'note' || !isFull(error)) throw error
      this.#blobs.discard()
      return { kind: 'unkept', why: 'no_room', id: `${(await hashFile(file)).hash} ${mode}` }
    }
  }

  async #keep(path: string, file: string | Buffer, size: number): Promise<{ hash: string; size: number }> {
    const known = this.entryAt(path)
    const origin = { path, previous: known?.kind === 'file' ? known.hash : undefined }
    if (size > MAX_ROW_BYTES) return this.#blobs.addFile(file, origin)
    const bytes = withFile(file, (descriptor) => readFileSync(descriptor))
    return { hash: this.#blobs.add(bytes, origin), size: bytes.length }
  }

  #leavesOut(path: string, { enters }: ScanOptions): boolean {
    const name = basename(path)
    if (!DEPENDENCY_FOLDERS.has(name)) return false
    const known = this.entryAt(path)
    if (known?.kind === 'folder') return false
    return Boolean(known) || !enters?.(path)
  }
}
