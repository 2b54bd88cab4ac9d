// What the breakers count in one conversation. `guards/stop-rules.ts` decides when it is too much.
import type { CallState } from './loop-state.ts'

export interface Streaks {
  /** Every step's fingerprint so far. */
  seen: Set<string>
  /** The steps at which each fingerprint has come up since the last new one. */
  counts: Map<string, number[]>
  /** The entry in `counts` of the latest step that was counted. */
  repeats: number[]
  /** The latest steps in a row in which every call failed and no file changed. */
  failures: number[]
  emptyReplies: number
  /** Replies that said the job was done. */
  claims: number
  /** The file that has been renamed most often, and the steps that did it. */
  mostRenamed: { path: string; steps: number[] } | null
}

export function freshStreaks(seen = new Set<string>()): Streaks {
  return { seen, counts: new Map(), repeats: [], failures: [], emptyReplies: 0, claims: 0, mostRenamed: null }
}

const hasFailed = ({ outcome, foundNothing, hasChangedFiles }: CallState): boolean =>
  outcome !== 'ok' && !foundNothing && !hasChangedFiles

/** Call it once all of a step's calls are answered. Returns false for a step that only waited or polled. */
export function countStep(streaks: Streaks, step: number, calls: readonly CallState[]): boolean {
  if (calls.every(({ polls }) => polls)) return false
  // A new note or a longer wait does not make the call beside it new, nor the step before it.
  const work = calls.filter(({ use }) => !use.traits.isAside)
  const counted = work.length > 0 ? work : calls
  if (counted.every(hasFailed)) streaks.failures.push(step)
  else if (work.length > 0) streaks.failures = []

  const fingerprint = counted
    .map(({ print }) => print ?? `step ${step}`)
    .toSorted()
    .join()
  if (work.length > 0 && !streaks.seen.has(fingerprint)) streaks.counts.clear()
  streaks.seen.add(fingerprint)
  streaks.repeats = streaks.counts.get(fingerprint) ?? []
  streaks.repeats.push(step)
  streaks.counts.set(fingerprint, streaks.repeats)
  return true
}
