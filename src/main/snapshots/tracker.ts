// Takes a snapshot before and after every call that can change files, and records the difference.
import { programToolsOf } from '../../shared/log/program.ts'
import { existsSync, lstatSync } from 'node:fs'
import pLimit from 'p-limit'
import { GUEST_ID } from '../../shared/log/background.ts'
import type { Watch } from '../../shared/log/events.ts'
import {
  type Entry,
  type FileChange,
  MAX_KEPT_BYTES,
  UNKEPT_WORDS,
  ancestorsOf,
  latestStepOf,
} from '../../shared/log/files.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatList } from '../../shared/text/format.ts'
import type { Picture } from '../../shared/log/messages.ts'
import type { CallState } from '../../shared/log/loop-state.ts'
import { inBackground, workFolderOf } from '../../shared/log/selectors.ts'
import type { BackgroundGuard, Journal, Snapshots } from '../engine/ports.ts'
import { type Writer, attribute } from '../guards/attribution.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Subject } from '../guards/subject.ts'
import { BlobWriter } from '../store/blob-writer.ts'
import type { Store } from '../store/store.ts'
import { sweepTemporaries } from '../workspace/atomic-write.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import { losesContent } from './growth.ts'
import { type Marker, markerFor } from './ignored-changes.ts'
import { firstTree, treeOf } from './manifest.ts'
import { onDisk } from './names.ts'
import { Pulse } from './pulse.ts'
import { Restorer, sweepArrivals } from './restorer.ts'
import { Scanner, applyChanges } from './scanner.ts'
import { Sentry } from './sentry.ts'

const MAX_NAMED = 5

const lackedRoom = (entry: Entry | null): boolean => entry?.kind === 'unkept' && entry.why === 'no_room'

type Limits = Pick<Permissions, 'isPrivate' | 'isHidden' | 'isReadOnly' | 'isPutBack' | 'isAppendOnly'>

interface Watched {
  step: number
  watch: Watch
  writer: Writer
}

interface Recording {
  rewritten?: string[]
  isLater?: (change: FileChange) => boolean
  isAfterCrash?: true
}

export class Tracker implements Snapshots {
  readonly #store: Store
  readonly #journal: Journal
  readonly #permissions: Limits
  readonly #blobs: BlobWriter
  readonly #pulse: Pulse
  readonly #sentry: Sentry
  /** Calls in flight. A change found meanwhile is theirs, not a person's. */
  readonly #running = new Set<Watched>()
  /** Paths that were saved under a file tool, which then left them alone. */
  readonly #savedOver = new Set<string>()
  #loaded: Scanner | undefined
  #marker: Promise<Marker | undefined> | undefined
  readonly #inTurn = pLimit(1)

  constructor(store: Store, journal: Journal, permissions: Limits) {
    const { run } = journal.state.start
    this.#store = store
    this.#journal = journal
    this.#permissions = permissions
    this.#blobs = new BlobWriter(store.blobs, run)
    this.#pulse = new Pulse(store.home, run)
    this.#sentry = new Sentry(permissions)
  }

  /** Loaded on first use: a run that only reads never needs it. */
  get #scanner(): Scanner {
    const { state } = this.#journal
    return (this.#loaded ??= new Scanner(
      workFolderOf(state),
      this.#blobs,
      treeOf(this.#store.blobs, state),
      this.#permissions.isPrivate,
    ))
  }

  watchFor(subject: Subject): Watch | undefined {
    if (subject.kind === 'plain') return undefined
    if (subject.kind === 'command' || subject.kind === 'opaque') return 'folder'
    const paths = new Set([...(subject.writes ?? []), ...(subject.removes ?? [])])
    // A dependency folder that is moved whole is followed whole.
    const whole = [...paths].filter((path) => DEPENDENCY_FOLDERS.has(path.slice(path.lastIndexOf('/') + 1)))
    const watched = [...paths].filter(
      (path) => path !== '.' && !whole.some((folder) => path.startsWith(`${folder}/`)),
    )
    return watched.length > 0 ? watched : undefined
  }

  irreversible(subject: Subject): string | undefined {
    const watch = this.watchFor(subject)
    const isRename = subject.kind === 'files' && subject.named.length > 1
    if (!watch || isRename) return undefined
    const isLarge = (path: string): boolean =>
      (lstatSync(onDisk(this.#scanner.root, path), { throwIfNoEntry: false })?.size ?? 0) > MAX_KEPT_BYTES
    if (watch !== 'folder') {
      const why = watch.some(isLarge)
        ? 'large'
        : watch.some((path) => lackedRoom(this.#scanner.entryAt(path))) && 'no_room'
      return why
        ? `This is ${UNKEPT_WORDS[why]}, of which no copy is kept, so it cannot be undone.`
        : undefined
    }
    const leftOut = [...this.#scanner.tree].flatMap(([path, { entry }]) =>
      entry.kind === 'unkept' && !this.#permissions.isReadOnly(path) ? [path] : [],
    )
    if (leftOut.length === 0) return undefined
    const named =
      leftOut.length > MAX_NAMED
        ? [...leftOut.slice(0, MAX_NAMED), `${leftOut.length - MAX_NAMED} more`]
        : leftOut
    return `Changes to ${formatList(named)} cannot be undone, because no copy is kept. Other changes in the folder can.`
  }

  async begin(watch: Watch, step: number, writer: Writer = 'command'): Promise<() => Promise<string[]>> {
    const call = { step, watch, writer }
    await this.#inTurn(async () => {
      const others = [...this.#running]
      const culprit =
        others.find((other) => other.watch === 'folder') ?? (watch === 'folder' ? others[0] : undefined)
      if (culprit || this.#hasBackground) await this.#afterCall(watch, culprit?.step ?? step)
      else this.#recordUnwatched(await this.#scanner.scan(watch))
      if (watch === 'folder') this.#requireCopies()
      this.#running.add(call)
    })
    const stopPulse = watch === 'folder' ? this.#pulse.start() : undefined
    return () =>
      this.#inTurn(async () => {
        stopPulse?.()
        return this.#afterCall(watch, step, []).finally(() => this.#running.delete(call))
      })
  }

  get #hasBackground(): boolean {
    return inBackground(this.#journal.state).length > 0
  }

  get #isFolderWatched(): boolean {
    return [...this.#running].some(({ watch }) => watch === 'folder')
  }

  catchUp(): Promise<void> {
    return this.#inTurn(async () => {
      // A call in flight that watches the folder has a snapshot coming.
      if (!this.#hasBackground || this.#isFolderWatched) return
      const { state } = this.#journal
      // A guest's work is all done this way, so a file that it writes again counts as a call's would.
      const isGuests = inBackground(state).some(({ id }) => id === GUEST_ID)
      await this.#afterCall('folder', latestStepOf(state), isGuests ? [] : undefined)
    })
  }

  guardBackground(guard: BackgroundGuard): () => void {
    const stops = [this.#pulse.start(), this.#sentry.watch(this.#scanner.root, guard)]
    return () => stops.forEach((stop) => stop())
  }

  takeTouched(): string[] {
    return this.#sentry.takeTouched()
  }

  /** Whether a file tool's path now holds a version that the snapshot before the call did not see. */
  wasSavedOver(path: string): boolean {
    const watches = [...this.#running].map(({ watch }) => watch)
    const isWatched = watches.some((watch) => watch !== 'folder' && watch.includes(path))
    if (!isWatched || !this.#scanner.hasUnseenFile(path)) return false
    if (!this.#isFolderWatched && !this.#hasBackground) this.#savedOver.add(path)
    return true
  }

  /** Finds what a call that was in flight at a crash had changed. It touches none of the user's files. */
  async recover({ watch, step }: Pick<CallState, 'watch' | 'step'>): Promise<void> {
    if (!watch) return
    const { start } = this.#journal.state
    const mayBeUnconfined = Object.keys(start.task.mcpServers).length > 0 || programToolsOf(start).length > 0
    const call: Watched = { step, watch, writer: mayBeUnconfined ? 'anything' : 'command' }
    const aliveUntil = watch === 'folder' ? this.#pulse.aliveUntil() : Infinity
    const isLater = ({ path, after }: FileChange): boolean =>
      after !== null &&
      after.kind !== 'folder' &&
      (lstatSync(onDisk(this.#scanner.root, path), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) >
        aliveUntil
    this.#running.add(call)
    await this.#record(watch, step, { isLater, isAfterCrash: true }).finally(() => this.#running.delete(call))
  }

  /** Before a run goes on: finds items that were moved meanwhile, and puts back what it had no right to change. */
  async tidy(): Promise<void> {
    const { changes, steps, trespasses, ledger, cutWrites } = this.#journal.state
    await sweepTemporaries(this.#scanner.root, cutWrites)
    const undone = changes.filter(({ by }) => by === 'undo')
    if (undone.length > 0) await sweepArrivals(this.#scanner.root, undone)
    const folder = workFolderOf(this.#journal.state)
    if (ledger?.items.some(({ path }) => path && !existsSync(onDisk(folder, path))))
      this.#recordUnwatched(await this.#scanner.scan('folder'))
    if (trespasses.size > 0) this.#recordUnwatched(await this.#scanner.scan([...trespasses.keys()]))
    await this.#putBack(latestStepOf({ steps }))
  }

  keepPicture(data: Uint8Array, mediaType: Picture['mediaType']): Picture {
    const hash = this.#blobs.add(data)
    this.#blobs.flush()
    return { hash, mediaType, bytes: data.length }
  }

  close(): Promise<void> {
    return this.#pulse.forget()
  }

  /** Changes found while no call ran. The run must not go on to overwrite one of which there is no copy. */
  #recordUnwatched(changes: FileChange[]): void {
    const bare = changes.find(({ after }) => lackedRoom(after))
    if (bare)
      throw new Refusal(
        `there is no room in ${this.#store.home} for a copy of ${bare.path}. Free some space.`,
      )
    this.#recordPersons(changes)
  }

  /** Only a copy can tell whether a process has left a file's content alone, and bring it back. */
  #requireCopies(): void {
    if (this.#journal.state.start.task.append_only.length === 0) return
    const { isAppendOnly, isReadOnly } = this.#permissions
    for (const [path, { entry }] of this.#scanner.tree) {
      if (entry.kind === 'unkept' && entry.why === 'large' && isAppendOnly(path) && !isReadOnly(path))
        throw new Refusal(
          `${path} is ${UNKEPT_WORDS.large}, so append_only cannot hold against a command. Put it under protect, and start a new file.`,
        )
    }
  }

  #recordPersons(changes: FileChange[], isAfterCrash?: true): void {
    if (changes.length > 0)
      this.#journal.record({
        type: 'files.changed',
        by: 'person',
        changes,
        ...(isAfterCrash && { isAfterCrash }),
      })
  }

  /** Returns the protected paths that had been changed, and have been put back. */
  async #afterCall(watch: Watch, step: number, rewritten?: string[]): Promise<string[]> {
    const isLater = ({ path }: FileChange): boolean => this.#savedOver.has(path)
    const known = this.#journal.state.changes.length
    const paths = new Set(await this.#record(watch, step, { rewritten, isLater }))
    const offences = [...paths].filter((path) => !ancestorsOf(path).some((folder) => paths.has(folder)))
    this.#savedOver.clear()
    const isBackgrounds = this.#hasBackground && !this.#isFolderWatched
    // Nothing is put back under a process that is still at it.
    const isHalted = await this.#sentry.haltOnBreach(
      this.#journal.state,
      known,
      isBackgrounds ? offences : [],
    )
    if (isHalted && !this.#isFolderWatched) await this.#record('folder', step, {})
    await this.#putBack(step)
    return isBackgrounds ? [] : offences
  }

  /** Records each change as the run's or a person's, and returns the paths that the run had no right to change. */
  async #record(
    watch: Watch,
    inStep: number,
    { rewritten, isLater, isAfterCrash }: Recording,
  ): Promise<string[]> {
    const scanner = this.#scanner
    const { isReadOnly, isPutBack, isAppendOnly } = this.#permissions
    const enters = (path: string): boolean => [...ancestorsOf(path), path].some(isReadOnly)
    const found = await scanner.scan(watch, { enters, rewritten })
    const losses = new Set<string>()
    for (const change of found)
      if (isAppendOnly(change.path) && (await losesContent(scanner.root, change))) losses.add(change.path)
    const {
      run: changes,
      person,
      offences,
      trespasses,
    } = attribute(found, {
      isReadOnly,
      isPutBack,
      losses,
      isLater,
      entryAt: (path) => scanner.entryAt(path),
      calls: [...this.#running],
      state: this.#journal.state,
    })
    this.#recordPersons(person, isAfterCrash)
    if (changes.length > 0 || rewritten?.length)
      this.#journal.record({
        type: 'files.changed',
        by: 'run',
        inStep,
        changes: watch === 'folder' ? await this.#withIgnoredMarked(changes) : changes,
        ...(trespasses.length > 0 && { trespasses }),
        ...(rewritten?.length ? { rewritten } : {}),
      })
    return offences
  }

  /** What a file tool writes is never a by-product. */
  async #withIgnoredMarked(changes: FileChange[]): Promise<ReturnType<Marker>> {
    const { state } = this.#journal
    const { blobs } = this.#store
    const mark = await (this.#marker ??= markerFor(blobs, firstTree(blobs, state), state.start.task.folder))
    const named = new Set([...this.#running].flatMap(({ watch }) => (watch === 'folder' ? [] : watch)))
    return mark?.(changes, this.#scanner.tree, named) ?? changes
  }

  /** What this takes away stays in the snapshots, and is listed for the operator. */
  async #putBack(inStep: number): Promise<void> {
    const { trespasses } = this.#journal.state
    if (trespasses.size === 0) return
    const restorer = new Restorer(this.#scanner.apart(), this.#store.blobs)
    const { changes } = await restorer.carryOut((await restorer.plan([...trespasses.values()])).changes)
    if (changes.length === 0) return
    this.#journal.record({ type: 'files.changed', by: 'run', inStep, changes, isPutBack: true })
    applyChanges(this.#scanner.tree, changes)
  }
}
