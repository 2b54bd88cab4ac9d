import { setMaxListeners } from 'node:events'
import type { Ending } from '../../shared/log/endings.ts'

/** Ends a run from outside its loop: a person, the clock or a failure. The first ending stands. */
export class Halter {
  readonly #controller = new AbortController()
  readonly signal = this.#controller.signal
  #ending: Ending | undefined
  #next: Halter | undefined

  constructor() {
    // Every loop, request and timer of the run listens here.
    setMaxListeners(0, this.signal)
  }

  get ending(): Ending | undefined {
    return this.#ending
  }

  halt(ending: Ending): void {
    this.#ending ??= ending
    this.#controller.abort()
    this.#next?.halt(ending)
  }

  /** For work that follows an ending, which only a later halt cuts short. */
  afterwards(): Halter {
    return (this.#next = new Halter())
  }
}
