/** A run's working time. It stands still while the run only waits for a person. */
export class WorkTimer {
  readonly #awakeMs: () => number
  #workedMs: number
  #lastRead: number
  #workingLoops = 1

  constructor(awakeMs: () => number, workedMs = 0) {
    this.#awakeMs = awakeMs
    this.#workedMs = workedMs
    this.#lastRead = awakeMs()
  }

  read(): number {
    const now = this.#awakeMs()
    if (this.#workingLoops > 0) this.#workedMs += now - this.#lastRead
    this.#lastRead = now
    return this.#workedMs
  }

  async whileWaiting<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.#count(-1)
    try {
      return await wait()
    } finally {
      this.#count(1)
    }
  }

  #count(change: number): void {
    this.read()
    this.#workingLoops += change
  }
}
