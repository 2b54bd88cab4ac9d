import { randomUUID } from 'node:crypto'
import type { RunEvent } from '../../shared/log/events.ts'
import { MAIN_LOOP } from '../../shared/log/loop-state.ts'
import { DAY } from '../../shared/text/units.ts'
import type { Database } from './database.ts'

const CHARGE = 'charge-'

/** Whether the money under this name was spent outside any run. */
export const isCharge = (run: string): boolean => run.startsWith(CHARGE)

export interface Spent {
  run: string
  usd: number
  /** When the last of it was. */
  at: number
}

/** Real spending across all runs, written in the same transaction as the events that it follows. */
export class SpendLedger {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  follow(run: string, event: RunEvent): void {
    const loop = ('loop' in event && event.loop) || MAIN_LOOP
    if (event.type === 'attempt.started') {
      const sql = 'INSERT INTO spend (run, loop, at, usd, settled) VALUES (?, ?, ?, ?, 0)'
      this.#db.run(sql, run, loop, event.at, event.reserved.usd)
    } else if ('cost' in event) {
      const sql = 'UPDATE spend SET usd = ?, at = ?, settled = 1 WHERE run = ? AND loop = ? AND NOT settled'
      this.#db.run(sql, event.cost.usd, event.at, run, loop)
    } else if (event.type === 'run.ended') {
      this.#db.run('UPDATE spend SET settled = 1 WHERE run = ? AND NOT settled', run)
    }
  }

  /** Money spent outside any run. Returns what settles it, since until then it counts at `mostUsd`. */
  charge(mostUsd: number, at: number): (usd: number) => void {
    const id = CHARGE + randomUUID()
    this.#db.run(`INSERT INTO spend (run, loop, at, usd, settled) VALUES (?, '', ?, ?, 1)`, id, at, mostUsd)
    return (usd) => this.#db.run('UPDATE spend SET usd = ? WHERE run = ? AND at = ?', usd, id, at)
  }

  /** The first time from `at` on when the day before it holds at most `usd`, if nothing more is spent. */
  fallsTo(usd: number, at: number): number {
    const [last] = this.#db.all<{ at: number }>(
      `SELECT at FROM (SELECT at, sum(usd) OVER (ORDER BY at DESC) AS later FROM spend WHERE settled AND at > ?)
       WHERE later > ? ORDER BY at DESC LIMIT 1`,
      at - DAY,
      usd,
    )
    return last ? last.at + DAY : at
  }

  byRunSince(at: number): Map<string, Spent> {
    const sql =
      'SELECT run, total(usd) AS usd, max(at) AS at FROM spend WHERE settled AND at > ? GROUP BY run'
    return new Map(this.#db.all<Spent>(sql, at).map((spent) => [spent.run, spent]))
  }

  /** What counts against the daily ceiling. */
  dayBefore(now: number): { spent: number; reserved: number } {
    return this.since(now - DAY)
  }

  /** For showing. What attempts in flight have set aside is not taken off. */
  leftOf(ceiling: number, now: number): number {
    return Math.max(0, ceiling - this.dayBefore(now).spent)
  }

  since(at: number): { spent: number; reserved: number } {
    const [totals] = this.#db.all<{ spent: number; reserved: number }>(
      'SELECT total(usd * settled) AS spent, total(usd * NOT settled) AS reserved FROM spend WHERE at > ?',
      at,
    )
    return totals ?? { spent: 0, reserved: 0 }
  }
}
