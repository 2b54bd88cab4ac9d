import { roundedUsd } from '../text/numbers.ts'
import { endingAsItStands, whatIsLeft, whatWasDone, whereItIs } from './account.ts'
import { openFlags } from '../log/corrections.ts'
import { describeCall } from '../log/tool-traits.ts'
import { type Reason, type Standing, isFinish, standingAfter } from '../log/endings.ts'
import type { Preview, Question } from '../log/events.ts'
import { type Folder, type FolderState, folderOf, partlyDone } from './folder.ts'
import { takenAway } from '../log/kept.ts'
import { type Forecast, forecastOf } from './forecast.ts'
import { type Tally, countConcerns, countValues } from './item-values.ts'
import { type OutageSummary, describeOutage } from './outage.ts'
import { clip, iso } from '../text/format.ts'
import { type Flag, STEP_KINDS, type StepKind } from '../log/marks.ts'
import { isUndone, isUnsettled, undecidedCalls, waitingCalls } from '../log/selectors.ts'
import type { RunState } from '../log/state.ts'
import { type Limits, hasChecks, isScripted } from '../task/task.ts'
import { type AgentKind, agentKindOf } from '../task/agent.ts'

/**
 * What is true of a run now. Every screen, page, export and command shows this and works nothing out for itself.
 * It is public: the last `--json` line, and what `runs` and `show` print.
 */
export interface Summary extends Tally {
  run: string
  name: string
  status: 'running' | 'waiting' | 'ended'
  reason: Reason | null
  ok: boolean | null
  /** `reason` is how it ended; this also follows what has happened to its work since. */
  standing: Standing
  /** It ended in a way that nobody chose, and that a person should hear of. */
  halted: boolean
  detail: string
  /** With those that a fork inherited. The money, tokens and time are its own. */
  steps: number
  inherited_steps: number
  forked_from: string | null
  tokens: number
  usd: number
  answer: string | null
  head: string
  items: { total: number; done: number; unknown: number; left: number } | null
  unknown: { item: string; why: string }[]
  /** Items whose own loop ended badly. Unless they are done, they count as left. */
  set_aside: { item: string; reason: Reason; why: string }[]
  flags: Flag[]
  /** What was done and what is left, a sentence each, from the record and not from the model. */
  done: string
  left: string
  /** The part of `left` that is about the job, and not about where its files are. */
  unfinished: string | null
  folder_state: FolderState
  /** One sentence on where its work is. */
  folder_detail: string
  /** The count of changes that is shown: a rename is one, and folders and what git ignores are none. */
  files: { changed: number; on_disk: number; waiting: number }
  /** What a blocked model said that it would need. */
  needs: string | null
  /** The task has `items` or `done_when`. */
  checked: boolean
  folder: string
  agent: AgentKind
  provider: string
  model: string
  /** The replies came from a script, so `usd` was never spent. */
  simulated: boolean
  /** How many files and folders differ from the start by the run's doing. */
  changed: number
  /** How many of those are by-products that git ignores. */
  changed_ignored: number
  /** Its changes are in a copy, or met conflicts, and wait for `apply`. */
  staged: boolean
  /** An apply or an undo has left the folder between two states. */
  partly: 'applied' | 'undone' | null
  /** Its checks passed, and an undo has changed the folder since. */
  undone: boolean
  /** How many files were taken from protected paths, and have not been restored. */
  taken_away: number
  /** It was a trial of an eval or a drill, on a copy. */
  trial: boolean
  started_at: string
  ended_at: string | null
  worked_ms: number
  /** How long the machine slept while it ran. */
  slept_ms: number
  /** How many times, after it was interrupted. */
  resumed_by_service: number
  /** Set while it waits for its provider to come back. */
  outage: OutageSummary | null
}

export interface Approval {
  id: string
  run: string
  runName: string
  runStartedAt: number
  folder: string
  step: number
  /** The item whose own loop asks. */
  item?: string
  tool: string
  input: unknown
  preview: Preview
  /** The rule that "allow the like" would add, where it is on offer. */
  like?: string
  /** It wants an answer, not an approval. */
  question?: Question
  askedAt: number
  /** Of the event that asked. */
  seq: number
  /** When silence denies it. No clock runs for an interrupted run. */
  deadline: number | null
  /** An approval of the same call has lapsed. */
  isAskedAgain: boolean
  /** Its run was interrupted, and takes a decision up when it is resumed. */
  isInterrupted: boolean
}

/** A run as a row on the Desk. */
export interface RunCard extends Summary {
  seq: number
  /** When the last event was recorded, so that a clock can run on from `worked_ms`. */
  at: number
  limits: Limits
  /** At most RIBBON_LENGTH marks; each shows the most telling of the steps that it stands for. */
  ribbon: StepKind[]
  /** The steps that show why it ended. */
  citedSteps: number[]
  /** Where items are worked separately and some are left. */
  forecast: Forecast | null
  /** It stopped after trying its first items, and a person decides about the rest. */
  awaitsGoAhead: boolean
  /** It crashed, and the folder has yet to be compared with its log. */
  isUnsettled: boolean
}

/** With what the operator has noted about it. */
export interface DeskCard extends RunCard {
  dismissed: boolean
  /** By `flagKey`. */
  seenFlags: string[]
}

/** Raise it with any change to what a card holds. A kept card of another format is made again from the log. */
export const CARD_FORMAT = 13

export const RIBBON_LENGTH = 80

function activityOf(state: RunState): string {
  const [waiting] = waitingCalls(state)
  if (waiting?.approval.question) return `Waiting for an answer: ${clip(waiting.approval.question.text, 160)}`
  if (waiting) return `Waiting for a decision: ${waiting.approval.preview.title}`
  if (state.outage) return describeOutage(state.outage)
  const calls = [...state.loops.values()].flatMap((loop) => loop.calls)
  const open = calls.find(({ outcome }) => !outcome)
  const last = open ?? calls.findLast(({ outcome }) => outcome === 'ok')
  return last ? clip(describeCall(last.use, open ? 'verb' : 'done'), 160) : 'Waiting for the model.'
}

function unknownOf({ ledger, unknown }: RunState): Summary['unknown'] {
  if (!ledger) return [...unknown].map(([item, why]) => ({ item, why }))
  return ledger.items.flatMap(({ name, status, why = '' }) =>
    status === 'unknown' ? [{ item: name, why }] : [],
  )
}

function standingNow(state: RunState, status: Summary['status'], { files, byHand }: Folder): Standing {
  const reason = state.ending?.reason ?? null
  if (isFinish(reason) && isUndone(state)) return files.length > 0 ? 'Partly undone' : 'Undone'
  // Its checks passed in a copy that was not brought over whole.
  if (reason === 'verified' && state.unapplied) return 'Halted'
  if (reason === 'verified' && byHand.length > 0) return 'Changed since'
  if (reason) return standingAfter(reason)
  return status === 'waiting' ? 'Waiting' : 'Running'
}

/** A stop or a denial is a person's own choice. */
function isHalted({ ending, unapplied, blockedCalls, deniedByPerson }: RunState): boolean {
  if (!ending || ending.reason === 'stopped') return false
  if (ending.reason === 'verified') return unapplied !== null
  return ending.reason !== 'answered' || blockedCalls > deniedByPerson
}

export function summaryOf(state: RunState): Summary {
  const { start, ending, ledger } = state
  const folder = folderOf(state)
  const { changes } = folder
  const unknown = unknownOf(state)
  const isFinished =
    ending?.reason === 'verified' || (ending?.reason === 'answered' && state.blockedCalls === 0)
  const liveStatus = waitingCalls(state).length > 0 ? 'waiting' : 'running'
  const status = ending ? 'ended' : liveStatus
  return {
    run: start.run,
    name: start.task.name,
    status,
    reason: ending?.reason ?? null,
    ok: ending && isFinished && !state.unapplied,
    standing: standingNow(state, status, folder),
    halted: isHalted(state),
    detail: ending ? endingAsItStands(state, ending, folder) : activityOf(state),
    steps: state.steps.length,
    inherited_steps: state.fork?.atStep ?? 0,
    forked_from: state.fork?.from ?? null,
    tokens: state.spent.tokens,
    usd: roundedUsd(state.spent.usd),
    answer: ending ? state.answer : null,
    head: state.head,
    items: ledger && { ...ledger.counts },
    values: ledger && countValues(ledger),
    to_review: ledger && countConcerns(ledger, state.flags),
    unknown,
    set_aside: (ledger?.items ?? []).flatMap(({ name, setAside }) =>
      setAside ? [{ item: name, reason: setAside.reason, why: setAside.detail }] : [],
    ),
    flags: openFlags(state),
    done: whatWasDone(state, folder),
    ...whatIsLeft(state, unknown, folder),
    folder_state: folder.state,
    folder_detail: whereItIs(state, folder),
    files: { changed: folder.files.length, on_disk: folder.onDisk, waiting: folder.waiting.length },
    needs: state.needs,
    checked: hasChecks(start.task),
    folder: start.task.folder,
    agent: agentKindOf(start.task),
    provider: start.task.provider,
    model: start.task.model,
    simulated: isScripted(start.task),
    changed: changes.length,
    changed_ignored: changes.filter(({ fold }) => fold).length,
    staged: folder.isWaiting,
    partly: partlyDone(state),
    undone: ending?.reason === 'verified' && isUndone(state),
    taken_away: takenAway(state).length,
    trial: start.trialOf !== undefined,
    started_at: iso(start.at),
    ended_at: ending && iso(ending.at),
    worked_ms: state.workedMs,
    slept_ms: state.sleptMs,
    resumed_by_service: state.serviceResumes,
    outage: state.outage,
  }
}

/** The command that would settle what an ended run has left open in its folder. */
export function folderNeeds({ staged, partly, taken_away }: Summary): 'apply' | 'undo' | 'kept' | undefined {
  if (partly === 'undone') return 'undo'
  if (staged || partly) return 'apply'
  return taken_away > 0 ? 'kept' : undefined
}

/** Folds steps into at most `length` marks. */
export function ribbonOf(steps: readonly { kind: StepKind }[], length = RIBBON_LENGTH): StepKind[] {
  const stepsPerMark = Math.ceil(steps.length / length)
  const ribbon: StepKind[] = []
  steps.forEach(({ kind }, index) => {
    const place = Math.floor(index / stepsPerMark)
    if (STEP_KINDS.indexOf(kind) >= STEP_KINDS.indexOf(ribbon[place] ?? 'said')) ribbon[place] = kind
  })
  return ribbon
}

export function cardOf(state: RunState): RunCard {
  const { seq, at, limits } = state
  const forecast = forecastOf(state)
  const hasTried = (state.ledger?.loops.ended ?? 0) >= (state.tryFirst ?? Infinity)
  return {
    ...summaryOf(state),
    seq,
    at,
    limits,
    ribbon: ribbonOf(state.steps),
    citedSteps: state.ending?.steps ?? [],
    forecast,
    awaitsGoAhead: hasTried && state.ending?.reason === 'stopped' && forecast !== null,
    isUnsettled: state.ending !== null && isUnsettled(state),
  }
}

export const approvalsOf = (state: RunState): Approval[] => (state.ending ? [] : undecidedOf(state))

export const approvalsLeftBy = (state: RunState): Approval[] =>
  state.ending?.reason === 'interrupted' ? undecidedOf(state) : []

function undecidedOf(state: RunState): Approval[] {
  const waitMs = state.ending ? null : state.limits.approvalWaitMs
  return undecidedCalls(state).map(({ approval, step, use }) => ({
    id: approval.id,
    run: state.start.run,
    runName: state.start.task.name,
    runStartedAt: state.start.at,
    folder: state.start.task.folder,
    step,
    item: state.steps[step - 1]?.loop || undefined,
    tool: use.name,
    input: use.input,
    preview: approval.preview,
    like: approval.like,
    question: approval.question,
    askedAt: approval.askedAt,
    seq: approval.seq,
    deadline: waitMs === null ? null : approval.waitsFrom + waitMs,
    isAskedAgain: approval.isAskedAgain,
    isInterrupted: state.ending !== null,
  }))
}

export function summaryOfCard(card: DeskCard): Summary {
  const {
    seq: _seq,
    at: _at,
    limits: _limits,
    ribbon: _ribbon,
    citedSteps: _cited,
    forecast: _forecast,
    awaitsGoAhead: _awaitsGoAhead,
    isUnsettled: _isUnsettled,
    dismissed: _dismissed,
    seenFlags: _seen,
    ...summary
  } = card
  return summary
}
