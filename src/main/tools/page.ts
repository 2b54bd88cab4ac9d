import { z } from 'zod'

export const PAGE_BYTES = 24_000

export const offsetInput = z
  .int()
  .min(0)
  .default(1)
  .transform((offset) => Math.max(1, offset))

/** One page of a long run of lines, of which the first is number 1. */
export class Page {
  readonly #lines: string[] = []
  readonly #offset: number
  #seen = 0
  #bytes = 0
  isFull = false

  constructor(offset: number) {
    this.#offset = offset
  }

  add(line: string): void {
    if (this.isFull || ++this.#seen < this.#offset) return
    this.#bytes += Buffer.byteLength(line) + 1
    this.isFull = this.#bytes > PAGE_BYTES && this.#lines.length > 0
    if (!this.isFull) this.#lines.push(line)
  }

  text(whenNone: string): string {
    if (this.#seen === 0) return whenNone
    if (this.#lines.length === 0) return `[Nothing at offset ${this.#offset}: the last is ${this.#seen}.]`
    const more = `[More follow. Continue with offset=${this.#offset + this.#lines.length}.]`
    return (this.isFull ? [...this.#lines, more] : this.#lines).join('\n')
  }
}
