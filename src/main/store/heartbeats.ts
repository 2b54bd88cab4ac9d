import { hash } from 'node:crypto'
import type { Database } from './database.ts'

/** When each heartbeat address was last called, by any process. An address is a secret, so its hash stands for it. */
export class Heartbeats {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /** How long until the next beat is due. At 0 it is the caller's to send, and nobody else's. */
  claim(address: string, now: number, everyMs: number): number {
    const key = hash('sha256', address)
    return this.#db.transaction(() => {
      const [last] = this.#db.all<{ at: number }>('SELECT at FROM heartbeats WHERE address = ?', key)
      const leftMs = last ? last.at + everyMs - now : 0
      // A beat far in the future means that the clock was set back.
      if (leftMs > 0 && leftMs < 2 * everyMs) return leftMs
      this.#db.run('REPLACE INTO heartbeats (address, at) VALUES (?, ?)', key, now)
      return 0
    })
  }
}
