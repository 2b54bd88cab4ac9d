import { z } from 'zod'
import { endingSchema } from './endings.ts'
import { entrySchema, fileChangeSchema, ignoredSchema } from './files.ts'
import { amendmentSchema, moveSchema, taskChangeSchema } from '../task/changes.ts'
import { checkResultSchema } from '../task/checks.ts'
import { valuesSchema } from '../task/fields.ts'
import {
  USABLE_STOPS,
  pictureSchema,
  replyBlockSchema,
  toolDefinitionSchema,
  usageSchema,
} from './messages.ts'
import { newLimitsSchema, resolvedTaskSchema } from '../task/task.ts'
import { shownSchema } from './shown.ts'
import { gridSchema } from '../text/grid.ts'
import { toolTraitsSchema } from './tool-traits.ts'
import { valueCheckSchema } from './values.ts'

/** Every stored event carries this, so that `upgradeEvent` knows what it is reading. */
export const EVENT_FORMAT = 2

const costSchema = z.object({ tokens: z.number(), usd: z.number() })
export type Cost = z.output<typeof costSchema>

const ratesSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheWrite: z.number(),
  cacheRead: z.number(),
})
export type Rates = z.output<typeof ratesSchema>

/** US dollars per million tokens, as they stood when the run started. */
const tariffSchema = ratesSchema.extend({
  /** Other rates for a request whose input is over `above` tokens. */
  long: ratesSchema.extend({ above: z.number() }).optional(),
  /** What inference in the US multiplies the bill by. The workspace's settings decide whether it applies. */
  usMultiplier: z.number(),
})
export type Tariff = z.output<typeof tariffSchema>

const previewSchema = z.object({
  /** The action in one plain sentence. */
  title: z.string(),
  /** The whole action, never shortened. */
  text: z.string(),
  format: z.enum(['diff', 'text']),
  /** For a workbook: what `text` says, as cells. */
  grid: gridSchema.optional(),
  /** Why the action cannot be undone, as a sentence; absent when it can. */
  irreversible: z.string().optional(),
  changesNothing: z.boolean().optional(),
  /** `title` is the whole action, and `text` only adds what may help to decide. */
  isTitleEnough: z.boolean().optional(),
  /** A digest of everything that the preview showed. An approval lapses when this changes. */
  binding: z.string(),
})
export type Preview = z.output<typeof previewSchema>

/**
 * `denied`: a person, a hook or a timeout said no. `refused`: the call tried the boundary.
 * `unknown`: it started, and nothing says whether it took effect.
 */
const outcomeSchema = z.enum(['ok', 'error', 'denied', 'refused', 'unknown'])
export type Outcome = z.output<typeof outcomeSchema>

/** What the model asks of a person, who may answer with one of `choices` or in their own words. */
const questionSchema = z.object({ text: z.string(), choices: z.array(z.string()) })
export type Question = z.output<typeof questionSchema>

const decisionSchema = z.object({
  /** For a question: it was answered. */
  approved: z.boolean(),
  /** `phone` is a person too, who replied to a page. `program` is a callback of the library. */
  by: z.enum(['person', 'phone', 'program', 'timeout']),
  answer: z.string().optional(),
  why: z.string().optional(),
  /** A rule that the person added for the rest of the run. */
  grant: z.string().optional(),
})
export type Decision = z.output<typeof decisionSchema>

/** A response that failed its schema. It is for the operator; the model never sees it. */
const deadLetterSchema = z.object({ problem: z.string(), body: z.string() })
export type DeadLetter = z.output<typeof deadLetterSchema>

/** What the model has owned up to, or has read from an item. With `items`, `item` is the item's name in the ledger. */
const reportSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('unknown'), item: z.string(), why: z.string() }),
  z.object({ kind: z.literal('blocked'), why: z.string(), needs: z.string().optional() }),
  z.object({ kind: z.literal('recorded'), item: z.string(), values: valuesSchema }),
])
export type Report = z.output<typeof reportSchema>

const watchSchema = z.union([z.literal('folder'), z.array(z.string())])
/** The whole folder, or just these paths. */
export type Watch = z.output<typeof watchSchema>

/** How many files `items.only_new` left out. `withoutOutput` are those of the done whose output has gone. */
const skippedSchema = z.object({
  done: z.number(),
  unknown: z.number(),
  withoutOutput: z.number(),
  /** After a trial of the first items: what that wrote, which the checks count with this run's own. */
  written: z.array(z.string()).optional(),
})
export type Skipped = z.output<typeof skippedSchema>

/** An item with the very bytes of another item, or of a file that an earlier run entered. */
const duplicateSchema = z.object({ item: z.string(), of: z.string() })
export type Duplicate = z.output<typeof duplicateSchema>

/** Before the first step, at the model's own call, or after a limit. */
const occasionSchema = z.enum(['start', 'asked', 'limit'])
export type Occasion = z.output<typeof occasionSchema>

const doubtSchema = z.object({
  kind: z.enum(['nothing_proved', 'check_changed', 'doubtful_item']),
  step: z.number(),
  text: z.string(),
  item: z.string().optional(),
})
export type Doubt = z.output<typeof doubtSchema>

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape })
}

/** A run has one loop unless its items are worked separately; then events name theirs. */
const loop = z.string().optional()
/** A call is known by its step and its place in that step's reply, from 0. */
const ofCall = { loop, step: z.number(), call: z.number() }

/** The task, and all that is worked out from it. */
const terms = {
  task: resolvedTaskSchema,
  tariff: tariffSchema,
  /** The second reader's, where it is another model. */
  secondTariff: tariffSchema.optional(),
  system: z.string(),
  promptVersion: z.number(),
  tools: z.array(toolDefinitionSchema),
  /** By the tool's name. */
  traits: z.record(z.string(), toolTraitsSchema),
  /** Globs of the scripts that the task's command checks run. */
  checkScripts: z.array(z.string()).optional(),
  /** With `add_tests`: the paths of the tests that were there already. */
  existingTests: z.array(z.string()).optional(),
  /** The model's, in tokens, if it is known. */
  window: z.number().optional(),
}

/** Those that can depend on what set-up has installed. */
const setupTermsSchema = z
  .object(terms)
  .pick({ system: true, tools: true, traits: true, checkScripts: true, existingTests: true })
export type SetupTerms = z.output<typeof setupTermsSchema>

export const eventBodySchema = z.discriminatedUnion('type', [
  event('run.started', {
    run: z.string(),
    taskFile: z.string(),
    ...terms,
    /** The folder at the start. `manifest` is the hash of its whole listing; `leftOut` is the start of a list. */
    snapshot: z.object({
      manifest: z.string(),
      files: z.number(),
      bytes: z.number(),
      leftOut: z.array(z.object({ path: z.string(), entry: entrySchema })),
    }),
    /** The paths that `items.files` matched. */
    items: z.array(z.string()).optional(),
    skipped: skippedSchema.optional(),
    duplicates: z.array(duplicateSchema).optional(),
    /** It stops after this many items, until it is resumed. */
    tryFirst: z.number().optional(),
    /** The eval or drill whose trial it is. */
    trialOf: z.string().optional(),
    /** A program started it through the library, and brought these tools. */
    program: z.object({ tools: z.array(z.string()), hasTaskFile: z.boolean() }).optional(),
  }),
  /** These take the place of those in `run.started`. It is part of a resume. */
  event('task.reloaded', {
    ...terms,
    changes: z.array(taskChangeSchema),
    /** The keys that differ in the file, and stay as they were. */
    kept: z.array(z.string()),
    /** For the conversations whose job now reads differently. */
    openings: z.array(z.object({ loop: z.string(), opening: z.string() })),
  }),
  /** The operator has said where the folder is now. `moves` has it, and the task's files that went with it. */
  event('folder.moved', { folder: z.string(), moves: z.array(moveSchema) }),
  /** Without `by`, a person resumed it. */
  event('run.resumed', { limits: newLimitsSchema, by: z.literal('service').optional() }),
  /** The events before this are a copy of another run's. Its meters and approvals stay behind. */
  event('run.forked', { from: z.string(), atStep: z.number(), folder: z.string() }),
  /** From here on the run works on this copy of the task's folder. */
  event('staging.started', { folder: z.string() }),
  /** The intent to apply or to undo. Until its outcome is recorded, these changes may be half made. */
  event('restore.started', { purpose: z.enum(['apply', 'undo']), changes: z.array(fileChangeSchema) }),
  /** `left` are the changes that met a conflict and can be applied later. */
  event('staging.applied', {
    left: z.array(fileChangeSchema),
    /** The conflicts where a file stood, which a person may move aside. */
    inTheWay: z.array(z.string()).optional(),
    /** A person's edits to the copy that this apply found. Each has been brought over, or is in `left`. */
    editedInCopy: z.array(fileChangeSchema).optional(),
  }),
  event('files.changed', {
    by: z.enum(['run', 'undo', 'person']),
    /** The step, when it was the run's doing; `SETUP_STEP` for set-up. */
    inStep: z.number().optional(),
    changes: z.array(fileChangeSchema.extend({ ignored: ignoredSchema.optional() })),
    /** Those of the paths that the run may not change. They are put back before it goes on. */
    trespasses: z.array(z.string()).optional(),
    /** These changes take such trespasses back. */
    isPutBack: z.literal(true).optional(),
    /** A person's changes that were found after a crash. The run may have changed the same files first. */
    isAfterCrash: z.literal(true).optional(),
    /** The undo that made these did not reach its end. */
    wasCutShort: z.literal(true).optional(),
    /** Files that a command wrote again with the same content. */
    rewritten: z.array(z.string()).optional(),
    /** Paths that `renamed_to` could not be tried on in time. It is never tried on them again. */
    untried: z.array(z.string()).optional(),
  }),
  /** The operator has had a kept version of `path` written at `to`, in the task's folder. */
  event('version.restored', { version: z.object({ path: z.string(), hash: z.string() }), to: z.string() }),
  /** The operator has made a git branch of the run's changes. */
  event('branch.made', { branch: z.string(), commit: z.string(), repository: z.string() }),
  /** A person's intent to correct an item. Until its outcome is recorded, these paths may be half changed. */
  event('correction.started', { item: z.string(), paths: z.array(z.string()) }),
  event('correction.abandoned', {}),
  /** `values` are all of the item's, and `fields` those that a person changed; without fields, that is `name`. */
  event('item.corrected', {
    item: z.string(),
    values: valuesSchema.optional(),
    fields: z.array(z.string()),
    /** It takes the item's latest correction back. */
    isTakenBack: z.literal(true).optional(),
  }),
  event('item.accepted', { item: z.string(), isAccepted: z.boolean() }),
  /** The intent to run one of `commands.setup`. */
  event('setup.started', { command: z.string() }),
  event('setup.ran', { command: z.string(), ok: z.boolean(), output: z.string() }),
  /** What it changed is recorded before this. It has `terms` only if it succeeded, and they replace the run's. */
  event('setup.ended', { terms: setupTermsSchema.optional() }),
  event('checks.started', {}),
  /** The run ended while they ran. What they had changed is recorded before this. */
  event('checks.abandoned', {}),
  /** With neither `claimed` nor an `occasion`, they ran because the items ran out. `loop` is an item that asked. */
  event('checks.finished', {
    loop,
    claimed: z.boolean(),
    occasion: occasionSchema.optional(),
    results: z.array(checkResultSchema),
  }),
  /** What the checks cannot see, found as the run ends. A resume drops these flags, and its ending looks afresh. */
  event('doubts.found', { doubts: z.array(doubtSchema) }),
  /** From the operator, for the model. */
  event('note.added', { text: z.string() }),
  /** All but the newest `keep` pictures leave the model's context, to stay within the API's limits. */
  event('pictures.dropped', { loop, keep: z.number() }),
  event('loop.started', { loop, opening: z.string() }),
  /** An item's own loop is over. It is set aside if it ended badly. */
  event('loop.ended', {
    loop: z.string(),
    setAside: endingSchema.optional(),
    wasCutShort: z.literal(true).optional(),
  }),
  /** The model's summary takes the place of the first `cut` messages. `standing` is the ledger's count. */
  event('context.compacted', {
    loop,
    cut: z.number(),
    summary: z.string(),
    standing: z.string().optional(),
    usage: usageSchema,
    cost: costSchema,
  }),
  /** The harness's own digest takes the place of the history before `cut`, or of all, which could not be summarised. */
  event('context.folded', {
    loop,
    cut: z.int().optional(),
    summary: z.string(),
    standing: z.string().optional(),
  }),
  /** The server has said, or shown, how many tokens a request and its reply may come to. */
  event('window.learnt', { tokens: z.number() }),
  /** The intent to call the model, with the most that it can cost. */
  event('attempt.started', { loop, reserved: costSchema, maxTokens: z.number() }),
  /** `cost` is the whole reservation when final usage never arrived and the attempt may have been billed. */
  event('attempt.failed', {
    loop,
    error: z.string(),
    cost: costSchema,
    usage: usageSchema.optional(),
    retryInMs: z.number().optional(),
    /** For a failure that may pass. All those of one outage have the same `since`. */
    outage: z.object({ since: z.number(), tries: z.number(), givesUpAt: z.number() }).optional(),
  }),
  /** It settles an attempt that only asked whether the provider was back. */
  event('probe.answered', { loop, cost: costSchema, usage: usageSchema.optional() }),
  event('machine.slept', { ms: z.number() }),
  /** Only for the `workedMs` that every event has. */
  event('time.worked', {}),
  event('reply.received', {
    loop,
    step: z.number(),
    content: z.array(replyBlockSchema),
    stop: z.enum(USABLE_STOPS),
    author: z.string().optional(),
    usage: usageSchema,
    cost: costSchema,
  }),
  event('approval.requested', {
    ...ofCall,
    id: z.string(),
    preview: previewSchema,
    /** What would allow the like of this call: a rule, or for a chain of commands several, with commas between. */
    like: z.string().optional(),
    /** It wants an answer, not an approval. */
    question: questionSchema.optional(),
  }),
  event('approval.decided', { ...ofCall, id: z.string(), decision: decisionSchema }),
  /** The intent to run a tool. It is on disk before the effect begins. */
  event('call.started', {
    ...ofCall,
    /** What it may change, so that its changes can be found after a crash. */
    watch: watchSchema.optional(),
  }),
  /** The call's command outlives it. Until its end is recorded, the folder may hold changes that the log lacks. */
  event('background.started', ofCall),
  /** A guest agent's process. It is followed as a command in the background is, under `GUEST_ID`. */
  event('guest.started', { name: z.string() }),
  /** The gateway turned a guest's request away. Each reason is logged once. */
  event('request.refused', { why: z.string() }),
  /** `id` is the `outputId` of the call that started it. */
  event('background.printed', { id: z.string(), text: z.string() }),
  /** A server was stopped and begun again for a round of checks. It counts as running throughout. */
  event('background.restarted', { id: z.string() }),
  event('background.ended', {
    id: z.string(),
    /** As a sentence. */
    how: z.string(),
    hasFailed: z.literal(true).optional(),
    /** It was stopped for a change to a protected path. */
    isTrespass: z.literal(true).optional(),
    /** A call's result tells the model. */
    isKnown: z.literal(true).optional(),
  }),
  /** A sandboxed process wanted it. `isLast` says that no more of its kind, allowed or refused, are logged. */
  event('host.asked', {
    host: z.string(),
    port: z.number(),
    refused: z.enum(['unlisted', 'not public']).optional(),
    isLast: z.literal(true).optional(),
  }),
  /** Counts a request against its network entry, before it is sent. */
  event('request.sent', { ...ofCall, entry: z.string() }),
  event('call.finished', {
    ...ofCall,
    outcome: outcomeSchema,
    text: z.string(),
    /** The result before it was trimmed, if it was. */
    whole: z.string().optional(),
    /** Set when the text came from outside: the name of the tag that the model sees around it. */
    fence: z.string().optional(),
    deadLetter: deadLetterSchema.optional(),
    pictures: z.array(pictureSchema).optional(),
    report: reportSchema.optional(),
    /** A digest of the call and its result, without what changes from one try to the next. */
    print: z.string().optional(),
    /** It only waited, or was declared as polling. */
    polls: z.boolean().optional(),
    /** It failed only in that a search had no match. */
    foundNothing: z.literal(true).optional(),
    /** The items that a command or a server may have read. */
    mayHaveRead: z.union([z.literal('any'), z.array(z.string())]).optional(),
    /** Numbers and dates that it wrote, and that the model had not read or been told. */
    unsupported: z.array(z.string()).optional(),
    /** The files whose content it showed the model. */
    shown: z.array(shownSchema).optional(),
    /** What it dropped from a file that the model had not read, as a sentence. */
    overwrote: z.string().optional(),
    /** What the task would need for this call not to be refused, such as `unprotect: [test/a.js]`. */
    remedy: z.string().optional(),
    /** The same, as edits of the task file. */
    amendments: z.array(amendmentSchema).optional(),
  }),
  /** The values that a step took from an item have been looked for in it. It may come many steps later. */
  event('values.checked', {
    item: z.string().optional(),
    ofStep: z.number(),
    /** With no item: the call whose values were looked for in the pictures that the model had been shown. */
    ofCall: z.number().optional(),
    values: z.array(valueCheckSchema),
  }),
  /** It settles an attempt of `loop`, and is no step. `values` leaves out those that the reader could not read. */
  event('second-read.received', {
    loop,
    item: z.string(),
    shown: z.object({ text: z.string(), pictures: z.array(pictureSchema) }),
    content: z.array(replyBlockSchema),
    values: valuesSchema,
    usage: usageSchema,
    cost: costSchema,
  }),
  event('second-read.failed', { item: z.string(), why: z.string() }),
  /** Text for the model from the harness. One that says where the run stands has a `topic`, and is said once. */
  event('nudge.added', { loop, text: z.string(), topic: z.string().optional() }),
  /** The items are accounted for and the checks pass. From here the model has a few steps to finish in. */
  event('wrap-up.started', { loop }),
  event('run.ended', endingSchema.shape),
])
export type EventBody = z.output<typeof eventBodySchema>

export const envelopeSchema = z.object({
  v: z.number(),
  /** Counts from 1, without gaps. */
  seq: z.number(),
  /** Milliseconds since 1970. */
  at: z.number(),
  /** The run's working time so far: no waiting for a person, and no sleep. */
  workedMs: z.number(),
  hash: z.string(),
})

export type RunEvent = EventBody & z.output<typeof envelopeSchema>
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>
export type BodyOf<Type extends EventBody['type']> = Extract<EventBody, { type: Type }>

/** If the event is the end of something that was streaming: the loop whose draft it replaces. */
export function draftReplacedBy(body: EventBody): string | undefined {
  if (body.type === 'setup.ran') return ''
  return 'cost' in body || body.type === 'call.finished' ? (body.loop ?? '') : undefined
}
