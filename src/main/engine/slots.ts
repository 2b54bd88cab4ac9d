/** Lets only so many work at once, in the order that they asked. */
export class Slots {
  readonly #size: number
  readonly #queue: (() => void)[] = []
  #taken = 0

  constructor(size: number) {
    this.#size = size
  }

  get isIdle(): boolean {
    return this.#taken === 0
  }

  async take(): Promise<void> {
    if (this.#taken < this.#size) this.#taken += 1
    else await new Promise<void>((resolve) => this.#queue.push(resolve))
  }

  async hold<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.take()
    return work().finally(() => this.give())
  }

  give(): void {
    const next = this.#queue.shift()
    if (next) next()
    else this.#taken -= 1
  }
}
