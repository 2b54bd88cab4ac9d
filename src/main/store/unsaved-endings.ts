// When the database takes no more writes, a run's ending is left in a small file for whoever reads the
// run next. A ballast file holds the disk space for that.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Ending, endingSchema } from '../../shared/log/endings.ts'

const BALLAST_BYTES = 512 * 1024

export class UnsavedEndings {
  readonly #home: string

  constructor(home: string) {
    this.#home = home
  }

  reserveSpace(): void {
    const file = join(this.#home, 'ballast')
    if (statSync(file, { throwIfNoEntry: false })?.size === BALLAST_BYTES) return
    writeFileSync(file, Buffer.alloc(BALLAST_BYTES), { mode: 0o600 })
  }

  /** False if even that failed; the run will then read as interrupted. */
  leave(run: string, ending: Ending): boolean {
    try {
      rmSync(join(this.#home, 'ballast'), { force: true })
      writeFileSync(this.#file(run), JSON.stringify(ending), { mode: 0o600 })
      return true
    } catch {
      return false
    }
  }

  read(run: string): Ending | undefined {
    try {
      return endingSchema.parse(JSON.parse(readFileSync(this.#file(run), 'utf8')))
    } catch {
      return undefined
    }
  }

  forget(run: string): void {
    rmSync(this.#file(run), { force: true })
  }

  #file(run: string): string {
    return join(this.#home, 'leases', `${run}.ending`)
  }
}
