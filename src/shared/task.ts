import { z } from 'zod'
import { mcpServerSchema, networkEntrySchema } from './connections.ts'
import { flag, listOf, orNumber, text } from './fields.ts'
import { count, dollars, dollarsOrFree, duration, millisecondsOf } from './units.ts'

export const DEFAULT_MODEL = 'claude-sonnet-5-6'
export const SCRIPT_PREFIX = 'script:'
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const

export const PERSONAL_DATA = ['email', 'phone', 'card'] as const

const label = orNumber(text)

/** US dollars per million tokens. */
export const priceSchema = z.strictObject({
  input: dollarsOrFree,
  output: dollarsOrFree,
  cache_write: dollarsOrFree.optional(),
  cache_read: dollarsOrFree.optional(),
})
export type Price = z.output<typeof priceSchema>

export const limitsSchema = z.strictObject({
  steps: count().default(200),
  tokens: count().default(20_000_000),
  usd: dollars.default(5),
  time: duration.default('2h'),
  tool_time: duration.default('10m'),
  stall: duration.default('3m'),
  approval_wait: z
    .union([z.literal('never'), duration], 'must be never, or a time such as 30m')
    .default('never'),
})

const rules = listOf(text)

export const taskSchema = z.strictObject({
  version: count().pipe(z.literal(1, 'must be 1; a later version needs a newer Nightdesk')).default(1),
  name: label
    .pipe(
      z
        .string()
        .trim()
        .regex(/^\P{Cc}*$/u, 'must be one line of plain text'),
    )
    .optional(),
  folder: label,
  prompt: text,
  instructions: text.optional(),
  model: text.default(DEFAULT_MODEL),
  effort: z.enum(EFFORTS, `must be one of ${EFFORTS.join(', ')}`).optional(),
  price: priceSchema.optional(),
  limits: limitsSchema.prefault({}),
  permissions: z.strictObject({ allow: rules, ask: rules, deny: rules }).prefault({}),
  protect: listOf(label),
  staged: flag.default(false),
  network: listOf(networkEntrySchema),
  mcpServers: z.record(z.string(), mcpServerSchema).default({}),
  hooks: z.strictObject({ before_tool: listOf(text), on_stop: listOf(text) }).prefault({}),
  redact: listOf(z.enum(PERSONAL_DATA, `must be one of ${PERSONAL_DATA.join(', ')}`)),
})

/** A task as it stands in its file: no defaults filled in, paths relative. */
export type TaskDraft = z.input<typeof taskSchema>

/** A task with its defaults filled in and its paths absolute. */
export const resolvedTaskSchema = taskSchema.extend({ name: text })
export type Task = z.output<typeof resolvedTaskSchema>

export function limitsOf(limits: Task['limits']) {
  const { steps, tokens, usd, approval_wait: approvalWait } = limits
  return {
    steps,
    tokens,
    usd,
    timeMs: millisecondsOf(limits.time),
    toolTimeMs: millisecondsOf(limits.tool_time),
    stallMs: millisecondsOf(limits.stall),
    approvalWaitMs: approvalWait === 'never' ? null : millisecondsOf(approvalWait),
  }
}
export type Limits = ReturnType<typeof limitsOf>

export const isScripted = (task: Pick<Task, 'model'>): boolean => task.model.startsWith(SCRIPT_PREFIX)
