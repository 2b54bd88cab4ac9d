// The morning report, for the console and for Markdown alike.
import type { DescribedChange } from '../log/files.ts'
import { formatCount, formatUsd, plural } from '../text/format.ts'
import type { Flag } from '../log/marks.ts'
import type { Summary } from './summary.ts'
import { usageInWords } from './usage.ts'

/** The most entries in any one list about a run. */
export const MAX_LISTED = 20

export interface Listed<Entry> {
  entries: Entry[]
  total: number
}

type Marks = Pick<Summary, 'started_at' | 'ended_at' | 'forked_from'>

export interface PendingDecision {
  kind: 'approval' | 'halt' | 'trial' | 'staged' | 'folder' | 'page' | 'schedule'
  /** The task's name. */
  name: string
  text: string
  /** Where it is about an ended run. */
  of?: Marks
  /** Where it is dealt with, in the console and on the command line. */
  route: string
  command: string
}

export const DECISION_TITLES: Record<PendingDecision['kind'], string> = {
  approval: 'Approval',
  halt: 'Halt',
  trial: 'Trial',
  staged: 'Staged changes',
  folder: 'Folder',
  page: 'Undelivered page',
  schedule: 'Schedule',
}

/** What the report takes from a run's summary as it is. */
export const REPORTED = [
  'run',
  'name',
  'agent',
  'standing',
  'started_at',
  'ended_at',
  'forked_from',
  'done',
  'values',
  'to_review',
  'folder',
  'folder_state',
  'folder_detail',
  'files',
  'staged',
  'steps',
  'inherited_steps',
  'worked_ms',
  'usd',
  'simulated',
] as const satisfies (keyof Summary)[]

/** The model's own words are in `said` and in `unknown` only. */
export interface ReportedRun extends Pick<Summary, (typeof REPORTED)[number]> {
  /** One sentence on how it ended, or on what it is doing. */
  ending: string
  left: string
  said: string | null
  unknown: Listed<{ item: string; why: string }>
  set_aside: Listed<{ item: string; why: string }>
  /** Those not marked as seen, the gravest first. */
  flags: Listed<Flag>
  seen_flags: number
  changes: Listed<Pick<DescribedChange, 'what' | 'path' | 'from'>>
  /** In words, the changes that are not listed because git ignores them. */
  ignored: string | null
  /** The part of `usd` that falls in the report's period. */
  usd_in_period: number
}

/** Files that a task's earlier runs reported unknown, and that `items.only_new` still skips. */
export interface StillUnknown {
  name: string
  /** The task file. */
  path: string
  unknown: ReportedRun['unknown']
}

/** What was spent in the period by something that is not among its runs. */
export interface OtherCost {
  kind: 'eval' | 'drills' | 'model_tests' | 'deleted'
  name: string
  /** Where it is in the console. */
  route: string | null
  usd: number
  /** When the last of it was spent. */
  at: string
}

export interface MorningReport {
  since: string
  until: string
  /** All that still waits, however old. */
  decisions: PendingDecision[]
  /** Those still going, and then the latest to end. */
  runs: ReportedRun[]
  /** However old, apart from those that `runs` has. */
  still_unknown: StillUnknown[]
  other_costs: OtherCost[]
  /** Real spending in the period: the sum of `other_costs` and of the `runs` that are not simulated. */
  usd: number
}

export const hasDoubts = (run: ReportedRun): boolean =>
  run.unknown.total + run.set_aside.total + run.flags.total + run.seen_flags > 0

export function headlineOf({ decisions, runs, still_unknown, usd }: MorningReport): string {
  const total = (list: 'flags' | 'unknown'): number => runs.reduce((sum, run) => sum + run[list].total, 0)
  const skipped = still_unknown.reduce((sum, { unknown }) => sum + unknown.total, 0)
  return [
    plural(runs.length, 'run'),
    `${plural(decisions.length, 'decision')} waiting`,
    `${plural(total('flags'), 'flag')} to read`,
    `${formatCount(total('unknown') + skipped)} unknown`,
    `${formatUsd(usd)} spent`,
  ].join(' · ')
}

export function costOf(run: ReportedRun): string {
  const part = formatUsd(run.usd_in_period)
  return usageInWords(run) + (part === formatUsd(run.usd) ? '' : ` · ${part} of it in this period`)
}

export const otherCostOf = ({ kind, usd }: OtherCost): string =>
  kind === 'drills' ? 'Nothing: they are scripted' : formatUsd(usd)

/** Tells one run of a task from another. */
export function marksOf({ started_at, ended_at, forked_from }: Marks, when: (at: string) => string): string {
  return (
    (ended_at ? `ended ${when(ended_at)}` : `started ${when(started_at)}`) + (forked_from ? ' · a fork' : '')
  )
}

export const hasChanges = ({ changes, ignored, folder_state }: ReportedRun): boolean =>
  changes.total > 0 || ignored !== null || folder_state === 'undone'

export function totalCostOf({ usd, runs }: MorningReport): string {
  const scripted = runs.some(({ simulated }) => simulated) ? ' Scripted runs cost nothing.' : ''
  return `${formatUsd(usd)} was spent in this period.${scripted}`
}

export const changeInWords = ({ what, path, from }: ReportedRun['changes']['entries'][number]): string =>
  from ? `${what} ${from} → ${path}` : `${what} ${path}`

/** Empty if the list is whole. */
export const restOf = ({ entries, total }: Listed<unknown>): string =>
  total > entries.length ? `and ${formatCount(total - entries.length)} more` : ''
