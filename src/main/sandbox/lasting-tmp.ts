// The /tmp that a run's commands share. It is on disk, so that it outlives a restart, and is measured to bound it.
import { mkdir } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { bytesIn, removeTree } from '../workspace/tree.ts'
import type { Exit, SandboxedProcess } from './types.ts'

const POLL_MS = 500

export class LastingTmp {
  readonly #folder: string
  readonly #mostBytes: number
  #users = 0
  #emptying: Promise<unknown> = Promise.resolve()

  constructor(folder: string, mostBytes: number) {
    this.#folder = folder
    this.#mostBytes = mostBytes
  }

  /** Starts a process on the folder, and ends it if the folder grows too large. */
  async lend(start: (folder: string) => Promise<SandboxedProcess>): Promise<SandboxedProcess> {
    this.#users++
    try {
      await this.#emptying
      await mkdir(this.#folder, { recursive: true })
      const child = await start(this.#folder)
      return { ...child, exited: this.#watch(child) }
    } catch (error) {
      this.#users--
      throw error
    }
  }

  async #watch(child: SandboxedProcess): Promise<Exit> {
    let [exit, isFull]: [Exit | undefined, boolean] = [undefined, false]
    while (!exit) {
      exit = await Promise.race([child.exited, sleep(POLL_MS, undefined, { ref: false })])
      isFull ||= (await bytesIn(this.#folder)) > this.#mostBytes
      if (isFull) child.kill()
    }
    // Not while a process is in it, which could swap a folder for a link to something of the user's.
    if (--this.#users === 0 && isFull) await (this.#emptying = Promise.allSettled([removeTree(this.#folder)]))
    return isFull ? { ...exit, cap: 'temporary files' } : exit
  }
}
