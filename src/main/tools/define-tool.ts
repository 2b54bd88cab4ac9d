import { z } from 'zod'
import { clip } from '../../shared/text/format.ts'
import { type ToolDefinition, toolDefinitionSchema } from '../../shared/log/messages.ts'
import { digest } from '../workspace/digest.ts'
import { ToolFailure, type Action, type RunContext, type Tool, type ToolOutput } from '../engine/tool.ts'
import type { Ledger } from '../../shared/log/ledger.ts'
import type { Task } from '../../shared/task/task.ts'
import type { ToolRules } from '../guards/permissions.ts'
import type { ToolTraits } from '../../shared/log/tool-traits.ts'
import type { Workspace } from '../workspace/workspace.ts'
import type { SavedSecrets } from '../network/sites.ts'
import type { Sandbox } from '../sandbox/types.ts'

const MAX_PROBLEMS = 3

/** What a run gives its tools. */
export interface ToolContext {
  task: Task
  savedSecrets?: SavedSecrets
  workspace: Workspace
  /** The run's items as they stand, for a task that has some. */
  ledger: () => Ledger
  /** Whether a run of the task finished an item under this path, and that has not been undone. */
  wasEntered: (path: string) => Promise<boolean>
  /** Opens it at the first call. */
  sandbox(): Promise<Sandbox>
  /** The untrimmed text of the result that an event of a run's log holds. */
  wholeOutput(run: string, seq: number): string | undefined
  /** Redacts and stores a note for later runs, or throws a Refusal. */
  keepNote(note: string): Promise<unknown>
}

/** All that the rest of Nightdesk knows of a tool. */
export interface ToolRecord extends ToolRules {
  traits: ToolTraits
  /** Completes "It may …". A tool that has this is shown to the operator before a run. */
  doing?: string
  /** What it may do without asking, although `byDefault` is to ask. */
  doingUnasked?: string
  /** It can show the model what is in the folder's files. */
  readsFiles?: true
  /** Where it can send data. */
  outlets?(task: Task): string[]
  /** Every task is offered it, unless this says otherwise. */
  isOffered?(task: Task): boolean
  /** Throws a Refusal if it cannot work for this run. */
  open(context: ToolContext): Promise<Tool>
}

interface ToolSpec<Input extends z.ZodObject, Own> extends Omit<ToolRecord, 'open'> {
  /** Makes what it keeps for the length of a run. */
  setUp?(context: ToolContext): Own | Promise<Own>
  /** For the model. */
  description: string | ((own: Own) => string)
  input: Input
  /** What the model is shown, where the task decides that. */
  inputSchema?(task: Task): ToolDefinition['inputSchema']
  prepare(input: z.output<Input>, context: ToolContext, own: Own): Action | Promise<Action>
}

/** Makes a tool whose schema for the model and whose check of the input come from the same zod object. */
export function defineTool<Input extends z.ZodObject, Own = undefined>(
  spec: ToolSpec<Input, Own>,
): ToolRecord {
  const { name, description, input } = spec
  function parse(given: unknown): z.output<Input> {
    const parsed = input.safeParse(given, {
      error: (issue) => (issue.input === undefined ? 'missing' : undefined),
    })
    if (parsed.success) return parsed.data
    const problems = parsed.error.issues
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) => clip(path.length > 0 ? `${path.join('.')}: ${message}` : message, 200))
    const keys = Object.keys(input.shape).join(', ')
    throw new ToolFailure(`Bad input for ${name} (${problems.join('; ')}). It takes: ${keys}.`)
  }
  return {
    ...spec,
    async open(context) {
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- without setUp, Own is undefined
      const own = (await spec.setUp?.(context)) as Own
      const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input, {
        io: 'input',
        override: dropTrivia,
      })
      const described = typeof description === 'string' ? description : description(own)
      return {
        definition: toolDefinitionSchema.parse({
          name,
          description: described,
          inputSchema: spec.inputSchema?.(context.task) ?? inputSchema,
        }),
        traits: spec.traits,
        prepare: async (given) => spec.prepare(parse(given), context, own),
      }
    },
  }
}

/** Every request pays for the schema, and these bounds tell a model nothing. The input is still held to them. */
function dropTrivia({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
  if (jsonSchema.minLength === 1) delete jsonSchema.minLength
  delete jsonSchema.minimum
}

const MAX_REASON_LENGTH = 2000

/** Shortened rather than refused, so that nothing keeps the model from owning up. */
export const reasonInput = z
  .string()
  .trim()
  .min(1)
  .transform((text) => text.slice(0, MAX_REASON_LENGTH).toWellFormed())

/** An action that touches nothing in the folder. */
export function plainAction(
  title: string,
  text: string,
  undo: Action['undo'],
  run: (context: RunContext) => ToolOutput | Promise<ToolOutput>,
): Action {
  return {
    subject: { kind: 'plain' },
    undo,
    preview: () => Promise.resolve({ title, text, format: 'text', binding: digest(title, text) }),
    run: async (context) => run(context),
  }
}
