// The buttons that pages have carried to a phone. Only a token's hash is kept, so the store cannot give one away.
import { hash, randomBytes } from 'node:crypto'
import type { Decision } from '../../shared/log/events.ts'
import { type Database, fromJson } from './database.ts'

export interface Button {
  run: string
  request: string
  decision: Decision
  /** Where it posts to, with its variables not filled in. */
  replies: string
  at: number
}

/** The redactor knows this shape. */
export const newToken = (): string => `ndreply_${randomBytes(16).toString('hex')}`

export class Buttons {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  add(token: string, { run, request, decision, replies, at }: Button): void {
    this.#db.run(
      'INSERT INTO buttons (hash, run, request, decision, replies, at) VALUES (?, ?, ?, ?, ?, ?)',
      hash('sha256', token),
      run,
      request,
      JSON.stringify(decision),
      replies,
      at,
    )
  }

  find(token: string): Button | undefined {
    const [row] = this.#db.all<Omit<Button, 'decision'> & { decision: string }>(
      'SELECT run, request, decision, replies, at FROM buttons WHERE hash = ?',
      hash('sha256', token),
    )
    return row && { ...row, decision: fromJson<Decision>(row.decision) }
  }

  /** Where each run's buttons post to, and when the latest was made. */
  topics(): Pick<Button, 'run' | 'replies' | 'at'>[] {
    return this.#db.all('SELECT run, replies, max(at) AS at FROM buttons GROUP BY run, replies')
  }

  /** Voids a request's buttons. False if it had none. */
  withdraw(request: string): boolean {
    return this.#db.run('DELETE FROM buttons WHERE request = ?', request) > 0
  }
}
