// A short log of what Nightdesk itself did and what went wrong in it, to attach to a bug report.
import { appendFileSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { PERSONAL_DATA } from '../../shared/task/task.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { showInvisible } from '../../shared/text/format.ts'

/** Past this, the file takes the place of the one before it. */
export const MAX_DIAGNOSTIC_BYTES = 1_000_000
const MAX_ENTRY_CHARACTERS = 8000
const SECRET_VARIABLE = /key|token|secret|passw|credential|webhook/i

export class Diagnostics {
  readonly file: string
  /** Tells whoever is watching of a failure that ends nothing. */
  warn = (text: string): void => console.error(text)
  readonly #inTurn = pLimit(1)

  constructor(home: string) {
    this.file = join(home, 'diagnostics.log')
  }

  /** Never throws: a log that cannot be written must not stop what it would have described. */
  write(text: string): void {
    const stamp = `${new Date().toISOString()} [${process.pid}]`
    void Promise.allSettled([this.#inTurn(() => this.#append(stamp, text))])
  }

  /** Returns what tells of a failure in work that is tried again and again: once, until a different one comes. */
  reporter(cannot: string): (error: unknown) => void {
    let last = ''
    return (error) => {
      if (messageOf(error) === last) return
      last = messageOf(error)
      this.warn(`${cannot}: ${last}`)
      this.write(`${cannot}: ${traceOf(error)}`)
    }
  }

  /** Waits for what has been written so far. */
  flush(): Promise<void> {
    return this.#inTurn(() => undefined)
  }

  async #append(stamp: string, text: string): Promise<void> {
    const { createRedactor } = await import('../redaction/redactor.ts')
    const secrets = Object.entries(process.env).flatMap(([name, value]) =>
      value && SECRET_VARIABLE.test(name) ? [value] : [],
    )
    const clean = await createRedactor({ secrets, personal: PERSONAL_DATA }).redact(text)
    const entry = showInvisible(clean.slice(0, MAX_ENTRY_CHARACTERS)).replaceAll('\n', '\n  ')
    if ((statSync(this.file, { throwIfNoEntry: false })?.size ?? 0) >= MAX_DIAGNOSTIC_BYTES)
      renameSync(this.file, `${this.file}.1`)
    appendFileSync(this.file, `${stamp} ${entry}\n`, { mode: 0o600 })
  }
}

export const traceOf = (error: unknown): string => (error instanceof Error && error.stack) || messageOf(error)
