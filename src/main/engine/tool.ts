// What the loop needs of a tool. A call is prepared, authorised, run, then recorded.
import type { Preview } from '../../shared/events.ts'
import type { ToolDefinition } from '../../shared/messages.ts'

export interface Tool {
  definition: ToolDefinition
  /** Validates the input and resolves what it names. It changes nothing, and may be called more than once. */
  prepare(input: unknown): Promise<Action>
}

export interface Action {
  /** Reads the files as they are now. Called only when a person has to be asked. */
  preview(): Promise<Preview>
  run(context: RunContext): Promise<ToolOutput>
}

export interface RunContext {
  /** Fires when the run is stopped or out of time. */
  signal: AbortSignal
}

export interface ToolOutput {
  text: string
}

/** An expected failure. Its message goes to the model, so it says what to do differently. */
export class ToolFailure extends Error {
  override name = 'ToolFailure'
}

/** A call that tried to reach past what the task allows. */
export class BoundaryCrossing extends ToolFailure {
  override name = 'BoundaryCrossing'
}
