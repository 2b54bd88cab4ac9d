import type { Cost, Decision, Outcome, Preview, Question, Watch } from './events.ts'
import type { Message, UsableStop } from './messages.ts'
import type { ShownFiles } from './shown.ts'
import type { Streaks } from './streaks.ts'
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
