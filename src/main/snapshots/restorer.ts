// Makes planned changes on disk. Each file arrives by a rename, and nothing is removed until everything
// else is in place, so a crash leaves every path as it was or as it should be.
import { chmod, chown, lstat, mkdir, rename, rmdir, symlink, unlink, utimes } from 'node:fs/promises'
import { messageOf } from '../../shared/text/errors.ts'
import {
  type Conflict,
  type DescribedChange,
  type Entry,
  type FileChange,
  ancestorsOf,
  isFolder,
  isSame,
  withRenames,
} from '../../shared/log/files.ts'
import { type Plan, planUndo } from '../guards/undo.ts'
import { type Blobs, syncFile } from '../store/blobs.ts'
import { orMissing, systemCause } from '../workspace/files.ts'
import { removeTree } from '../workspace/tree.ts'
import { copyTree } from './copy.ts'
import { bytesOf, childrenOf, onDisk, parentOf } from './names.ts'
import type { Scanner } from './scanner.ts'

const OWNER_ALL = 0o700

/** One name will do, since entries arrive one at a time, and it lets `sweep` find what a crash left. */
const arrivalIn = (folder: string): string => `${folder && `${folder}/`}.nightdesk-restoring.tmp`
const foldersOf = (changes: readonly FileChange[]): Set<string> =>
  new Set(changes.map(({ path }) => parentOf(path)))

export class Restorer {
  readonly #scanner: Scanner
  readonly #blobs: Blobs
  readonly #fetchFrom: string | undefined
  readonly #root: string
  /** Folders whose mode has to be set at the end, once nothing more is written in them. */
  readonly #modes = new Map<string, number>()
  readonly #pendingRemovals = new Map<string, FileChange>()
  readonly #conflicts: Conflict[] = []

  /** `fetchFrom` is a folder that has what snapshots leave out, at the same paths. */
  constructor(scanner: Scanner, blobs: Blobs, fetchFrom?: string) {
    this.#scanner = scanner
    this.#blobs = blobs
    this.#fetchFrom = fetchFrom
    this.#root = scanner.root
  }

  /** Removes the half-written entry that a crash may have left beside one of these paths. */
  async sweep(changes: readonly FileChange[]): Promise<void> {
    const folders = [...foldersOf(changes)].filter(Boolean)
    await this.#scanner.scan(folders)
    for (const folder of ['', ...folders.filter((path) => isFolder(this.#scanner.entryAt(path)))])
      await Promise.allSettled([removeTree(onDisk(this.#root, arrivalIn(folder)))])
  }

  async plan(records: readonly FileChange[]): Promise<Plan> {
    await this.#scanner.scan(records.map(({ path }) => path))
    return planUndo(records, {
      entryAt: (path) => this.#scanner.entryAt(path),
      childrenOf: (path) => childrenOf(this.#root, path),
      canFetch: () => this.#fetchFrom !== undefined,
    })
  }

  /** Returns what was really done. One path that fails is a conflict, and does not stop the others. */
  async carryOut(changes: FileChange[]): Promise<Plan> {
    for (const change of changes) if (!change.after) this.#pendingRemovals.set(change.path, change)
    for (const change of withRenames(changes)) {
      const isPlaced = !change.after || (await this.#attempt(change.path, () => this.#put(change)))
      if (!isPlaced && change.from) this.#pendingRemovals.delete(change.from)
    }
    for (const change of [...this.#pendingRemovals.values()].toReversed())
      await this.#attempt(change.path, () => this.#remove(change))
    for (const [path, mode] of [...this.#modes].toSorted(([a], [b]) => (a < b ? 1 : -1))) {
      await this.#attempt(path, () => orMissing(chmod(onDisk(this.#root, path), mode)))
    }
    // The log is about to say that this is done. Not every system can sync a folder.
    for (const folder of foldersOf(changes))
      await Promise.allSettled([syncFile(onDisk(this.#root, `${folder}/.`))])

    await this.#scanner.scan(changes.map(({ path }) => path))
    const isOurs = ({ path, after }: FileChange): boolean =>
      !this.#conflicts.some((conflict) => conflict.path === path) ||
      isSame(this.#scanner.entryAt(path), after)
    const made = changes
      .filter(isOurs)
      .map(({ path, before }) => ({ path, before, after: this.#scanner.entryAt(path) }))
    return { changes: made.filter(({ before, after }) => !isSame(before, after)), conflicts: this.#conflicts }
  }

  async #attempt(path: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work()
      return true
    } catch (error) {
      this.#conflicts.push({ path, why: systemCause(error) ?? messageOf(error) })
      return false
    }
  }

  /** Looks once more just before acting, since a long undo leaves a person time to save a file. */
  async #expect(path: string, entry: Entry | null): Promise<void> {
    await this.#scanner.scan([path])
    const now = this.#scanner.entryAt(path)
    const isUnlocked = this.#modes.has(path) && isFolder(now) && isFolder(entry)
    if (!isSame(now, entry) && !isUnlocked) throw new Error('someone else has just changed it')
    if (!ancestorsOf(path).every((folder) => isFolder(this.#scanner.entryAt(folder))))
      throw new Error('its folder is not there')
    await this.#unlock(parentOf(path))
  }

  async #unlock(folder: string): Promise<void> {
    const { mode } = await lstat(onDisk(this.#root, folder))
    if ((mode & OWNER_ALL) === OWNER_ALL) return
    if (!this.#modes.has(folder)) this.#modes.set(folder, mode)
    await chmod(onDisk(this.#root, folder), mode | OWNER_ALL)
  }

  async #put({ path, from, before: previous, after }: DescribedChange): Promise<void> {
    if (!after) return
    const before = from ? null : previous
    const target = onDisk(this.#root, path)
    await this.#expect(path, before)
    const isOtherKind = before !== null && isFolder(before) !== isFolder(after)
    if (isOtherKind) await this.#clear(path, before)

    if (after.kind === 'folder') {
      if (!before || isOtherKind) await mkdir(target, after.mode | OWNER_ALL)
      this.#modes.set(path, after.mode)
    } else if (from && this.#pendingRemovals.has(from)) {
      // A true rename keeps what a copy would not: times, owner, tags and other hard links.
      await this.#expect(from, after)
      await rename(onDisk(this.#root, from), target)
      this.#pendingRemovals.delete(from)
    } else if (after.kind !== 'unkept') {
      await this.#arrive(path, isOtherKind ? null : before, (arrival) => this.#write(path, after, arrival))
    } else if (after.why !== 'special') {
      await this.#arrive(path, isOtherKind ? null : before, (arrival) => this.#fetch(path, arrival))
    }
  }

  /** Has `make` put the entry beside its place, then moves it in. */
  async #arrive(path: string, before: Entry | null, make: (arrival: string) => Promise<void>): Promise<void> {
    const arrival = arrivalIn(parentOf(path))
    try {
      await removeTree(onDisk(this.#root, arrival))
      await make(arrival)
      // Writing and syncing take long enough for a person to save the file meanwhile.
      await this.#expect(path, before)
      await rename(onDisk(this.#root, arrival), onDisk(this.#root, path))
    } finally {
      await removeTree(onDisk(this.#root, arrival))
    }
  }

  async #fetch(path: string, arrival: string): Promise<void> {
    const stats = this.#fetchFrom && (await orMissing(lstat(onDisk(this.#fetchFrom, path))))
    if (!stats) throw new Error('no copy of it is kept')
    await copyTree(`${this.#fetchFrom}/${path}`, `${this.#root}/${arrival}`)
    if (stats.isFile()) await syncFile(onDisk(this.#root, arrival))
  }

  async #write(
    path: string,
    entry: Extract<Entry, { kind: 'file' | 'link' }>,
    arrival: string,
  ): Promise<void> {
    const temporary = onDisk(this.#root, arrival)
    if (entry.kind === 'link') return symlink(bytesOf(entry.target), temporary)
    await this.#blobs.copyTo(entry.hash, temporary)
    await syncFile(temporary)
    const owner =
      (await orMissing(lstat(onDisk(this.#root, path)))) ?? (await lstat(onDisk(this.#root, parentOf(path))))
    // Only root may give a file away, and some disks have neither owners nor modes.
    await Promise.allSettled([chown(temporary, owner.uid, owner.gid)])
    await Promise.allSettled([
      chmod(temporary, entry.mode),
      utimes(temporary, new Date(), entry.mtimeMs / 1000),
    ])
  }

  /** Makes way for an entry of another kind. */
  async #clear(path: string, before: Entry): Promise<void> {
    const inside = [...this.#pendingRemovals.values()].filter((change) => change.path.startsWith(`${path}/`))
    for (const change of [{ path, before, after: null }, ...inside].toReversed()) await this.#remove(change)
  }

  async #remove({ path, before }: FileChange): Promise<void> {
    this.#pendingRemovals.delete(path)
    if (isFolder(before)) {
      // Only an empty folder can go this way, so there is nothing to look at first.
      await this.#unlock(parentOf(path))
      await rmdir(onDisk(this.#root, path))
      this.#modes.delete(path)
    } else {
      await this.#expect(path, before)
      await unlink(onDisk(this.#root, path))
    }
  }
}
