// Everything that the loop is handed. It does no I/O of its own.
import type { Draft } from '../../shared/api/review.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { Decision, Doubt, EventBody, Watch } from '../../shared/log/events.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import type { Item } from '../../shared/log/ledger.ts'
import type { Picture } from '../../shared/log/messages.ts'
import { type CallState, MAIN_LOOP } from '../../shared/log/loop-state.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Writer } from '../guards/attribution.ts'
import type { Pot } from '../guards/budget.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Subject } from '../guards/subject.ts'
import type { obtainReply } from './attempt.ts'
import type { Background } from './background.ts'
import type { Clock } from './clock.ts'
import type { Halter } from './halter.ts'
import type { Model } from './model.ts'
import type { Outage } from './outage.ts'
import type { Tool } from './tool.ts'
import type { WorkTimer } from './work-timer.ts'

export interface Journal {
  readonly state: RunState
  /** Stores the event, then applies it to `state`. Throws if it could not be stored. */
  record(event: EventBody): void
  /** Records what `decide` returns, if anything, with no other process writing in between. */
  recordExclusively(decide: () => EventBody | undefined): void
}

export interface Operator {
  /** Records any notes that have been sent to the run. */
  collectNotes(): Promise<void>
  newApprovalId(): string
  /** Resolves with nothing on abort. */
  awaitDecision(id: string, signal: AbortSignal): Promise<Decision | undefined>
  /** Denies it, unless a person has just decided. */
  expire(id: string, why: string): void
  /** Shows text that is still arriving, until the loop's next event replaces it. */
  showDraft(draft: Draft): void
}

export interface Redactor {
  /** Replaces each secret with a marker such as `[REDACTED:github-token]`. */
  redact(text: string): Promise<string>
}

export interface Hooks {
  /** Why the call is blocked, for the model; nothing if every hook lets it pass. */
  beforeTool(
    event: { run: string; tool: string; input: unknown },
    signal: AbortSignal,
  ): Promise<string | undefined>
}

/** Why background commands have to stop. */
export interface Breach {
  how: string
  isTrespass?: true
}

export interface BackgroundGuard {
  /** Resolves once their processes are gone. */
  halt(breach: Breach): Promise<void>
  /** A protected path has been touched, so a snapshot is due. */
  onTouch(): void
}

export interface Snapshots {
  /** What a call could change; nothing if it only reads. */
  watchFor(subject: Subject): Watch | undefined
  /** Why the call could not be wholly undone, if it could not. */
  irreversible(subject: Subject): string | undefined
  /**
   * Takes the snapshot before a call, and returns the function that takes the one after. That one records
   * the changes, and returns the protected paths that it had to put back.
   */
  begin(watch: Watch, step: number, writer?: Writer): Promise<() => Promise<string[]>>
  /** Records what background commands have changed since the last snapshot. */
  catchUp(): Promise<void>
  /** For as long as any of them runs. Returns the function that ends it. */
  guardBackground(guard: BackgroundGuard): () => void
  /** The protected paths that were touched meanwhile, if only for a moment, since this was last asked. */
  takeTouched(): string[]
  keepPicture(data: Uint8Array, mediaType: Picture['mediaType']): Picture
}

/** What changed amid background commands since checks last began. The `ordinary` is the like of a server's log. */
export interface Afterwards {
  ordinary: string[]
  doubtful: string[]
}

export interface Checks {
  runCommands(state: RunState, signal: AbortSignal): Promise<CheckResult[]>
  /** The checks that only look, the ledger's among them. */
  inspect(state: RunState): Promise<CheckResult[]>
  /** What does not hold for one item; nothing once it is done or unknown. */
  inspectItem(state: RunState, item: Item): Promise<CheckResult | undefined>
  changedSince(state: RunState): Promise<Afterwards>
  /** Why the checks may say less than they seem to, as the run ends. */
  doubts(state: RunState, ending: Ending): Promise<Doubt[]>
}

export interface Evidence {
  /**
   * The numbers and dates that a call has just written, and that are in nothing the model read or was told.
   * Those taken from an item or a picture are not among them: they are checked beside the loop.
   */
  unsupportedIn(loop: string | undefined, call: number): string[]
}

export interface Ceilings {
  /** The caps that the run shares with others, as they stand now. */
  read(): Pot[]
  /** Settles what dead processes still hold. */
  freeAbandoned(): void
}

export interface Ports {
  journal: Journal
  model: Model
  /** Absent unless the task asks for one. */
  secondReader?: Model
  /** Drives the run on somebody else's loop, if the task asks for one. */
  driveGuest?: (ports: Ports) => Promise<Ending>
  /** Takes a step in place of `obtainReply`, for a guest that writes the requests and can be held between steps. */
  obtainStep?: typeof obtainReply
  tools: ReadonlyMap<string, Tool>
  permissions: Permissions
  hooks: Hooks
  checks: Checks
  ceilings: Ceilings
  evidence: Evidence
  redactor: Redactor
  snapshots: Snapshots
  background: Background
  operator: Operator
  clock: Clock
  timer: WorkTimer
  halter: Halter
}

/** One conversation with the model. `name` is absent for a run's only loop, as in its events. */
export interface Loop extends Ports {
  name?: string
  /** The run's loops share one. */
  outage: Outage
  /** A wait for a person, which uses neither working time nor a place among parallel items. */
  whileWaiting<Value>(wait: () => Promise<Value>): Promise<Value>
  /** The run's loops take turns at the folder. */
  folderTurn: <Value>(work: () => Promise<Value>) => Promise<Value>
}

/** How events name a call. */
export const placeOf = ({ name }: Loop, { step, index }: CallState) => ({ loop: name, step, call: index })

const LIVE_OUTPUT_CHARACTERS = 40_000

export const blankDraft = ({ name = MAIN_LOOP }: Pick<Loop, 'name'>): Draft => ({
  loop: name,
  thinking: '',
  text: '',
  output: '',
})

/** Takes a command's output piece by piece, and shows the end of it while it runs. */
export function liveOutput(loop: Pick<Loop, 'name' | 'operator'>): (text: string) => void {
  const draft = blankDraft(loop)
  return (text) => {
    draft.output = (draft.output + text).slice(-LIVE_OUTPUT_CHARACTERS)
    loop.operator.showDraft(draft)
  }
}
