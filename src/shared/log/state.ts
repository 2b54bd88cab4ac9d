import type { Correcting } from './corrections.ts'
import type { Ending } from './endings.ts'
import type { Cost, Decision, EventOf, Occasion, Outcome, Preview, Question, Watch } from './events.ts'
import { type ChangeRecord, type FileChange, netOf } from './files.ts'
import type { Amendment, Move } from '../task/changes.ts'
import type { CheckResult } from '../task/checks.ts'
import { type Ledger, type Written, openLedger } from './ledger.ts'
import type { Message, UsableStop } from './messages.ts'
import type { ShownFiles } from './shown.ts'
import type { Streaks } from './streaks.ts'
import { type Limits, limitsOf } from '../task/task.ts'
import type { OutageSummary } from '../views/outage.ts'
import type { Call } from './tool-traits.ts'

export const MAIN_LOOP = ''
/** How the names of a guest's other conversations begin. No item's path does. */
export const SIDE_LOOP = '/side-'

export interface ApprovalState {
  id: string
  preview: Preview
  like?: string
  question?: Question
  askedAt: number
  /** Of the event that asked. */
  seq: number
  /** Where `approval_wait` counts from. A resume starts it afresh, and the machine's sleep does not count. */
  waitsFrom: number
  /** An approval of the same call has lapsed. */
  isAskedAgain: boolean
  decision?: Decision
}

export interface CallState {
  step: number
  index: number
  use: Call
  approval?: ApprovalState
  started: boolean
  watch?: Watch
  outcome?: Outcome
  print?: string
  polls?: boolean
  foundNothing?: boolean
  hasChangedFiles?: boolean
  /** The item whose values it recorded. */
  recorded?: string
}

export interface LoopState {
  /** Exactly what the model is sent next. */
  messages: Message[]
  /** The calls of the latest reply. */
  calls: CallState[]
  /** Why the latest reply ended. */
  stop: UsableStop
  /** Text held back until the reply in flight has arrived and its calls are answered. */
  heldTexts: string[]
  /** An upper bound on the input tokens of the next request. */
  inputBound: number
  /** The part of any request's bound that is the system prompt and the tools. */
  fixedBound: number
  /** The reported input of the first request, which the pinned text is in. */
  firstInput?: number
  /** An upper bound on the history before the latest reply. */
  lastInput: number
  /** `inputBound` before the latest reply's results, and how many pictures those have brought. */
  boundAtReply: number
  picturesInStep: number
  opening: string
  /** What stands for the steps that were compacted away. */
  summary?: string
  /** The run's working time when it began. */
  startedMs: number
  /** The event that began its latest attempt. */
  askedSeq?: number
  /** What the attempt in flight has reserved. */
  reserved?: Cost
  /** The size in bytes of each picture in `messages`, oldest first. */
  pictureSizes: number[]
  replies: number
  streaks: Streaks
  /** The topics of the notices that it has been given. */
  topics: Set<string>
  /** `replies` when it was told to wrap up. */
  wrapUpFrom?: number
  shown: ShownFiles
  /** The history has been shortened since the latest reply. */
  isJustCompacted?: true
  /** The operator has said something that the model has not yet been sent. */
  hasUnheardNote: boolean
  /** The model has reported that it cannot go on. */
  blocked?: { why: string; step: number }
}

/** The most telling thing that a step did, in rising order. */
export const STEP_KINDS = ['said', 'read', 'changed', 'failed', 'flagged'] as const
export type StepKind = (typeof STEP_KINDS)[number]

/** The little that is kept of every step. Its text stays in the log. */
export interface StepMark {
  step: number
  loop: string
  /** The most telling of the facts below, each of which holds by itself. */
  kind: StepKind
  called?: boolean
  changed?: boolean
  failed?: boolean
  /** It has a flag that still stands. */
  flagged?: boolean
  at: number
  usd: number
  /** The run's spend once this reply was paid for. */
  totalUsd: number
  /** Input tokens, and how many of them came from the cache. */
  context: number
  cached: number
  /** The history was shortened just before it. */
  compacted?: true
  /** The event that began its request, which held what had been said before then. */
  askedSeq: number
  /** The step's last event: replaying up to it gives the run as it was after this step. */
  lastSeq: number
}

export type FlagKind =
  | 'boundary'
  | 'denied'
  | 'outcome_unknown'
  | 'host_refused'
  | 'dead_letter'
  | 'unsupported_value'
  | 'readers_disagree'
  | 'nothing_proved'
  | 'check_changed'
  | 'doubtful_item'
  | 'overwrote_unread'
  | 'repeat'
  | 'exploring'
  | 'cost_spike'

export interface Flag {
  kind: FlagKind
  step: number
  text: string
  /** The item that it is about, by its first name. */
  item?: string
  /** It records a person's own decision, so it is no news to them. */
  by?: 'person'
}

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

/** What a window keeps free for the reply. */
export const replyRoomIn = (window: number): number =>
  Math.min(32_000, Math.max(1024, Math.floor(window / 6)))

const contextIn = ({ task }: RunState['start'], window: number | null): number =>
  Math.min(task.limits.context, window === null ? Infinity : window - replyRoomIn(window))

export function setWindow(state: RunState, window: number | null): void {
  state.window = window
  state.limits = { ...state.limits, context: contextIn(state.start, window) }
}

export function initialState(start: EventOf<'run.started'>): RunState {
  const limits = limitsOf(start.task.limits, start.task.items?.separately ? start.items?.length : 0)
  return {
    start,
    moves: [],
    seq: start.seq,
    head: start.hash,
    at: start.at,
    workedMs: 0,
    sleptMs: 0,
    serviceResumes: 0,
    hasProviderAnswered: false,
    outage: null,
    limits: { ...limits, context: contextIn(start, start.window ?? null) },
    window: start.window ?? null,
    spent: { tokens: 0, usd: 0 },
    unconfirmed: { tokens: 0, usd: 0 },
    inputTokens: 0,
    cachedTokens: 0,
    steps: [],
    loops: new Map(),
    flags: [],
    doubts: [],
    isFlaggedExploring: false,
    blockedCalls: 0,
    deniedByPerson: 0,
    boundaryTries: [],
    remedies: new Map(),
    refusedHosts: new Map(),
    grants: [],
    approvedReads: new Set(),
    traffic: new Map(),
    changes: [],
    written: new Map(),
    touched: new Set(),
    byproducts: new Set(),
    hasChangedFiles: false,
    originals: new Map(),
    renames: new Map(),
    ledger: start.task.items ? openLedger(start.task.items, start.items ?? [], start.duplicates) : null,
    tryFirst: start.tryFirst ?? null,
    trimmed: new Map(),
    background: new Map(),
    backgroundFiles: new Set(),
    waits: 0,
    unknown: new Map(),
    needs: null,
    isSettingUp: false,
    setUpWith: null,
    baseline: null,
    checks: null,
    round: { firstChange: 0, hadBackground: false },
    isChecking: false,
    isChecked: false,
    failedClaims: [],
    staging: null,
    intended: [],
    isHalfUndone: false,
    trespasses: new Map(),
    restored: new Set(),
    unapplied: null,
    restoring: null,
    correcting: null,
    cutWrites: [],
    fork: null,
    notes: [],
    noteSeqs: [],
    answers: [],
    restartedAfter: null,
    isFollowingUp: false,
    answer: null,
    ending: null,
  }
}

export function loopOf(state: RunState, name: string = MAIN_LOOP): LoopState {
  const loop = state.loops.get(name)
  if (!loop) throw new Error(`The log names a loop that never started: "${name}"`)
  return loop
}

export const outputId = (step: number, call: number): string => `${step}-${call}`

export function markStep(
  state: RunState,
  step: number,
  fact: 'changed' | 'failed' | 'flagged',
  holds = true,
): void {
  const mark = state.steps[step - 1]
  if (!mark) return
  mark[fact] = holds
  mark.kind =
    (['flagged', 'failed', 'changed'] as const).find((one) => mark[one]) ?? (mark.called ? 'read' : 'said')
}

export function raiseFlag(state: RunState, kind: FlagKind, step: number, text: string, item?: string): Flag {
  const flag = { kind, step, text, ...(item !== undefined && { item }) }
  state.flags.push(flag)
  markStep(state, step, 'flagged')
  return flag
}

export function dropFlags(state: RunState, isStale: (flag: Flag) => boolean): void {
  const steps = new Set(state.flags.filter(isStale).map(({ step }) => step))
  if (steps.size === 0) return
  state.flags = state.flags.filter((flag) => !isStale(flag))
  for (const { step } of state.flags) steps.delete(step)
  for (const step of steps) markStep(state, step, 'flagged', false)
}

export const openCalls = (loop: LoopState): CallState[] => loop.calls.filter((call) => !call.outcome)

/** Those whose end is not in the log. After a crash they are gone all the same. */
export const inBackground = ({ background }: Pick<RunState, 'background'>): BackgroundState[] =>
  [...background.values()].filter(({ end }) => !end)

export const waitingCalls = (state: RunState) => (state.ending ? [] : undecidedCalls(state))

/** They outlast an ending, and wait again after a resume. */
export function undecidedCalls(state: RunState): (CallState & { approval: ApprovalState })[] {
  return [...state.loops.values()]
    .flatMap(openCalls)
    .flatMap(({ approval, ...call }) => (approval && !approval.decision ? [{ ...call, approval }] : []))
}

/** What attempts in flight have set aside. */
export function reservedOf(state: RunState): Cost & { attempts: number } {
  const total = { tokens: 0, usd: 0, attempts: 0 }
  for (const { reserved } of state.loops.values()) {
    if (!reserved) continue
    total.tokens += reserved.tokens
    total.usd += reserved.usd
    total.attempts += 1
  }
  return total
}

/** Where the run's files are now: the task's folder, or a staged copy. */
export const workFolderOf = ({ staging, start }: RunState): string => staging?.folder ?? start.task.folder

/** What `apply` would bring over to the task's folder. */
export function unappliedChanges({ staging, unapplied, changes, trespasses }: RunState): FileChange[] {
  if (!staging) return unapplied?.changes ?? []
  // A person's edits to the copy go over with the run's.
  return netOf(changes.slice(staging.firstChange)).filter(({ path }) => !trespasses.has(path))
}

/** It has ended, and an undo has changed its files since its last step and its last checks. */
export function isUndone({ ending, restoring, changes, steps, round }: RunState): boolean {
  if (!ending) return false
  const undone = changes
    .slice(round.firstChange)
    .filter(({ by, step }) => by === 'undo' && step > steps.length)
  return restoring?.purpose === 'undo' || netOf(undone).length > 0
}

/** A crash may have left changes in the folder that the log does not have yet. */
export const isUnsettled = (state: RunState): boolean =>
  state.restoring?.purpose === 'undo' ||
  state.correcting !== null ||
  state.isSettingUp ||
  state.isChecking ||
  inBackground(state).length > 0 ||
  [...state.loops.values()].flatMap(openCalls).some(({ started }) => started)
