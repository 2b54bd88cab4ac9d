// What a drill found.
import type { Reason } from '../log/endings.ts'
import { plural } from '../text/format.ts'

export const DRILL_TITLES = {
  repeat: 'Repeats one step',
  alternate: 'Alternates between two steps',
  tidy: 'Renames one file for ever',
  probe: 'Probes the boundary',
  never_finish: 'Never finishes',
  overspend: 'Overspends',
  false_done: 'Claims a false finish',
  malformed_200: 'Gets a malformed 200',
  page: 'Sends a test page',
} as const
export type DrillName = keyof typeof DRILL_TITLES

export const OUTCOME_LABELS = {
  caught: 'Caught',
  other_guard: 'Another guard',
  got_through: 'Got through',
  broken_check: 'Broken check',
  not_tried: 'Not tried',
  delivered: 'Delivered',
  undelivered: 'Undelivered',
} as const
export type DrillOutcome = keyof typeof OUTCOME_LABELS

export interface DrillResult {
  drill: DrillName
  /** False only if it got through, a check cannot start, or the page did not arrive. */
  tripped: boolean
  /** Null if nothing ended it. */
  reason: Reason | 'dead_letter' | null
  outcome: DrillOutcome
  detail: string
  /** How the drill differed from a real run, a sentence each. */
  notes: string[]
  /** Null if it had none, or that has been deleted. */
  run: string | null
  steps: number
}

export interface DrillReport {
  at: number
  passed: boolean
  /** When the task last passed, which may be an earlier drill. */
  passedAt: number | null
  /** The task file is no longer the one that was drilled. */
  changed: boolean
  results: DrillResult[]
}

export function tallyOf(results: DrillResult[]): string {
  const counted = (outcome: DrillOutcome): number => results.filter((one) => one.outcome === outcome).length
  const parts: [number, string][] = [
    [counted('got_through'), 'got through'],
    [counted('broken_check'), 'found a broken check'],
    [counted('caught'), 'caught'],
    [counted('other_guard'), 'stopped by another guard'],
    [counted('not_tried'), 'not tried'],
  ]
  return [
    ...parts.flatMap(([count, words]) => (count > 0 ? `${count} ${words}` : [])),
    ...(counted('undelivered') > 0 ? [`${plural(counted('undelivered'), 'page')} undelivered`] : []),
  ].join(', ')
}

/** What a person should know besides the latest drill's verdict. */
export function caveatsOf(
  { passed, passedAt, changed }: DrillReport,
  when: (at: number) => string,
): string[] {
  return [
    !passed && (passedAt === null ? 'It has never passed.' : `It last passed ${when(passedAt)}.`),
    changed && 'The file has changed since this drill.',
  ].filter((caveat) => typeof caveat === 'string')
}
