import { z } from 'zod'

export const PART_BYTES = 24_000
/** Room for a heading, and for the notes on what was skipped and how to continue. */
const NOTE_BYTES = 250

/** A page that passed the room for a result would lose its middle, and its note would skip that. */
export const partBytesIn = (resultBytes: number): number => Math.min(PART_BYTES, resultBytes - NOTE_BYTES)

export const offsetInput = z
  .int()
  .min(0)
  .default(1)
  .transform((offset) => Math.max(1, offset))

/** One page of a long run of lines, of which the first is number 1. */
export class Page {
  readonly #lines: string[] = []
  readonly #offset: number
  readonly #room: number
  #seen = 0
  #bytes = 0
  isFull = false

  constructor(offset: number, resultBytes: number) {
    this.#offset = offset
    this.#room = partBytesIn(resultBytes)
  }

  /** Whether the line is on this page. */
  add(line: string): boolean {
    if (this.isFull || ++this.#seen < this.#offset) return false
    this.#bytes += Buffer.byteLength(line) + 1
    this.isFull = this.#bytes > this.#room && this.#lines.length > 0
    if (!this.isFull) this.#lines.push(line)
    return !this.isFull
  }

  text(whenNone: string): string {
    if (this.#seen === 0) return whenNone
    if (this.#lines.length === 0) return `[Nothing at offset ${this.#offset}: the last is ${this.#seen}.]`
    const more = `[More follow. Continue with offset=${this.#offset + this.#lines.length}.]`
    return (this.isFull ? [...this.#lines, more] : this.#lines).join('\n')
  }
}
