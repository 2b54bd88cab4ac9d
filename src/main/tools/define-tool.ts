import { z } from 'zod'
import { clip } from '../../shared/text/format.ts'
import { toolDefinitionSchema } from '../../shared/log/messages.ts'
import { digest } from '../workspace/digest.ts'
import { ToolFailure, type Action, type RunContext, type Tool, type ToolOutput } from '../engine/tool.ts'

const MAX_PROBLEMS = 3

interface ToolSpec<Input extends z.ZodObject> {
  name: string
  description: string
  input: Input
  prepare(input: z.output<Input>): Action | Promise<Action>
}

/** Makes a tool whose schema for the model and whose check of the input come from the same zod object. */
export function defineTool<Input extends z.ZodObject>(spec: ToolSpec<Input>): Tool {
  const { name, description, input } = spec
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input' })
  return {
    definition: toolDefinitionSchema.parse({ name, description, inputSchema: schema }),
    async prepare(given) {
      const parsed = input.safeParse(given, {
        error: (issue) => (issue.input === undefined ? 'missing' : undefined),
      })
      if (parsed.success) return spec.prepare(parsed.data)
      const problems = parsed.error.issues
        .slice(0, MAX_PROBLEMS)
        .map(({ path, message }) => clip(path.length > 0 ? `${path.join('.')}: ${message}` : message, 200))
      const keys = Object.keys(input.shape).join(', ')
      throw new ToolFailure(`Bad input for ${name} (${problems.join('; ')}). It takes: ${keys}.`)
    },
  }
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
  run: (context: RunContext) => ToolOutput | Promise<ToolOutput>,
): Action {
  return {
    subject: { kind: 'plain' },
    preview: () => Promise.resolve({ title, text, format: 'text', binding: digest(title, text) }),
    run: async (context) => run(context),
  }
}
