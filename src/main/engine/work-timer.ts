/** A run's working time. It stands still while the run only waits for a person or a provider. */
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

  /** For a part of a wait that turns out to have been work. */
  countIfWaiting(ms: number): void {
    if (this.#workingLoops <= 0) this.#workedMs += ms
  }

  whileWaiting<Result>(wait: () => Promise<Result>): Promise<Result> {
    return this.#counting(-1, wait)
  }

  /** For each of several loops. Time counts once while any of them works. */
  whileWorking<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#counting(1, work)
  }

  async #counting<Result>(change: number, during: () => Promise<Result>): Promise<Result> {
    this.#count(change)
    try {
      return await during()
    } finally {
      this.#count(-change)
    }
  }

  #count(change: number): void {
    this.read()
    this.#workingLoops += change
  }
}
