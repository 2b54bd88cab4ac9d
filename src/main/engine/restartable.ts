// Background work that can be stopped and begun again, while the log holds it to be running throughout.
import type { BackgroundWork, Listener } from './tool.ts'

export class Restartable {
  /** Its processes are gone for good. Resolves with why it failed, if it did. */
  readonly exited: ReturnType<BackgroundWork>
  #attempt = new AbortController()
  #gone: Promise<unknown> | undefined
  #listener: Listener | undefined
  #resume: (() => void) | undefined

  /** `signal` ends it for good. */
  constructor(work: BackgroundWork, signal: AbortSignal, onOutput: (text: string) => void) {
    signal.addEventListener('abort', () => this.resume())
    this.exited = this.#keepUp(work, signal, onOutput)
  }

  ports(): number[] {
    return this.#listener?.ports?.() ?? []
  }

  /** Resolves once its processes are gone. */
  async suspend(): Promise<void> {
    this.#attempt.abort()
    await this.#gone
  }

  resume(): void {
    this.#resume?.()
  }

  async #keepUp(work: BackgroundWork, signal: AbortSignal, onOutput: (text: string) => void) {
    for (;;) {
      const resumed = new Promise<void>((resolve) => (this.#resume = resolve))
      const attempt = (this.#attempt = new AbortController()).signal
      const fault = await (this.#gone = work(
        AbortSignal.any([signal, attempt]),
        onOutput,
        (listener) => (this.#listener = listener),
      ))
      this.#listener = undefined
      if (attempt.aborted) await resumed
      if (signal.aborted || !attempt.aborted) return fault
    }
  }
}
