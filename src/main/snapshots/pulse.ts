// A file that is touched all through a command. After a crash its time tells the command's changes from
// whatever a person did afterwards.
import { statSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

const BEAT_MS = 100
const MARGIN_MS = 250

export class Pulse {
  readonly #file: string

  constructor(home: string, run: string) {
    this.#file = join(home, 'leases', `${run}.pulse`)
  }

  /** Returns the function that stops it. A missed beat only makes recovery more careful, so none is an error. */
  start(): () => void {
    const beat = (): void => void Promise.allSettled([writeFile(this.#file, '')])
    const interval = setInterval(beat, BEAT_MS)
    beat()
    return () => clearInterval(interval)
  }

  /** The latest time at which the run's process can have been alive. */
  aliveUntil(): number {
    return (statSync(this.#file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) + MARGIN_MS
  }

  forget(): Promise<void> {
    return rm(this.#file, { force: true })
  }
}
