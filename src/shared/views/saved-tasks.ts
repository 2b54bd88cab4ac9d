import type { DrillReport } from './drills.ts'
import { formatCount, formatDuration, formatTokens, formatUsd } from '../text/format.ts'
import type { RunCard } from './summary.ts'
import type { Limits } from '../task/task.ts'
import type { AgentKind } from '../task/agent.ts'

/** Scheduled starts that did not happen, since a person last cleared them. */
export interface Lapses {
  /** Counting stops at MAX_COUNTED_STARTS. */
  count: number
  /** When the latest was due. */
  at: number
}

export const MAX_COUNTED_STARTS = 100

/** What will happen at the next start, as things stand. */
export type NextStart =
  | { kind: 'runs'; at: number; why: null }
  | { kind: 'postponed'; at: number; why: string }
  /** `waits` is for a decision on the first items; `unkept` means that nothing is up to start it. */
  | { kind: 'held' | 'waits' | 'refused' | 'unkept'; at: null; why: string }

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
  agent: AgentKind
}

export interface SavedTask {
  path: string
  name: string
  /** Null if the file cannot be run as it stands; `problem` then says why. */
  outline: TaskOutline | null
  problem: string | null
  schedule: string | null
  /** When the schedule is next due, whatever will happen then. */
  nextAt: number | null
  next: NextStart | null
  missed: Lapses | null
  refused: (Lapses & { why: string }) | null
  last: Pick<RunCard, 'run' | 'status' | 'reason' | 'standing' | 'detail' | 'started_at' | 'ended_at'> | null
  drill: DrillReport | null
  /** Its schedule waits for a person: a guard halted its last run, or that tried only the first items. */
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

type When = (at: number) => string

const WILL_NOT_START = {
  held: ['On hold', 'Its schedule is on hold.'],
  waits: ['Waits for your decision', 'Its schedule waits.'],
  refused: ['Will be refused', 'Its next start will be refused.'],
  unkept: ['Will be missed', 'Its next start will be missed.'],
} as const

export function nextInWords(next: NextStart, when: When): string {
  if (next.at === null) return WILL_NOT_START[next.kind][0]
  return `${next.kind === 'runs' ? 'Next' : 'Postponed until'} ${when(next.at)}`
}

/** Each with its cause and cure, unless that is `alreadySaid`. */
export function lapsesInWords(
  { missed, refused }: Pick<SavedTask, 'missed' | 'refused'>,
  when: When,
  alreadySaid?: string | null,
): string[] {
  const lapses = ({ count, at }: Lapses, what: string): string =>
    count === 1
      ? `The start due ${when(at)} was ${what}.`
      : `${count}${count >= MAX_COUNTED_STARTS ? ' or more' : ''} starts were ${what}, the latest due ${when(at)}.`
  return [
    refused && `${lapses(refused, 'refused')}${refused.why === alreadySaid ? '' : ` ${refused.why}`}`,
    missed &&
      `${lapses(missed, 'missed')} Nightdesk was closed or the machine was asleep. Keep the machine awake, with the background service on.`,
  ].filter((words) => words !== null)
}

/** The starts that will not happen on time, and those that did not. */
export function troublesOf(task: SavedTask, when: When): string[] {
  const { next } = task
  const lapses = lapsesInWords(task, when, next?.why)
  if (!next?.why) return lapses
  const outlook =
    next.at === null ? WILL_NOT_START[next.kind][1] : `Its next start is postponed until ${when(next.at)}.`
  return [`${outlook} ${next.why}`, ...lapses]
}

/** What a person should know of a task. */
export function warningsOf(task: SavedTask, when: When): string[] {
  const { namesakes } = task
  return [
    ...troublesOf(task, when),
    namesakes.length > 0 && `It shares its name, and so its notes, with ${namesakes.join(', ')}.`,
  ].filter((warning) => typeof warning === 'string')
}

/** What the button that calls `clearTask` says, if there is anything to clear. */
export function clearingOf({ held, next, missed, refused }: SavedTask): string | null {
  if (held) return next?.kind === 'waits' ? 'Let the schedule do the rest' : 'Clear the hold'
  return missed || refused ? 'Clear the warning' : null
}
