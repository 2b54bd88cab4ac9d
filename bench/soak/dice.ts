import { createHash } from 'node:crypto'

/** The same throws for the same name. */
export class Dice {
  readonly #name: string
  #throws = 0

  constructor(name: string) {
    this.#name = name
  }

  below(bound: number): number {
    return (
      createHash('sha256')
        .update(`${this.#name} ${this.#throws++}`)
        .digest()
        .readUInt32BE() % bound
    )
  }

  chance(percent: number): boolean {
    return this.below(100) < percent
  }

  pick<Choice>(first: Choice, ...others: Choice[]): Choice {
    return others[this.below(others.length + 1)] ?? first
  }
}
