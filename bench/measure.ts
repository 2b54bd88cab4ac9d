// What a file in measures/ exports as `measure`. The file's name is the name that selects it.

export type Unit = 's' | 'ms' | 'MB' | '%' | 'USD' | 'count'

export interface Figure {
  name: string
  unit: Unit
  value: number
  /** From the same run, in the same unit. `missing` says why it could not be measured. */
  baseline?: { name: string; value: number } | { name: string; missing: string }
  /** Every bound that is given must hold. `ratio` is the most that value ÷ baseline may be. */
  target: { under?: number; atMost?: number; ratio?: number }
}

export interface Bench {
  /** A new, empty folder, removed when the measure ends. */
  scratch(): string
  /** Runs when the measure ends, however it ends, latest first. */
  defer(cleanUp: () => unknown): void
  /** Progress, on stderr. */
  say(text: string): void
  /** Where the product leaves its CPU profiles, if they were asked for. */
  profiles?: string
}

/** Throws if the work was not really done, so that a run that failed early cannot look fast. */
export type Measure = (bench: Bench) => Promise<Figure[]>

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const middle = (sorted.length - 1) / 2
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2
}
