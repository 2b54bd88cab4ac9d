// Makes planned changes on disk. Each file arrives by a rename, and nothing is removed until everything
// else is in place, so a crash leaves every path as it was or as it should be. Only an undo on a full disk
// removes first, and only what the snapshots hold.
import { randomUUID } from 'node:crypto'
import { renameSync, unlinkSync } from 'node:fs'
import { chmod, chown, lstat, mkdir, rmdir, symlink, utimes } from 'node:fs/promises'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type Conflict,
  type DescribedChange,
  type Entry,
  type FileChange,
  ancestorsOf,
  isFolder,
  isLeftOutFolder,
  isSame,
  withRenames,
} from '../../shared/log/files.ts'
import type { PathTest } from '../guards/glob.ts'
import { NO_PAST, type Plan, planUndo } from '../guards/undo.ts'
import { type Blobs, syncFile } from '../store/blobs.ts'
import { isFull } from '../store/database.ts'
import { orMissing, causeOf } from '../workspace/files.ts'
import { removeTree } from '../workspace/tree.ts'
import { isBytecode, removeBytecodeIn } from './bytecode.ts'
import { copyTree } from './copy.ts'
import { ARRIVALS, bytesOf, childrenOf, onDisk, parentOf } from './names.ts'
import type { Scanner } from './scanner.ts'

const OWNER_ALL = 0o700
const JUST_CHANGED = 'someone else has just changed it'

const needsWriting = (entry: Entry): boolean =>
  entry.kind !== 'folder' && !(entry.kind === 'unkept' && entry.why === 'special')

const arrivalsIn = (folder: string): string => `${folder && `${folder}/`}${ARRIVALS}`
const foldersOf = (changes: readonly FileChange[]): Set<string> =>
  new Set(changes.map(({ path }) => parentOf(path)))

/** Removes the half-written entries that a crash may have left near these paths. */
export async function sweepArrivals(root: string, changes: readonly FileChange[]): Promise<void> {
  const isReal = async (folder: string) => (await orMissing(lstat(onDisk(root, folder))))?.isDirectory()
  const reached = new Set([''])
  for (const folder of new Set(changes.flatMap(({ path }) => ancestorsOf(path))))
    if (reached.has(parentOf(folder)) && (await isReal(folder).catch(() => false))) reached.add(folder)
  for (const folder of reached) await Promise.allSettled([removeTree(onDisk(root, arrivalsIn(folder)))])
}

export interface Means {
  /** A folder that has what snapshots leave out, at the same paths. */
  fetchFrom?: string
  /** Whether a dependency folder may be removed with all that is in it. */
  isInstall?: PathTest
}

export class Restorer {
  readonly #scanner: Scanner
  readonly #blobs: Blobs
  readonly #fetchFrom: string | undefined
  readonly #isInstall: PathTest
  readonly #root: string
  /** Folders whose mode has to be set at the end, once nothing more is written in them. */
  readonly #modes = new Map<string, number>()
  readonly #pendingRemovals = new Map<string, FileChange>()
  readonly #conflicts: Conflict[] = []
  /** Where the entry for a path has been written, ready to be moved in. */
  readonly #arrived = new Map<string, string>()
  /** Paths that were cleared to make way for their own new entry. */
  readonly #emptied = new Set<string>()
  readonly #arrivalFolders = new Set<string>()

  constructor(scanner: Scanner, blobs: Blobs, { fetchFrom, isInstall = () => false }: Means = {}) {
    this.#scanner = scanner
    this.#blobs = blobs
    this.#fetchFrom = fetchFrom
    this.#isInstall = isInstall
    this.#root = scanner.root
  }

  async plan(records: readonly FileChange[], past = NO_PAST): Promise<Plan> {
    await this.#scanner.scan(records.map(({ path }) => path))
    return planUndo(
      records,
      {
        entryAt: (path) => this.#scanner.entryAt(path),
        childrenOf: (path) => childrenOf(this.#root, path).filter((child) => !isBytecode(this.#root, child)),
        canFetch: () => this.#fetchFrom !== undefined,
        isInstall: this.#isInstall,
      },
      past,
    )
  }

  /** Writes every new entry beside its place. If one cannot be written, it throws with the folder as it was. */
  async prepare(changes: FileChange[]): Promise<void> {
    for (const { path, from, after } of withRenames(changes)) {
      if (from || !after || !needsWriting(after)) continue
      try {
        await this.#prepare(path, after)
      } catch (error) {
        await this.#tidy()
        throw new Refusal(`${path} could not be written, because ${causeOf(error)}. Nothing was changed.`)
      }
    }
  }

  /**
   * Returns what was really done. One path that fails is a conflict, and does not stop the others, but after
   * `prepare` it stops the removals.
   */
  async carryOut(changes: FileChange[]): Promise<Plan> {
    const isPrepared = this.#arrived.size > 0
    for (const change of changes) if (!change.after) this.#pendingRemovals.set(change.path, change)
    const described = withRenames(changes)
    const sources = new Set(described.flatMap(({ from }) => (from ? [from, ...ancestorsOf(from)] : [])))
    const place = (change: DescribedChange): Promise<void> =>
      this.#put(change).catch((error: unknown) => {
        if (isPrepared || !isFull(error)) throw error
        return this.#putWithoutRoom(change, sources)
      })
    for (const change of described) {
      const isPlaced = !change.after || (await this.#attempt(change.path, () => place(change)))
      if (!isPlaced && change.from) this.#pendingRemovals.delete(change.from)
    }
    await this.#clearArrivals()
    const [failed] = isPrepared ? this.#conflicts : []
    for (const change of [...this.#pendingRemovals.values()].toReversed()) {
      if (failed) this.#conflicts.push({ path: change.path, why: `${failed.path} had to be written first` })
      else await this.#attempt(change.path, () => this.#remove(change))
    }
    await this.#tidy()
    // The log is about to say that this is done. Not every system can sync a folder.
    for (const folder of foldersOf(changes))
      await Promise.allSettled([syncFile(onDisk(this.#root, `${folder}/.`))])

    await this.#scanner.scan(changes.map(({ path }) => path))
    // What a person has saved there since is theirs, and must not be recorded as this change.
    const failedAt = new Set(this.#conflicts.map(({ path }) => path))
    const made = changes.flatMap(({ path, before, after }) => {
      const now = this.#scanner.entryAt(path)
      if (this.#emptied.has(path) && failedAt.has(path)) return [{ path, before, after: null }]
      if (failedAt.has(path) && !isSame(now, after)) return []
      // Some disks have no modes.
      const isAsMade =
        now?.kind === after?.kind &&
        (now?.kind !== 'file' || after?.kind !== 'file' || now.hash === after.hash)
      return [{ path, before, after: isAsMade ? now : after }]
    })
    return { changes: made.filter(({ before, after }) => !isSame(before, after)), conflicts: this.#conflicts }
  }

  async #clearArrivals(): Promise<void> {
    for (const folder of this.#arrivalFolders)
      await Promise.allSettled([removeTree(onDisk(this.#root, folder))])
    this.#arrivalFolders.clear()
  }

  async #tidy(): Promise<void> {
    await this.#clearArrivals()
    for (const [path, mode] of [...this.#modes].toSorted(([a], [b]) => (a < b ? 1 : -1)))
      await this.#attempt(path, () => orMissing(chmod(onDisk(this.#root, path), mode)))
  }

  /** Makes room with what is due to go anyway, and at last with the very file that is being replaced. */
  async #putWithoutRoom(change: DescribedChange, keeping: Set<string>): Promise<void> {
    for (const removal of [...this.#pendingRemovals.values()].toReversed())
      if (!keeping.has(removal.path) && !isFolder(removal.before))
        await this.#attempt(removal.path, () => this.#remove(removal))
    const { path, before, after, from } = change
    try {
      await this.#put(this.#emptied.has(path) ? { ...change, before: null } : change)
    } catch (error) {
      const freesEnough = before?.kind === 'file' && after?.kind === 'file' && before.size >= after.size
      if (!isFull(error) || from || !freesEnough) throw error
      await this.#clear(path, before)
      await this.#put({ ...change, before: null })
    }
  }

  async #attempt(path: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work()
      return true
    } catch (error) {
      this.#conflicts.push({ path, why: causeOf(error) })
      return false
    }
  }

  /** Looks once more just before acting, since a long undo leaves a person time to save a file. */
  async #expect(path: string, entry: Entry | null): Promise<void> {
    await this.#scanner.scan([path])
    const now = this.#scanner.entryAt(path)
    const isUnlocked = this.#modes.has(path) && isFolder(now) && isFolder(entry)
    if (!isSame(now, entry) && !isUnlocked) throw new Error(JUST_CHANGED)
    if (!ancestorsOf(path).every((folder) => isFolder(this.#scanner.entryAt(folder))))
      throw new Error('its folder is not there')
    await this.#unlock(parentOf(path))
  }

  /** The last look and the act are synchronous, so that no wait for the thread pool comes between them. */
  #unlessSavedOver(path: string, act: () => void): void {
    if (this.#scanner.hasUnseenFile(path)) throw new Error(JUST_CHANGED)
    act()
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
      this.#unlessSavedOver(path, () => renameSync(onDisk(this.#root, from), target))
      this.#pendingRemovals.delete(from)
    } else if (needsWriting(after)) {
      const arrival = this.#arrived.get(path) ?? (await this.#prepare(path, after))
      this.#arrived.delete(path)
      // Writing and syncing take long enough for a person to save the file meanwhile.
      await this.#expect(path, isOtherKind ? null : before)
      this.#unlessSavedOver(path, () => renameSync(onDisk(this.#root, arrival), target))
    }
  }

  /** In the nearest folder that exists, which is on the same disk as the entry's place. */
  async #prepare(path: string, entry: Entry): Promise<string> {
    const near = ancestorsOf(path).findLast((folder) => isFolder(this.#scanner.entryAt(folder))) ?? ''
    const folder = arrivalsIn(near)
    const arrival = `${folder}/${randomUUID()}`
    await this.#unlock(near)
    this.#arrivalFolders.add(folder)
    try {
      await mkdir(onDisk(this.#root, folder), { recursive: true })
      if (entry.kind === 'file' || entry.kind === 'link') await this.#write(path, entry, arrival)
      else await this.#fetch(path, arrival)
    } catch (error) {
      await Promise.allSettled([removeTree(onDisk(this.#root, arrival))])
      throw error
    }
    this.#arrived.set(path, arrival)
    return arrival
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
      (await orMissing(lstat(onDisk(this.#root, path)))) ??
      (await lstat(onDisk(this.#root, parentOf(parentOf(arrival)))))
    // Only root may give a file away, and some disks have neither owners nor modes.
    await Promise.allSettled([chown(temporary, owner.uid, owner.gid)])
    await Promise.allSettled([
      chmod(temporary, entry.mode),
      utimes(temporary, new Date(), entry.mtimeMs / 1000),
    ])
  }

  async #clear(path: string, before: Entry): Promise<void> {
    const inside = [...this.#pendingRemovals.values()].filter((change) => change.path.startsWith(`${path}/`))
    for (const change of [{ path, before, after: null }, ...inside].toReversed()) await this.#remove(change)
    this.#emptied.add(path)
  }

  async #remove({ path, before }: FileChange): Promise<void> {
    this.#pendingRemovals.delete(path)
    if (isLeftOutFolder(before) && this.#isInstall(path)) {
      // It leaves its place in one move, so that a crash cannot leave half an install.
      const folder = arrivalsIn(parentOf(path))
      await this.#unlock(parentOf(path))
      await mkdir(onDisk(this.#root, folder), { recursive: true })
      const aside = onDisk(this.#root, `${folder}/${randomUUID()}`)
      renameSync(onDisk(this.#root, path), aside)
      await removeTree(aside)
      // Other entries may be waiting there, and then it is cleared with them.
      await Promise.allSettled([rmdir(onDisk(this.#root, folder))])
    } else if (isFolder(before)) {
      // Only an empty folder can go this way, so there is nothing to look at first.
      await this.#unlock(parentOf(path))
      removeBytecodeIn(this.#root, path)
      await rmdir(onDisk(this.#root, path))
      this.#modes.delete(path)
    } else {
      await this.#expect(path, before)
      this.#unlessSavedOver(path, () => unlinkSync(onDisk(this.#root, path)))
    }
  }
}
