// A program's own function as a tool. It runs in the program, so only the snapshots around it hold it to anything.
import { z } from 'zod'
import type { ProgramTool, ToolContext } from '../../shared/api/library.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import { MCP_PREFIX } from '../../shared/log/tool-traits.ts'
import { isRecord, asRecord } from '../../shared/task/schema-parts.ts'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { clip, formatCount, formatDuration } from '../../shared/text/format.ts'
import { checkBySchema } from '../config/json-schema.ts'
import { type RunContext, type Tool, ToolFailure, UnknownOutcome } from '../engine/tool.ts'
import { inputSchemaOf } from '../mcp/schemas.ts'
import { BUILT_IN_TOOLS } from '../tools/built-in.ts'
import { plainPreview } from '../tools/file-action.ts'

const NAME = /^[\w-]{1,64}$/
const MAX_DESCRIPTION_LENGTH = 4000
const MAX_PROBLEM_LENGTH = 600
const MAX_RESULT_LENGTH = 2_000_000
const BEYOND_UNDO =
  'This tool runs in the program, outside the sandbox. Only what it changes in the folder can be undone.'

const toolSchema = z.object({
  description: z.string().trim().min(1).max(MAX_DESCRIPTION_LENGTH),
  input: z.custom<Record<string, unknown>>(isRecord, 'must be a JSON Schema or a zod schema'),
  run: z.custom<ProgramTool['run']>((value) => typeof value === 'function', 'must be a function'),
})

interface Input {
  jsonSchema: Record<string, unknown>
  /** Gives what the function gets, or throws what is wrong. */
  parse: (given: Record<string, unknown>) => unknown
}

/** An early zod 4 keeps its descriptions where another copy of zod does not look. */
function keepDescription({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: object
  jsonSchema: { description?: string }
}) {
  if ('description' in zodSchema && typeof zodSchema.description === 'string')
    jsonSchema.description ??= zodSchema.description
}

function inputOf(name: string, schema: Record<string, unknown>): Input {
  if (schema instanceof z.core.$ZodType) {
    return {
      jsonSchema: z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', override: keepDescription }),
      parse(given) {
        const parsed = z.safeParse(schema, given)
        if (parsed.success) return parsed.data
        throw new Error(z.prettifyError(parsed.error))
      },
    }
  }
  // Read as a JSON Schema, these would have no known keyword, and let anything through.
  const parts = [schema, ...Object.values(schema), ...Object.values(asRecord(schema.properties))]
  if (parts.some((part) => isRecord(part) && ('~standard' in part || typeof part.safeParse === 'function')))
    throw new Refusal(`The input of the tool ${name} must be a JSON Schema, or a z.object() of zod 4.`)
  const problemWith = checkBySchema(`The input of the tool ${name}`, schema)
  return {
    jsonSchema: schema,
    parse(given) {
      const problem = problemWith(given)
      if (problem) throw new Error(problem)
      return given
    },
  }
}

/** JSON alone would refuse the first, and make `{}` of the others. */
function asJson(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value)
  return value instanceof Map || value instanceof Set ? [...value] : value
}

function textOf(name: string, result: unknown): string {
  try {
    const text = typeof result === 'string' ? result : (JSON.stringify(result, asJson) ?? '')
    if (text.length > MAX_RESULT_LENGTH)
      throw new Error(`it is over ${formatCount(MAX_RESULT_LENGTH)} characters`)
    // The Messages API rejects an empty text block.
    return text.trim() ? text.toWellFormed() : 'The tool returned nothing.'
  } catch (error) {
    throw new ToolFailure(
      `${name} ran, but its result cannot be passed on: ${messageOf(error).split('\n')[0]}.`,
    )
  }
}

/** A function cannot be killed, so one that is late is told to stop and left behind. */
async function callInTime(name: string, work: (context: ToolContext) => unknown, context: RunContext) {
  const { state, clock, toolTimeMs, callId } = context
  context.signal.throwIfAborted()
  const late = new AbortController()
  const signal = AbortSignal.any([context.signal, late.signal])
  const unknown = (what: string) =>
    new UnknownOutcome(
      `${name} ${what}. It may have done all, some or none of its work. Check before you repeat it.`,
    )
  const overdue = Promise.withResolvers<never>()
  const cancelTimer = clock.after(toolTimeMs, () => {
    overdue.reject(unknown(`did not answer within ${formatDuration(toolTimeMs)}`))
    late.abort()
  })
  // The engine then stops waiting by itself, and a timer would keep the program alive.
  signal.addEventListener('abort', cancelTimer)
  const call = async (): Promise<unknown> => {
    try {
      return await work({ folder: workFolderOf(state), signal, run: state.start.run, callId })
    } catch (error) {
      if (signal.aborted) throw unknown('was stopped')
      throw new ToolFailure(`${name} failed: ${messageOf(error).slice(0, MAX_RESULT_LENGTH).toWellFormed()}`)
    }
  }
  try {
    return await Promise.race([overdue.promise, call()])
  } finally {
    signal.removeEventListener('abort', cancelTimer)
    cancelTimer()
  }
}

function problemWithName(name: string): string | undefined {
  if (!NAME.test(name)) return 'a name has 1 to 64 letters, digits, _ or -'
  if (name.startsWith(MCP_PREFIX)) return `names that begin with ${MCP_PREFIX} are for MCP servers`
  return BUILT_IN_TOOLS.some((tool) => tool.name === name) ? 'a built-in tool has that name' : undefined
}

/** Throws a Refusal for a tool that could not work. */
export function programTool(name: string, given: unknown): Tool {
  const clash = problemWithName(name)
  if (clash) throw new Refusal(`A tool cannot be called "${clip(name, 80)}": ${clash}.`)
  const parsed = toolSchema.safeParse(given)
  if (!parsed.success) throw new Refusal(`The tool ${name} cannot be used:\n${z.prettifyError(parsed.error)}`)
  const { description, run } = parsed.data
  const { jsonSchema, parse } = inputOf(name, parsed.data.input)
  if (![jsonSchema.type ?? 'object'].flat().includes('object'))
    throw new Refusal(
      `The input of the tool ${name} must describe an object, which is all that a model can send.`,
    )

  function accept(input: unknown): unknown {
    try {
      if (!isRecord(input)) throw new Error('it must be an object')
      // The input belongs to the run's state, and the function may change what it is given.
      return parse(structuredClone(input))
    } catch (error) {
      throw new ToolFailure(`Bad input for ${name}: ${clip(messageOf(error), MAX_PROBLEM_LENGTH)}`)
    }
  }

  return {
    definition: { name, description: description.toWellFormed(), inputSchema: inputSchemaOf(jsonSchema) },
    async prepare(input) {
      const accepted = accept(input)
      const work = (context: ToolContext): unknown => Reflect.apply(run, given, [accepted, context])
      return {
        subject: { kind: 'opaque' },
        undo: { impossible: BEYOND_UNDO },
        preview: async () =>
          plainPreview(
            `Call the program's tool ${name}`,
            `Tool: ${name}\nInput: ${JSON.stringify(input, null, 2)}`,
          ),
        run: async (context) => ({ text: textOf(name, await callInTime(name, work, context)) }),
      }
    },
  }
}
