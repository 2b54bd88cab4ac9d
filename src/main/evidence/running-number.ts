import type { Value } from './values.ts'

/** How far a running number may skip. */
const SLACK = 2

/** A lone digit, or the next in a count such as part-9, part-10, numbers things and measures nothing. */
export class RunningNumber {
  #highest = 0

  takes({ text, hasUnit }: Value): boolean {
    if (hasUnit || !/^\d+$/.test(text)) return false
    const number = Number(text)
    const isNext = Math.abs(number - this.#highest) <= SLACK
    if (isNext) this.#highest = Math.max(number, this.#highest)
    return isNext || number <= 9
  }
}
