// A lease is a row plus a lock on a file of its own.
import { randomBytes } from 'node:crypto'
import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Refusal } from '../../shared/text/errors.ts'
import type { Database } from './database.ts'
import { isLocked, takeLock } from './file-lock.ts'
import { holds } from '../workspace/files.ts'

const READING = '.reading.lock'
/** A reader holds on for one scan of the folder. */
const WAIT_FOR_READER = { tries: 1200, everyMs: 50 }

class HeldByReader extends Refusal {}

/** A reader holds a run only to record what a crash left. */
export type Purpose = 'work' | 'reading'

interface LeaseRow {
  run: string
  folder: string
  lock: string
}

export interface Lease {
  /** Lets go at once and without writing, so it works on a locked or full database. */
  release(): void
}

export class Leases {
  readonly #db: Database
  readonly #folder: string
  /** The locks held from here, which need no probe. */
  readonly #own = new Set<string>()

  constructor(db: Database, home: string) {
    this.#db = db
    this.#folder = join(home, 'leases')
  }

  /** Takes the run and its folder, or refuses naming the run that has either. */
  claim(run: string, folder: string, purpose: Purpose = 'work'): Lease {
    const lock = `${run}-${randomBytes(4).toString('hex')}${purpose === 'reading' ? READING : '.lock'}`
    const lease = this.#lock(lock)
    try {
      this.#db.transaction(() => {
        for (const other of this.#rows()) {
          if (other.run !== run && !holds(other.folder, folder) && !holds(folder, other.folder)) continue
          if (this.#isLocked(other.lock)) throw inUse(other, run, folder)
        }
        this.forget(run)
        this.#db.run('INSERT INTO leases (run, folder, lock) VALUES (?, ?, ?)', run, folder, lock)
      })
      return lease
    } catch (error) {
      lease.release()
      throw error
    }
  }

  /** The same, but waits up to a minute for a reader, such as an open console that has just seen the crash. */
  async claimAfterReaders(run: string, folder: string, purpose?: Purpose): Promise<Lease> {
    for (let tries = 1; ; tries++) {
      try {
        return this.claim(run, folder, purpose)
      } catch (error) {
        if (!(error instanceof HeldByReader) || tries === WAIT_FOR_READER.tries) throw error
      }
      await sleep(WAIT_FOR_READER.everyMs)
    }
  }

  isHeld(run: string): boolean {
    return this.#rows(run).some(({ lock }) => this.#isLocked(lock))
  }

  /** Every run with a lease on record, held or abandoned. */
  runs(): string[] {
    return this.#rows().map(({ run }) => run)
  }

  /** The runs whose lease is on record and not held. */
  abandoned(): string[] {
    return this.#db
      .all<Pick<LeaseRow, 'run' | 'lock'>>('SELECT run, lock FROM leases')
      .flatMap(({ run, lock }) => (this.#isLocked(lock) ? [] : run))
  }

  forget(run: string): void {
    for (const { lock } of this.#rows(run)) rmSync(join(this.#folder, lock), { force: true })
    this.#db.run('DELETE FROM leases WHERE run = ?', run)
  }

  #rows(run?: string): LeaseRow[] {
    const every = 'SELECT run, folder, lock FROM leases'
    return run === undefined ? this.#db.all(every) : this.#db.all(`${every} WHERE run = ?`, run)
  }

  #lock(name: string): Lease {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    const file = join(this.#folder, name)
    const letGo = takeLock(file)
    this.#own.add(name)
    return {
      release: () => {
        this.#own.delete(name)
        letGo()
        rmSync(file, { force: true })
      },
    }
  }

  #isLocked(name: string): boolean {
    return this.#own.has(name) || isLocked(join(this.#folder, name))
  }
}

function inUse(holder: LeaseRow, run: string, folder: string): Refusal {
  if (holder.lock.endsWith(READING))
    return new HeldByReader(`What run ${holder.run} left in ${holder.folder} is being recorded. Try again.`)
  if (holder.run === run)
    return new Refusal(
      `Run ${run} is still going. Wait for it, or stop it.`,
      `For that: nightdesk stop ${run}`,
    )
  const where = holder.folder === folder ? '' : `, which works in ${holder.folder}`
  return new Refusal(
    `${folder} is in use by run ${holder.run}${where}. Wait for it, or stop it.`,
    `For that: nightdesk stop ${holder.run}`,
  )
}
