import type { DrillReport } from './drills.ts'
import { formatCount, formatDuration, formatTokens, formatUsd } from '../text/format.ts'
import type { RunCard } from './summary.ts'
import type { Limits } from '../task/task.ts'

/** Scheduled starts that did not happen, since a person last cleared them. */
export interface Lapses {
  /** Counting stops at MAX_COUNTED_STARTS. */
  count: number
  /** When the latest was due. */
  at: number
}

export const MAX_COUNTED_STARTS = 100

/** What a task file says. */
export interface TaskOutline {
  folder: string
  /** `steps` is for each item if `stepsPerItem`. */
  limits: Pick<Limits, 'steps' | 'tokens' | 'usd' | 'timeMs'> & { stepsPerItem: boolean }
  /** What it may do, what asks first and what is forbidden, in sentences. */
  tools: string[]
  checks: string[]
  separately: boolean
  onlyNew: boolean
  scripted: boolean
}

export interface SavedTask {
  path: string
  name: string
  /** Null if the file cannot be run as it stands; `problem` then says why. */
  outline: TaskOutline | null
  problem: string | null
  schedule: string | null
  nextAt: number | null
  missed: Lapses | null
  refused: (Lapses & { why: string }) | null
  last: Pick<RunCard, 'run' | 'status' | 'reason' | 'detail' | 'started_at'> | null
  drill: DrillReport | null
  /** Its schedule is on hold: a guard halted its last run, and nobody has cleared that. */
  held: boolean
  notes: number
  /** Other saved files with the same name, which therefore share its notes. */
  namesakes: string[]
}

export function limitsInWords({ steps, stepsPerItem, usd, tokens, timeMs }: TaskOutline['limits']): string[] {
  return [
    formatUsd(usd),
    `${formatCount(steps)} ${steps === 1 ? 'step' : 'steps'}${stepsPerItem ? ' an item' : ''}`,
    `${formatTokens(tokens)} tokens`,
    formatDuration(timeMs),
  ]
}

/** What a person should know of a task, a sentence each. */
export function warningsOf(task: SavedTask, when: (at: number) => string): string[] {
  const lapses = ({ count, at }: Lapses, what: string): string =>
    count === 1
      ? `The start due ${when(at)} was ${what}`
      : `${count}${count >= MAX_COUNTED_STARTS ? ' or more' : ''} starts were ${what}, the latest due ${when(at)}`
  const { held, refused, missed, namesakes } = task
  return [
    held &&
      'A guard halted its last run. Its schedule starts nothing until you resume that run or clear the halt.',
    refused && `${lapses(refused, 'refused')}. ${refused.why}`,
    missed && `${lapses(missed, 'missed')}. Nightdesk was closed or the machine was asleep.`,
    namesakes.length > 0 && `It shares its name, and so its notes, with ${namesakes.join(', ')}.`,
  ].filter((warning) => typeof warning === 'string')
}
