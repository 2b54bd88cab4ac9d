import { z } from 'zod'
import { BUILT_IN_AGENT, agentSchema } from './agent.ts'
import { networkEntrySchema } from './connections.ts'
import { mcpServerSchema } from './mcp-servers.ts'
import { flag, listOf, orNumber, text, oneOf } from './schema-parts.ts'
import { STEPS_PER_ITEM, checkSchema, itemsSchema } from './checks.ts'
import { commandsSchema } from './commands.ts'
import { DEFAULT_PROVIDER, MIN_WINDOW } from './providers.ts'
import { count, dollars, dollarsOrFree, duration, millisecondsOf } from '../text/units.ts'

export const DEFAULT_MODEL = 'claude-sonnet-5-6'
export const SCRIPT_PREFIX = 'script:'
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const

export const PERSONAL_DATA = ['email', 'phone', 'card'] as const
export type PersonalKind = (typeof PERSONAL_DATA)[number]

const DEFAULT_STEPS = 200
/** A run pages after this many steps, unless `notify.after_steps` says otherwise. */
export const DEFAULT_AFTER_STEPS = 100

const label = orNumber(text)

export const fileVersion = count()
  .pipe(z.literal(1, 'must be 1; a later version needs a newer Nightdesk'))
  .default(1)

/** US dollars per million tokens. */
export const priceSchema = z.strictObject({
  input: dollarsOrFree,
  output: dollarsOrFree,
  cache_write: dollarsOrFree.optional(),
  cache_read: dollarsOrFree.optional(),
})
export type Price = z.output<typeof priceSchema>

export const limitsSchema = z.strictObject({
  /** Its default depends on the items, so `limitsOf` fills it in. */
  steps: count().optional(),
  tokens: count().default(20_000_000),
  usd: dollars.default(5),
  time: duration.default('2h'),
  context: count(MIN_WINDOW).default(150_000),
  tool_time: duration.default('10m'),
  stall: duration.default('3m'),
  outage: duration.default('2h'),
  approval_wait: z
    .union([z.literal('never'), duration], 'must be never, or a time such as 30m')
    .default('never'),
})

const rules = listOf(text)

/** Addresses may hold `${VARIABLE}`, since a webhook's address is often its secret. */
const pagerAddress = text
  .max(4096, { error: 'can have at most 4,096 characters', abort: true })
  .regex(/^\s*(https?:\/\/\S+|\$\{.+\}\S*)\s*$/i, 'must be an http or https address')

export const notifySchema = z.strictObject({
  webhook: pagerAddress.optional(),
  replies: pagerAddress.optional(),
  after_steps: count().optional(),
  heartbeat: pagerAddress.optional(),
})
export type Notify = z.output<typeof notifySchema>
export const NOTIFY_ADDRESSES = ['webhook', 'replies', 'heartbeat'] as const

export const taskSchema = z.strictObject({
  version: fileVersion,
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
  provider: label.default(DEFAULT_PROVIDER),
  model: text.default(DEFAULT_MODEL),
  agent: agentSchema.default(BUILT_IN_AGENT),
  effort: oneOf(EFFORTS).optional(),
  price: priceSchema.optional(),
  limits: limitsSchema.prefault({}),
  permissions: z.strictObject({ allow: rules, ask: rules, deny: rules }).prefault({}),
  protect: listOf(label),
  append_only: listOf(label),
  unprotect: listOf(label),
  items: itemsSchema.optional(),
  done_when: listOf(checkSchema),
  commands: commandsSchema.prefault({}),
  staged: flag.default(false),
  network: listOf(networkEntrySchema),
  polling: rules,
  mcpServers: z.record(z.string(), mcpServerSchema).default({}),
  hooks: z.strictObject({ before_tool: listOf(text), on_stop: listOf(text) }).prefault({}),
  notify: notifySchema.prefault({}),
  redact: listOf(oneOf(PERSONAL_DATA)),
  schedule: text.optional(),
  resume_interrupted: flag.default(false),
})

/** A task as it stands in its file: no defaults filled in, paths relative. */
export type TaskDraft = z.input<typeof taskSchema>

/** A task with its defaults filled in and its paths absolute. */
export const resolvedTaskSchema = taskSchema.extend({ name: text })
export type Task = z.output<typeof resolvedTaskSchema>

/** `separateItems` is how many items get a loop of their own. */
export function limitsOf(limits: Task['limits'], separateItems = 0) {
  const { steps, tokens, usd, context, approval_wait: approvalWait } = limits
  return {
    steps: steps ?? (separateItems * STEPS_PER_ITEM || DEFAULT_STEPS),
    context,
    tokens,
    usd,
    timeMs: millisecondsOf(limits.time),
    toolTimeMs: millisecondsOf(limits.tool_time),
    stallMs: millisecondsOf(limits.stall),
    outageMs: millisecondsOf(limits.outage),
    approvalWaitMs: approvalWait === 'never' ? null : millisecondsOf(approvalWait),
  }
}
export type Limits = ReturnType<typeof limitsOf>

/** New totals for a run that is resumed. */
export const newLimitsSchema = z.strictObject({
  steps: count().optional(),
  tokens: count().optional(),
  usd: dollars.optional(),
  time: duration.optional(),
})
export type NewLimits = z.output<typeof newLimitsSchema>

export const hasChecks = (task: Pick<Task, 'items' | 'done_when'>): boolean =>
  task.items !== undefined || task.done_when.length > 0

export const isScripted = (task: Pick<Task, 'model'>): boolean => task.model.startsWith(SCRIPT_PREFIX)
/** Of a task that is scripted. */
export const scriptFileOf = (task: Pick<Task, 'model'>): string => task.model.slice(SCRIPT_PREFIX.length)

export const isFree = ({ input, output }: Pick<Price, 'input' | 'output'>): boolean => input + output === 0

/** The task as the second reader's model sees it, if that is not the first's. */
export function otherReaderOf(task: Task): Task | undefined {
  const reader = task.items?.second_reader
  if (typeof reader !== 'object') return undefined
  const { provider = task.provider, model = provider === task.provider ? task.model : DEFAULT_MODEL } = reader
  const isSame = provider === task.provider && model === task.model
  return isSame ? undefined : { ...task, provider, model, price: undefined, effort: undefined }
}

/** The task as each real model that it asks sees it. */
export const readersOf = (task: Task): Task[] =>
  isScripted(task) ? [] : [task, otherReaderOf(task) ?? []].flat()
