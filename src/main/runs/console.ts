import type { Answer, Notice } from '../../shared/api.ts'

/** Everything that the desktop shell and the server need; they only carry it to a page. */
export interface Console {
  /** Parses the method and its input, and never throws. */
  call(method: unknown, input: unknown): Promise<Answer>
  subscribe(listener: (notice: Notice) => void): () => void
  /** A halt or a new approval in any run, whichever process holds it. `route` opens it. */
  onAlert(listener: (alert: { title: string; body: string; route: string }) => void): () => void
  /** The runs held by this process, which end if it quits. */
  liveRuns(): { run: string; name: string; working: boolean }[]
  /** Ends this process's runs as stopped, waits for them and closes the store. */
  close(): Promise<void>
}

export declare function openConsole(): Console
