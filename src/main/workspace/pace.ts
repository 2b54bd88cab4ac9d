import { setImmediate } from 'node:timers/promises'

const SLICE_MS = 10

/** Lets a long loop share the thread: `if (pace.isDue()) await pace.rest()`. */
export class Pace {
  readonly signal: AbortSignal
  #since = performance.now()

  constructor(signal = new AbortController().signal) {
    this.signal = signal
  }

  isDue(): boolean {
    return this.signal.aborted || performance.now() - this.#since > SLICE_MS
  }

  async rest(): Promise<void> {
    await setImmediate()
    this.signal.throwIfAborted()
    this.#since = performance.now()
  }
}

/** Stops waiting for `work`, which may go on. After a stop it is not begun. */
export function unlessStopped<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const leave = () => reject(signal.reason)
    signal.addEventListener('abort', leave)
    void work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', leave))
  })
}
