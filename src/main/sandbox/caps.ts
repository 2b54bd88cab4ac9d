const MB = 1_000_000

export interface Caps {
  /** Resident memory of a process and all that it starts. */
  memoryBytes: number
  /** Linux counts each thread as one. */
  processes: number
  /** The size of each private folder, such as `/tmp`. */
  scratchBytes: number
  /** Paths covered one by one. bubblewrap takes 9,000 arguments, and slows down long before that. */
  covers: number
}

export const CAPS: Caps = { memoryBytes: 4000 * MB, processes: 1024, scratchBytes: 1000 * MB, covers: 400 }
export const MAX_OUTPUT_BYTES = 8 * MB
/** Little of it is kept, so this only ends a flood. */
export const MAX_BACKGROUND_OUTPUT_BYTES = 500 * MB
/** Linux takes no single argument over 128 KB. */
export const MAX_COMMAND_BYTES = 100_000
