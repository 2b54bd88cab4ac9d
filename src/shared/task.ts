import { z } from 'zod'
import { count, dollars, dollarsOrFree, duration, millisecondsOf } from './units.ts'

export const DEFAULT_MODEL = 'claude-sonnet-5-6'
export const SCRIPT_PREFIX = 'script:'
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const

export const text = z.string({ error: 'must be text' }).regex(/\S/, 'cannot be empty')
/** A folder or a task may well be called 2026, which YAML reads as a number. */
const label = z.preprocess(
  (value: string | number) => (Number.isInteger(value) ? String(value) : value),
  text,
)

/** One entry may be written without its brackets. */
export function listOf<Entry extends z.ZodType>(entry: Entry) {
  const wrap = (value: z.input<Entry> | z.input<Entry>[]) => (Array.isArray(value) ? value : [value])
  return z.preprocess(wrap, z.array(entry).max(1000, 'can have at most 1,000 entries')).default([])
}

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
  stall: duration.default('3m'),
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
})

/** A task as it stands in its file: no defaults filled in, paths relative. */
export type TaskDraft = z.input<typeof taskSchema>

/** A task with its defaults filled in and its paths absolute. */
export const resolvedTaskSchema = taskSchema.extend({ name: text })
export type Task = z.output<typeof resolvedTaskSchema>

export function limitsOf({ steps, tokens, usd, time, stall }: Task['limits']) {
  return { steps, tokens, usd, timeMs: millisecondsOf(time), stallMs: millisecondsOf(stall) }
}
export type Limits = ReturnType<typeof limitsOf>

export const isScripted = (task: Pick<Task, 'model'>): boolean => task.model.startsWith(SCRIPT_PREFIX)
