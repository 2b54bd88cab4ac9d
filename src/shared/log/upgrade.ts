// The one door through which stored events come in. They are never rewritten, so that their hashes hold;
// instead each is brought up to today's form as it is read.
import { z } from 'zod'
import { isRecord } from '../task/schema-parts.ts'
import { Refusal } from '../text/errors.ts'
import { EVENT_FORMAT } from './events.ts'
import { resolvedTaskSchema } from '../task/task.ts'
import type { ToolTraits } from './tool-traits.ts'

type Json = Record<string, unknown>

const mapObjects = (list: unknown, change: (entry: Json) => Json): unknown =>
  Array.isArray(list) ? list.map((entry: unknown) => (isRecord(entry) ? change(entry) : entry)) : list

/** Entry N takes an event from format N + 1 to N + 2. A released entry is never changed. */
const UPGRADES: readonly ((event: Json) => Json)[] = [fromAnthropicWords]

/** Takes an event as JSON, and gives it in today's format. `v` stays, and says how it is stored. */
export function upgradeEvent(stored: Json & { v: number }): Json {
  if (stored.v > EVENT_FORMAT)
    throw new Refusal(`This was recorded by a newer Nightdesk, in format ${stored.v}. Update Nightdesk.`)
  const event = UPGRADES.slice(stored.v - 1).reduce<Json>((older, upgrade) => upgrade(older), stored)
  return event.type === 'run.started'
    ? { ...event, task: withDefaults(resolvedTaskSchema, event.task) }
    : event
}

/**
 * Gives each key that is missing its default, at any depth, so a new task key needs no upgrade of its own.
 * Unlike parsing, it refuses nothing: a run that was once recorded has to open.
 */
function withDefaults(schema: z.core.$ZodType, value: unknown): unknown {
  if (value === undefined) return z.safeParse(schema, undefined).data
  if (schema instanceof z.ZodPipe) {
    const filled = withDefaults(schema.in, value)
    // A default that depends on other keys is given by a transform.
    const isDerived = schema.out instanceof z.ZodTransform && isRecord(filled)
    return isDerived ? z.parse(schema.out, filled) : withDefaults(schema.out, filled)
  }
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return withDefaults(schema.unwrap(), value)
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((entry: unknown) => withDefaults(schema.element, entry))
  if (!isRecord(value)) return value
  const schemas: [string, z.core.$ZodType][] =
    schema instanceof z.ZodRecord
      ? Object.keys(value).map((key) => [key, schema.valueType])
      : Object.entries<z.core.$ZodType>(schema instanceof z.ZodObject ? schema.shape : {})
  const filled = schemas.map(([key, inner]): [string, unknown] => [key, withDefaults(inner, value[key])])
  return { ...value, ...Object.fromEntries(filled.filter(([, entry]) => entry !== undefined)) }
}

/** Format 1 did not describe its tools, and had only these. */
const FORMAT_1_TRAITS: Record<string, ToolTraits> = {
  list_files: { verb: 'List', done: 'Listed', subject: ['{path=.}', '{glob}'], gives: 'reading' },
  read_file: { verb: 'Read', done: 'Read', subject: ['{path}'], gives: 'file' },
  search_files: { verb: 'Search for', done: 'Searched for', subject: ['{pattern}'] },
  write_file: {
    verb: 'Write',
    done: 'Wrote',
    subject: ['{path}'],
    gives: 'echo',
    changes: 'whole',
    typed: 'content',
  },
  edit_file: {
    verb: 'Edit',
    done: 'Edited',
    subject: ['{path}'],
    gives: 'echo',
    changes: 'part',
    typed: 'new',
    replaced: 'old',
  },
  move_file: {
    verb: 'Rename',
    done: 'Renamed',
    subject: ['{from}', '→ {to}'],
    gives: 'echo',
    changes: 'names',
  },
  delete_file: { verb: 'Delete', done: 'Deleted', subject: ['{path}'], gives: 'echo', changes: 'names' },
  read_output: { verb: 'Read the result', done: 'Read the result', subject: ['{id}'], gives: 'reading' },
  wait: { verb: 'Wait', done: 'Waited', subject: ['{seconds} s'], gives: 'echo' },
  remember: { verb: 'Remember:', done: 'Remembered:', subject: ['{note}'], gives: 'echo' },
  report_unknown: {
    verb: 'Report as unknown',
    done: 'Reported as unknown',
    subject: ['{item}'],
    gives: 'echo',
  },
  report_blocked: { verb: 'Report blocked:', done: 'Reported blocked:', subject: ['{why}'], gives: 'echo' },
  run_command: { verb: 'Run', done: 'Ran', subject: ['{command}'] },
  http_request: {
    verb: 'Send',
    done: 'Sent',
    subject: ['{method=GET}', '{url}', '→ {save_to}'],
    changes: 'whole',
  },
}

/** Format 1 kept replies and tools as the Messages API has them, and a window less 32,000 tokens. */
function fromAnthropicWords(event: Json): Json {
  if (event.type === 'run.started') {
    const { largestRequest, tools, ...rest } = event
    return {
      ...rest,
      traits: FORMAT_1_TRAITS,
      tools: mapObjects(tools, ({ input_schema: inputSchema, ...tool }) => ({ ...tool, inputSchema })),
      ...(typeof largestRequest === 'number' && { window: largestRequest + 32_000 }),
    }
  }
  if (event.type !== 'reply.received') return event
  const stop = event.stop === 'tool_use' ? 'calls' : event.stop === 'pause_turn' ? 'paused' : 'finished'
  return { ...event, stop, author: 'anthropic/anthropic', content: mapObjects(event.content, neutralBlock) }
}

function neutralBlock(block: Json): Json {
  if (block.type === 'redacted_thinking') return { type: 'thinking', text: '', signed: true, native: block }
  const { type, text, thinking, id, name, input, ...native } = block
  const kept = Object.keys(native).length > 0 && { native }
  if (type === 'tool_use') return { type: 'call', id, name, input, ...kept }
  return { type, text: text ?? thinking, ...(Boolean(native.signature) && { signed: true }), ...kept }
}
