// What a program hands to `runTask`. These are the package's public types.
import type { RunEvent } from '../log/events.ts'

/** Only what every zod 4 schema has, so that the program's zod need not be ours. */
interface ZodSchema<Output = unknown> {
  _zod: { output: Output }
}

/** A JSON Schema or a zod schema, of an object. */
export type InputSchema = ZodSchema | object

export interface ToolContext {
  /** Where the run's files are. For a staged task it is the copy. */
  folder: string
  /** Fires when the run stops or `limits.tool_time` has passed. Change nothing after that. */
  signal: AbortSignal
  run: string
  /** Unique among all calls of all runs, so it can serve as an idempotency key. */
  callId: string
}

export interface ProgramTool<Schema = InputSchema> {
  /** For the model. */
  description: string
  input: Schema
  /** Text goes to the model as it is, and anything else as JSON. What it throws goes there as an error. */
  run(
    input: Schema extends ZodSchema<infer Output> ? Output : Record<string, unknown>,
    context: ToolContext,
  ): unknown
}

export interface ApprovalRequest {
  id: string
  run: string
  step: number
  tool: string
  input: unknown
  /** The action in one sentence. */
  title: string
  /** The exact action. For a write or an edit it is a unified diff. */
  preview: string
  /** What undo could not take back, as a sentence. */
  irreversible?: string
}

export interface QuestionRequest {
  id: string
  run: string
  step: number
  question: string
  choices: string[]
}

export interface RunOptions<Schemas = Record<string, InputSchema>> {
  /** By name. Each asks unless one of the task's rules allows it. */
  tools?: { [Name in keyof Schemas]: ProgramTool<Schemas[Name]> }
  /** Gets every event of the log, once and in order. The run does not wait for it. */
  onEvent?: (event: RunEvent) => unknown
  /** Only `true` approves. Without it, a request waits for the console. */
  onApproval?: (request: ApprovalRequest) => boolean | PromiseLike<boolean>
  /** Text answers an `ask_operator` call, and anything else declines. Without it, a question waits for the console. */
  onQuestion?: (request: QuestionRequest) => string | undefined | PromiseLike<string | undefined>
  /** Gets doubts about the task, and failures that end nothing, such as that of a hook or of a callback. */
  onWarning?: (text: string) => unknown
  /** Aborting it ends the run as `stopped`. */
  signal?: AbortSignal
}
