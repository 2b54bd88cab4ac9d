// What a background command prints, on its way into the log: in whole lines, redacted, and within bounds.
import { formatCount } from '../../shared/text/format.ts'
import type { Redactor } from './ports.ts'

/** So much is kept as it comes. After that only the latest lines are, each time that they are asked for. */
const MAX_KEPT_CHARACTERS = 1_000_000
const MAX_LATEST_CHARACTERS = 20_000
/** The lines before are searched again with the new ones, for a secret that spans several. */
const CONTEXT_CHARACTERS = 8000
/** The first half of a secret is not yet known for one. */
const UNFINISHED_WORD = /\S{9,}$/

const linesOf = (text: string): string[] => text.split('\n')

export class Printout {
  readonly #redactor: Redactor
  #waiting = ''
  #context = ''
  #kept = 0
  #leftOut = 0

  constructor(redactor: Redactor) {
    this.#redactor = redactor
  }

  get isFull(): boolean {
    return this.#kept >= MAX_KEPT_CHARACTERS
  }

  add(text: string): void {
    this.#waiting += text
    const room = Math.max(MAX_LATEST_CHARACTERS, MAX_KEPT_CHARACTERS - this.#kept)
    if (this.#waiting.length > 2 * room) this.#keepLast(room)
  }

  /** The lines that are new since the last time. With `isLast`, an unfinished one too. */
  async take(isLast = false): Promise<string> {
    if (this.isFull && this.#waiting.length > MAX_LATEST_CHARACTERS) this.#keepLast(MAX_LATEST_CHARACTERS)
    const lines = this.#waiting.slice(0, isLast ? undefined : this.#waiting.lastIndexOf('\n') + 1)
    if (!lines && !isLast) return ''
    const context = this.#context
    const gap = this.#leftOut > 0 ? `[${formatCount(this.#leftOut)} characters were not kept]\n` : ''
    this.#waiting = this.#waiting.slice(lines.length)
    this.#context = (context + lines).slice(-CONTEXT_CHARACTERS)
    this.#kept += lines.length
    this.#leftOut = 0
    return gap + (await this.#redactAfter(context, lines))
  }

  /** The line that is still being printed. */
  async unfinished(): Promise<string> {
    const start = this.#waiting.lastIndexOf('\n') + 1
    const line = this.#waiting.slice(start, start + CONTEXT_CHARACTERS).replace(UNFINISHED_WORD, '…')
    return line && this.#redactAfter(this.#context, line)
  }

  /** Cuts where a line begins, or else a word, so as to leave no end of a secret. */
  #keepLast(length: number): void {
    const last = this.#waiting.slice(-length)
    const start = last.slice(0, -1).indexOf('\n') + 1 || last.search(/\s|$/)
    this.#leftOut += this.#waiting.length - last.length + start
    this.#waiting = last.slice(start)
    this.#context = ''
  }

  /** Redacting keeps the number of lines, unless it withholds the whole text. */
  async #redactAfter(context: string, text: string): Promise<string> {
    const redacted = linesOf(await this.#redactor.redact(context + text))
    const isWhole = redacted.length === linesOf(context + text).length
    return isWhole ? redacted.slice(linesOf(context).length - 1).join('\n') : `${redacted.join('\n')}\n`
  }
}
