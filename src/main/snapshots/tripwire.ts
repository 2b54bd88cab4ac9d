// A snapshot cannot see a protected file that came and went, and none is due while the run waits. So while a
// command runs in the background, the system reports each protected path that is made, replaced or removed.
import { type FSWatcher, lstatSync, readdirSync, watch } from 'node:fs'
import { join, posix } from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'
import type { PathTest } from '../guards/glob.ts'
import { isMissing } from '../workspace/files.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'

/** Vite writes such a copy of its settings, and removes it once it is loaded. */
const PASSING_COPY = /\.timestamp-\d+(-\w+)?\.[cm]js$/

interface Setting {
  root: string
  /** A mount covers it, if it was there when the sandbox was built. */
  isCovered: PathTest
  /** No mount does, so a write in place counts too. */
  isPutBack: PathTest
  onTouch(path: string): void
  /** Such as when the system has no more watches to give. */
  onFailure(error: unknown): void
}

export class Tripwire {
  readonly #setting: Setting
  readonly #watchers = new Map<string, FSWatcher>()

  constructor(setting: Setting) {
    this.#setting = setting
    this.#trying(() => this.#enter('.', false))
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close()
    this.#watchers.clear()
  }

  #enter(folder: string, isNew: boolean): void {
    if (DEPENDENCY_FOLDERS.has(posix.basename(folder))) return
    const { root, isCovered } = this.#setting
    const watcher = watch(join(root, folder), { persistent: false }, (kind, name) =>
      this.#trying(() => name && this.#notice(posix.join(folder, name), kind)),
    )
    this.#watchers.set(
      folder,
      watcher.on('error', (error) => this.#setting.onFailure(error)),
    )
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name)
      if (isNew) this.#trying(() => this.#notice(path, 'rename'))
      else if (entry.isDirectory() && !isCovered(path)) this.#trying(() => this.#enter(path, false))
    }
  }

  #notice(path: string, kind: 'rename' | 'change'): void {
    const { root, isCovered, isPutBack } = this.#setting
    if (PASSING_COPY.test(path)) return
    if (isCovered(path) ? kind === 'rename' : isPutBack(path)) return this.#setting.onTouch(path)
    if (kind !== 'rename') return
    if (this.#watchers.has(path)) this.#leave(path)
    if (lstatSync(join(root, path)).isDirectory()) this.#enter(path, true)
  }

  #leave(folder: string): void {
    for (const [path, watcher] of this.#watchers) {
      if (!`${path}/`.startsWith(`${folder}/`)) continue
      watcher.close()
      this.#watchers.delete(path)
    }
  }

  /** What has gone again, or is closed to this user, needs no watching. */
  #trying(work: () => unknown): void {
    try {
      work()
    } catch (error) {
      if (!isMissing(error) && codeOf(error) !== 'EACCES') this.#setting.onFailure(error)
    }
  }
}
