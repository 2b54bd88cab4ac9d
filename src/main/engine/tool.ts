// What the loop needs of a tool. A call is prepared, authorised, run, then recorded.
import type { Remedy } from '../../shared/task/changes.ts'
import type { DeadLetter, Preview, Question, Report } from '../../shared/log/events.ts'
import type { Picture, ToolDefinition } from '../../shared/log/messages.ts'
import type { Shown, ShownFiles } from '../../shared/log/shown.ts'
import type { RunState, Traffic } from '../../shared/log/state.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import type { Subject } from '../guards/subject.ts'
import type { Clock } from './clock.ts'
import type { ToolTraits } from '../../shared/log/tool-traits.ts'

export interface Tool {
  definition: ToolDefinition
  traits?: ToolTraits
  /** Validates the input and resolves what it names. It changes nothing, and may be called more than once. */
  prepare(input: unknown): Promise<Action>
}

export interface Action {
  subject: Subject
  /** `by snapshot`: all that it changes is in the folder. `impossible` says why not, as a sentence. */
  undo: 'by snapshot' | 'changes nothing' | { impossible: string }
  /** It changes nothing, whatever its subject says. */
  isInert?: boolean
  /** It is not run: a person's answer to this is its result. */
  question?: Question
  /**
   * Reads the files as they are now. Called only when a person has to be asked. `sight` is given the first time,
   * so that a call that is bound to fail keeps nobody waiting. After that a person is shown what has changed.
   */
  preview(sight?: Sight): Promise<Preview>
  run(context: RunContext): Promise<ToolOutput>
}

/** What a conversation has been shown of the folder's files, at the step that makes a call. */
export interface Sight {
  shown: Readonly<ShownFiles>
  step: number
}

export interface RunContext extends Sight {
  /** Fires when the run is stopped or out of time. */
  signal: AbortSignal
  clock: Clock
  state: Readonly<RunState>
  /** A longer result is trimmed, so a tool that pages keeps within this. */
  resultBytes: number
  /** How long one command, request or MCP call may take. The tool enforces it, by `clock`. */
  toolTimeMs: number
  /** Unique to this call among all runs. */
  callId: string
  /** Shows output while the call is still running. */
  onOutput: (text: string) => void
  /** The task's checks, as they stand now. Nothing if the run ends meanwhile. */
  runChecks(): Promise<CheckResult[] | undefined>
  background: InBackground
  /** What the run has sent under a network entry, by its `url`. It comes from the log, so it outlives a restart. */
  trafficTo(entry: string): Traffic
  /** Records a request under a network entry. Call it just before sending. */
  countRequest(entry: string): void
  /** Whether the task's rules let a read go on to this address without asking, after a redirect. */
  mayFollow(method: string, url: string): boolean
}

export interface Listener {
  ports?(): number[]
}

/** It goes on until `signal` fires. Once all its processes are gone, it resolves with why it failed, if it did. */
export type BackgroundWork = (
  signal: AbortSignal,
  onOutput: (text: string) => void,
  /** Work that calls this may be run again, if it turns out to be a server. */
  onStart: (listener: Listener) => void,
) => Promise<string | undefined>

/** Work that outlives its call. Its output and its end are in the run's state, under the id that `start` returns. */
export interface InBackground {
  /** Only for a call that may change the whole folder. */
  start(work: BackgroundWork): string
  /** Logs the lines printed so far. `isAfterWait` says that the run has waited since the last reading. */
  read(id: string): Promise<{ unfinished: string; isAfterWait: boolean }>
  /** After either of these, the call's result has to tell the model of the end. */
  awaitEnd(id: string): Promise<void>
  stop(id: string): Promise<void>
}

/** The engine redacts the text, and trims it if it is bulky. */
export interface ToolOutput {
  text: string
  /** Already upright, and small enough for the API however many there are. */
  pictures?: { data: Uint8Array; mediaType: Picture['mediaType'] }[]
  report?: Report
  shown?: Shown[]
  /** What it dropped from a file that the model had not read, as a sentence for the operator. */
  overwrote?: string
  /** It only looked at something that is being waited for, so it is no repeat. */
  polls?: true
}

/** An expected failure. Its message goes to the model, so it says what to do differently. */
export class ToolFailure extends Error {
  override name = 'ToolFailure'
}

/** A call that tried to reach past what the task allows. */
export class BoundaryCrossing extends ToolFailure {
  override name = 'BoundaryCrossing'
  /** What the task would need for the call to be allowed, if anything could allow it. */
  readonly remedy?: Remedy

  constructor(message: string, remedy?: Remedy) {
    super(message)
    this.remedy = remedy
  }
}

/** The call was sent, and nothing says whether it took effect. */
export class UnknownOutcome extends ToolFailure {
  override name = 'UnknownOutcome'
}

/** A response that is kept for the operator. The message must hold nothing of its body. */
export class SetAside extends ToolFailure {
  override name = 'SetAside'
  readonly deadLetter: DeadLetter

  constructor(message: string, deadLetter: DeadLetter) {
    super(message)
    this.deadLetter = deadLetter
  }
}
