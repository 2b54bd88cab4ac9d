// The morning report, for the console and for Markdown alike.
import type { Standing } from '../log/endings.ts'
import type { DescribedChange } from '../log/files.ts'
import { formatCount, formatDuration, formatUsd, plural } from '../text/format.ts'
import type { Flag } from '../log/state.ts'
import type { Tally } from './item-values.ts'
import type { AgentKind } from '../task/agent.ts'

/** The most entries in any one list about a run. */
export const MAX_LISTED = 20

export interface Listed<Entry> {
  entries: Entry[]
  total: number
}

export interface PendingDecision {
  kind: 'approval' | 'halt' | 'trial' | 'staged' | 'folder' | 'page' | 'schedule'
  /** The task's name. */
  name: string
  text: string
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

/** The model's own words are in `said` and in `unknown` only. */
export interface ReportedRun extends Tally {
  run: string
  name: string
  agent: AgentKind
  standing: Standing
  /** One sentence on how it ended, or on what it is doing. */
  ending: string
  done: string
  left: string
  said: string | null
  unknown: Listed<{ item: string; why: string }>
  set_aside: Listed<{ item: string; why: string }>
  /** Those not marked as seen, the gravest first. */
  flags: Listed<Flag>
  seen_flags: number
  folder: string
  changes: Listed<Pick<DescribedChange, 'what' | 'path' | 'from'>>
  /** In words, the changes that are not listed because git ignores them. */
  ignored: string | null
  staged: boolean
  steps: number
  worked_ms: number
  usd: number
  /** The part of `usd` that falls in the report's period. */
  usd_in_period: number
  simulated: boolean
}

/** Files that a task's earlier runs reported unknown, and that `items.only_new` still skips. */
export interface StillUnknown {
  name: string
  /** The task file. */
  path: string
  unknown: ReportedRun['unknown']
}

export interface MorningReport {
  since: string
  until: string
  /** All that still waits, however old. */
  decisions: PendingDecision[]
  /** Newest first. */
  runs: ReportedRun[]
  /** However old, apart from those that `runs` has. */
  still_unknown: StillUnknown[]
  /** Real spending in the period, by deleted runs too. */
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

export function costOf({ usd, usd_in_period, simulated, steps, worked_ms }: ReportedRun): string {
  const [all, part] = [formatUsd(usd), formatUsd(usd_in_period)]
  const money = all === part ? all : `${part} in this period, of ${all}`
  return `${money}${simulated ? ' (simulated)' : ''} · ${plural(steps, 'step')} · ${formatDuration(worked_ms)}`
}

export function totalCostOf({ usd, runs }: MorningReport): string {
  const scripted = runs.some(({ simulated }) => simulated) ? ' Scripted runs cost nothing.' : ''
  return `${formatUsd(usd)} was spent in this period.${scripted}`
}

export const changeInWords = ({ what, path, from }: ReportedRun['changes']['entries'][number]): string =>
  from ? `${what} ${from} → ${path}` : `${what} ${path}`

/** Empty if the list is whole. */
export const restOf = ({ entries, total }: Listed<unknown>): string =>
  total > entries.length ? `and ${formatCount(total - entries.length)} more` : ''
