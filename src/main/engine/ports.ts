// Everything that the loop is handed. It does no I/O of its own.
import type { Draft } from '../../shared/api.ts'
import type { Decision, EventBody } from '../../shared/events.ts'
import type { RunState } from '../../shared/state.ts'
import type { Halter } from './halter.ts'
import type { Model } from './model.ts'
import type { Tool } from './tool.ts'
import type { WorkTimer } from './work-timer.ts'

export interface Journal {
  readonly state: RunState
  /** Stores the event, then applies it to `state`. Throws if it could not be stored. */
  record(event: EventBody): void
}

export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /** Rises steadily, but not while the machine sleeps. Timers and pauses go by this. */
  awakeMs(): number
  /** Returns the function that cancels the timer. */
  after(ms: number, action: () => void): () => void
  /** Ends early, without an error, on abort. */
  pause(ms: number, signal: AbortSignal): Promise<void>
}

export interface Operator {
  newApprovalId(): string
  /** Resolves with nothing on abort. */
  awaitDecision(id: string, signal: AbortSignal): Promise<Decision | undefined>
  /** Shows text that is still arriving, until the loop's next event replaces it. */
  showDraft(draft: Draft): void
}

export interface Ports {
  journal: Journal
  model: Model
  tools: ReadonlyMap<string, Tool>
  operator: Operator
  clock: Clock
  timer: WorkTimer
  halter: Halter
}

/** One conversation with the model. `name` is absent for a run's only loop, as in its events. */
export interface Loop extends Ports {
  name?: string
}
