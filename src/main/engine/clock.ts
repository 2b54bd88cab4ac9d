/** The longest that a timer can be set for: given to a library whose time we keep ourselves. */
export const NO_TIMEOUT = 2 ** 31 - 1

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /** Rises steadily, but not while the machine sleeps. Timers and pauses go by this. */
  awakeMs(): number
  /** Returns the function that cancels the timer. */
  after(ms: number, action: () => void): () => void
  /** Ends early, without an error, on abort. */
  pause(ms: number, signal: AbortSignal): Promise<void>
}
