import type { Amendment, Move } from '../task/changes.ts'
import type { CheckResult } from '../task/checks.ts'
import type { Limits } from '../task/task.ts'
import type { OutageSummary } from '../views/outage.ts'
import type { Correcting } from './corrections.ts'
import type { Ending } from './endings.ts'
import type { Cost, EventOf, Occasion } from './events.ts'
import type { ChangeRecord, FileChange } from './files.ts'
import type { Ledger, Written } from './ledger.ts'
import type { LoopState } from './loop-state.ts'
import type { Flag, StepMark } from './marks.ts'

export interface Traffic {
  requests: number
  /** When the latest was sent, in milliseconds since 1970; 0 before the first. */
  lastAt: number
}

export interface BackgroundState {
  id: string
  command: string
  /** The item whose own loop started it. */
  loop?: string
  /** Its sandbox was built before `changes[firstChange]`. */
  firstChange: number
  /** How many changes there were when it was last restarted. */
  restartedAt?: number
  /** The events that hold its output, and the end of that. */
  printed: number[]
  tail: string
  end?: { how: string; hasFailed?: true }
  /** The model knows of its end. */
  isTold?: true
}

export interface CheckRound {
  /** The step after which they ran. */
  step: number
  claimed: boolean
  occasion?: Occasion
  results: CheckResult[]
}

export interface SinceEnding {
  /** What was still staged at the ending has all been brought over. */
  isAppliedSince?: true
  /** The items that a person has corrected, by their first names. */
  correctedSince?: string[]
}

export interface RunState {
  /** With the task as it was last reloaded, and the folder where it is now. */
  start: EventOf<'run.started'>
  /** For each time that the folder has moved. */
  moves: Move[][]
  seq: number
  head: string
  at: number
  workedMs: number
  sleptMs: number
  /** How often the service has resumed it. */
  serviceResumes: number
  /** Only then is an outage waited out. */
  hasProviderAnswered: boolean
  outage: OutageSummary | null
  /** `context` is within what the window leaves beside a reply. */
  limits: Limits
  /** The model's, in tokens, as far as it is known. */
  window: number | null
  spent: Cost
  /** The part of `spent` that is reservations kept for attempts whose bill never arrived. */
  unconfirmed: Cost
  inputTokens: number
  cachedTokens: number
  steps: StepMark[]
  loops: Map<string, LoopState>
  flags: Flag[]
  /** Those of `flags` that hold only for the present ending. */
  doubts: Flag[]
  isFlaggedExploring: boolean
  /** Calls that were denied or refused. */
  blockedCalls: number
  /** Those of them that a person chose to deny. */
  deniedByPerson: number
  /** The steps that tried the boundary, and what the task would need for their calls to be allowed. */
  boundaryTries: number[]
  remedies: Map<string, Amendment[]>
  /** What would let the sandbox reach each host that it was refused, by the entry that is lacking. */
  refusedHosts: Map<string, Amendment[]>
  /** Rules that a person added while it ran. */
  grants: string[]
  /** The narrowest rule for each reading of a file that a person approved. */
  approvedReads: Set<string>
  traffic: Map<string, Traffic>
  /** Every change to the folder, in order. */
  changes: ChangeRecord[]
  /** By path with composed accents, like `originals`. */
  written: Written
  /** Those of `written` that a command gave a new time and no new content. */
  touched: Set<string>
  /** What the checks wrote before the first step, such as a coverage report. */
  byproducts: Set<string>
  /** A call has written something other than those. */
  hasChangedFiles: boolean
  /** What was at each path before the run first changed it. */
  originals: Map<string, string | undefined>
  /** The steps that renamed each file, by its latest path. */
  renames: Map<string, number[]>
  ledger: Ledger | null
  tryFirst: number | null
  /** The event that holds the whole of each trimmed result, by `outputId`. */
  trimmed: Map<string, number>
  /** Every command that was started in the background, oldest first, by `outputId`. */
  background: Map<string, BackgroundState>
  /** The paths that they changed between calls, such as a server's log. */
  backgroundFiles: Set<string>
  /** How many calls have only waited. */
  waits: number
  /** Why each thing is unknown, where the task has no items. */
  unknown: Map<string, string>
  /** What the model said that it would need, when it was blocked. */
  needs: string | null
  /** Set-up has begun and not ended. */
  isSettingUp: boolean
  /** The commands of the set-up that succeeded. */
  setUpWith: string[] | null
  /** How the command checks stood before the first step. */
  baseline: CheckResult[] | null
  /** The latest round since. */
  checks: CheckRound | null
  /** How things stood when checks last began. */
  round: { firstChange: number; hadBackground: boolean }
  /** Checks have begun and not finished. */
  isChecking: boolean
  /** Nothing that the checks look at has changed since the latest round. */
  isChecked: boolean
  /** The steps at which the model said it was done and the checks failed. */
  failedClaims: number[]
  /** Set while the run's changes are in a copy; they begin at `changes[firstChange]`. */
  staging: { folder: string; firstChange: number } | null
  /** Staged changes that met a conflict when they were applied, and the copy that they were made in. */
  unapplied: {
    folder: string
    changes: FileChange[]
    /** All that is known to have happened in the copy. */
    inCopy: FileChange[]
    inTheWay: string[]
  } | null
  /** An apply or an undo that has begun and not finished. */
  restoring: { purpose: 'apply' | 'undo'; changes: FileChange[] } | null
  correcting: Correcting | null
  /** Paths that were being written at a crash. A temporary file may lie beside each. */
  cutWrites: string[]
  /** What every apply and undo set out to do. After a crash nothing else may tell what it replaced. */
  intended: ChangeRecord[]
  /** The last undo was cut short. */
  isHalfUndone: boolean
  /** Changes to protected paths that have yet to be put back. */
  trespasses: Map<string, FileChange>
  /** By `versionKey`, the kept versions that the operator has restored. */
  restored: Set<string>
  fork: { from: string; atStep: number; folder: string } | null
  /** What the operator has told the model since the start. */
  notes: string[]
  /** The event that added each. */
  noteSeqs: number[]
  /** How many steps it had when it was last resumed or forked. */
  restartedAfter: number | null
  /** The operator has asked for more, with no item left to do. It lasts until the checks pass again. */
  isFollowingUp: boolean
  /** The operator's answers to the model's questions. `loop` is the item that asked. */
  answers: { question: string; answer: string; loop?: string }[]
  answer: string | null
  ending: (Ending & SinceEnding & { at: number }) | null
}
