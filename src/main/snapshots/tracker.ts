// Takes a snapshot before and after every call that can change files, and records the difference.
import { lstatSync } from 'node:fs'
import pLimit from 'p-limit'
import type { Watch } from '../../shared/log/events.ts'
import {
  type FileChange,
  MAX_KEPT_BYTES,
  UNKEPT_WORDS,
  ancestorsOf,
  isLeftOutFolder,
} from '../../shared/log/files.ts'
import { formatList } from '../../shared/text/format.ts'
import type { Picture } from '../../shared/log/messages.ts'
import { type CallState, workFolderOf } from '../../shared/log/state.ts'
import type { Journal, Snapshots } from '../engine/ports.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Subject } from '../guards/subject.ts'
import { BlobWriter } from '../store/blobs.ts'
import type { Store } from '../store/store.ts'
import { removeTree } from '../workspace/tree.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import { treeOf } from './manifest.ts'
import { onDisk } from './names.ts'
import { Pulse } from './pulse.ts'
import { Restorer } from './restorer.ts'
import { Scanner } from './scanner.ts'

const MAX_NAMED = 5

export class Tracker implements Snapshots {
  readonly #store: Store
  readonly #journal: Journal
  readonly #permissions: Pick<Permissions, 'isPrivate' | 'isReadOnly'>
  readonly #blobs: BlobWriter
  readonly #pulse: Pulse
  /** Calls in flight. A change found meanwhile is theirs, not a person's. */
  readonly #running = new Set<{ step: number; watch: Watch }>()
  #loaded: Scanner | undefined
  readonly #inTurn = pLimit(1)

  constructor(store: Store, journal: Journal, permissions: Pick<Permissions, 'isPrivate' | 'isReadOnly'>) {
    const { run } = journal.state.start
    this.#store = store
    this.#journal = journal
    this.#permissions = permissions
    this.#blobs = new BlobWriter(store.blobs, run)
    this.#pulse = new Pulse(store.home, run)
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
    if (watch !== 'folder')
      return watch.some(isLarge)
        ? `This is ${UNKEPT_WORDS.large}, of which no copy is kept, so it cannot be undone.`
        : undefined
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

  async begin(watch: Watch, step: number): Promise<() => Promise<string[]>> {
    const call = { step, watch }
    await this.#inTurn(async () => {
      const changes = await this.#scanner.scan(watch)
      const others = [...this.#running]
      const culprit =
        others.find((other) => other.watch === 'folder') ?? (watch === 'folder' ? others[0] : undefined)
      if (culprit) await this.#recordRuns(changes, culprit.step)
      else if (changes.length > 0) this.#journal.record({ type: 'files.changed', by: 'person', changes })
      this.#running.add(call)
    })
    const stopPulse = watch === 'folder' ? this.#pulse.start() : undefined
    return () =>
      this.#inTurn(async () => {
        stopPulse?.()
        const rewritten: string[] = []
        const changes = await this.#scanner.scan(watch, { entersNewRepositories: true, rewritten })
        return this.#recordRuns(changes, step, rewritten).finally(() => this.#running.delete(call))
      })
  }

  /** Finds what a call that was in flight at a crash had changed. */
  async recover({ watch, step }: Pick<CallState, 'watch' | 'step'>): Promise<void> {
    if (!watch) return
    const aliveUntil = watch === 'folder' ? this.#pulse.aliveUntil() : Infinity
    const changes = await this.#scanner.scan(watch, { entersNewRepositories: true })
    const isLater = ({ path, after }: FileChange): boolean =>
      after !== null &&
      after.kind !== 'folder' &&
      lstatSync(onDisk(this.#scanner.root, path)).ctimeMs > aliveUntil
    const { run = [], person } = Object.groupBy(changes, (change) => (isLater(change) ? 'person' : 'run'))
    const call = { step, watch }
    this.#running.add(call)
    await this.#recordRuns(run, step).finally(() => this.#running.delete(call))
    if (person) this.#journal.record({ type: 'files.changed', by: 'person', changes: person })
  }

  keepPicture(data: Uint8Array, mediaType: Picture['mediaType']): Picture {
    const hash = this.#blobs.add(data)
    this.#blobs.flush()
    return { hash, mediaType, bytes: data.length }
  }

  close(): Promise<void> {
    return this.#pulse.forget()
  }

  /** Records the run's changes, then takes back any to what it may not change, and returns those paths. */
  async #recordRuns(changes: FileChange[], inStep: number, rewritten: string[] = []): Promise<string[]> {
    if (changes.length + rewritten.length === 0) return []
    this.#journal.record({
      type: 'files.changed',
      by: 'run',
      inStep,
      changes,
      ...(rewritten.length > 0 && { rewritten }),
    })
    // What a file tool names has been through the rules, and perhaps a person.
    const named = [...this.#running].flatMap(({ watch }) => (watch === 'folder' ? [] : watch))
    const approved = new Set([...named, ...named.flatMap(ancestorsOf)])
    return this.#putBack(
      changes.filter(({ path }) => !approved.has(path) && this.#permissions.isReadOnly(path)),
      inStep,
    )
  }

  async #putBack(trespasses: FileChange[], inStep: number): Promise<string[]> {
    if (trespasses.length === 0) return []
    const scanner = this.#scanner
    const planted = trespasses
      .filter(({ before, after }) => !before && isLeftOutFolder(after))
      .map(({ path }) => path)
    for (const path of planted) await removeTree(onDisk(scanner.root, path))
    const removed = await scanner.scan(planted)
    const restorer = new Restorer(scanner, this.#store.blobs)
    const { changes } = await restorer.carryOut((await restorer.plan(trespasses)).changes)
    this.#journal.record({ type: 'files.changed', by: 'run', inStep, changes: [...removed, ...changes] })
    const paths = new Set(trespasses.map(({ path }) => path))
    return [...paths].filter((path) => !ancestorsOf(path).some((folder) => paths.has(folder)))
  }
}
