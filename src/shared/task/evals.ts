// Suites, and what running one comes to.
import { z } from 'zod'
import { type Reason, REASONS } from '../log/endings.ts'
import { listOf, orNumber, text, oneOf } from './schema-parts.ts'
import { checkFields } from './checks.ts'
import { atMost, count, dollars, dollarsOrFree } from '../text/units.ts'
import { type AgentKind, agentSchema } from './agent.ts'
import { EFFORTS, priceSchema, fileVersion } from './task.ts'

export const MAX_TRIALS = 1000
export const MAX_CASES = 200
/** Over all of a suite's cases. */
export const MAX_TRIALS_IN_ALL = 2000
export const MAX_CONTENDERS = 10
const MAX_PARALLEL = 32

const RATE_HELP = 'must be between 0 and 1, such as 0.8, or a share such as 80%'
const rate = z.preprocess(
  (value: number | string) =>
    typeof value === 'string'
      ? Number(value.replace(',', '.').replace('%', '').trim() || NaN) / (value.includes('%') ? 100 : 1)
      : value,
  z.number(RATE_HELP).min(0, RATE_HELP).max(1, RATE_HELP),
)

const graderSchema = z
  .strictObject({ ...checkFields, never_called: text.optional(), max_steps: count(0).optional() })
  .refine(
    ({ count: _count, schema: _schema, ...kinds }) =>
      Object.values(kinds).filter((kind) => kind !== undefined).length === 1,
    'must have exactly one of command, files, unchanged, never_called and max_steps',
  )
  .refine(
    (grader) => grader.files !== undefined || (grader.count === undefined && grader.schema === undefined),
    'can have count and schema only with files',
  )
export type Grader = z.output<typeof graderSchema>

const faultText = orNumber(z.string('must be text')).optional()
const faultSchema = z
  .strictObject({ tool: text, result: faultText, error: faultText, times: count().optional() })
  .refine(
    ({ result, error }) => (result === undefined) !== (error === undefined),
    'must have either result or error',
  )
export type Fault = z.output<typeof faultSchema>

const caseSchema = z.strictObject({
  task: text,
  name: orNumber(text).optional(),
  expect: oneOf(REASONS).optional(),
  likely_usd: dollarsOrFree.optional(),
  graders: listOf(graderSchema),
  faults: listOf(faultSchema),
})
export type Case = z.output<typeof caseSchema>

/** An agent and a model to try every case with. */
const contenderSchema = z.strictObject({
  name: orNumber(text).optional(),
  agent: agentSchema.optional(),
  provider: text.optional(),
  model: text.optional(),
  effort: oneOf(EFFORTS).optional(),
  price: priceSchema.optional(),
})
export type Contender = z.output<typeof contenderSchema>

export const suiteSchema = z.strictObject({
  version: fileVersion,
  name: orNumber(text).optional(),
  trials: atMost(MAX_TRIALS).default(10),
  usd: dollars.default(5),
  min_pass_rate: rate.default(0.8),
  parallel: atMost(MAX_PARALLEL).default(4),
  compare: listOf(contenderSchema).refine(
    ({ length }) => length <= MAX_CONTENDERS,
    `can have at most ${MAX_CONTENDERS} entries`,
  ),
  cases: z
    .array(caseSchema, 'must be a list of cases, each with its task')
    .min(1, 'needs at least one case')
    .max(MAX_CASES, `can have at most ${MAX_CASES} cases`),
})
export type Suite = z.output<typeof suiteSchema>

export interface Failure {
  title: string
  detail: string
  /** The step to look at. */
  step?: number
}

/** Only `passed` and `failed` say anything about the agent. */
export type TrialOutcome = 'waiting' | 'running' | 'passed' | 'failed' | 'cut_off' | 'api_error'

export interface Trial {
  /** Null if it never started. */
  run: string | null
  outcome: TrialOutcome
  reason: Reason | null
  /** Why it did not pass. */
  failures: Failure[]
  usd: number
  steps: number
  /** Release 0.1.0 left these out. `ms` takes in the copying and the grading. */
  startedAt?: number
  ms?: number
}

export interface CaseRecord {
  name: string
  /** As the suite has it. */
  task: string
  /** With `compare`: the two parts of `name`. */
  compared?: { case: string; contender: string }
  /** Release 0.1.0 had only the built-in loop, and left it out. */
  agent?: AgentKind
  model: string
  simulated: boolean
  /** Scores are comparable only while these, the agent and the model stay the same. */
  promptVersion: number
  tools: string[]
  /** A fingerprint of each of the task's keys, and of `files`, `graders` and `faults`, once a trial has started. */
  marks?: Record<string, string>
  trials: Trial[]
}

export interface EvalRecord {
  id: string
  name: string
  /** The suite's file. Its runs together make a history. */
  suite: string
  startedAt: number
  status: 'running' | 'finished' | 'stopped' | 'interrupted'
  /** Why it stopped by itself: a trial could not be started or graded. */
  problem?: string
  capUsd: number
  minPassRate: number
  cases: CaseRecord[]
}
