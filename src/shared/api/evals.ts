// Running suites and drills, and keeping their scores.
// An eval's start, progress, end and deletion arrive as `changed` notices whose `runs` include its id.
import { z } from 'zod'
import { method, path } from './method.ts'
import { type EvalRecord, MAX_TRIALS } from '../task/evals.ts'
import type { EvalCost } from '../views/eval-cost.ts'
import type { DrillReport } from '../views/drills.ts'

const id = z.string()
/** A suite's file, and what takes the place of its own figures this once. */
const order = {
  path,
  trials: z.int().min(1).max(MAX_TRIALS).optional(),
  usd: z.number().positive().optional(),
}

export const EVALS_API = {
  /** Newest first, from every process. A trial's run may have been deleted since. */
  evals: method({}).returns<EvalRecord[]>(),
  /** Reads the suite and its tasks, and spends nothing. */
  estimateEval: method(order).returns<EvalCost>(),
  /** Answers once the suite and its tasks have been checked; the trials go on behind. */
  startEval: method(order).returns<{ id: string }>(),
  /** The bundled suite, which needs no key. It always has the same `suite`, so its runs make a history. */
  startExampleEval: method({}).returns<{ id: string }>(),
  /** Whichever process holds it. Trials that had not ended are cut off. */
  stopEval: method({ id }).returns(),
  /** With its trials' runs. Refused while it is running. */
  deleteEval: method({ id }).returns(),
  /**
   * Writes a suite, a task and the folder as it was at the run's start into `folder`, which must be new or
   * empty; by default, into Nightdesk's home. `path` is the suite's file. `notes` are sentences for the
   * operator: what the case expects, and what could not be taken along.
   */
  saveAsEval: method({ run: z.string(), folder: path.optional() }).returns<{
    path: string
    notes: string[]
  }>(),
  /** Answers when every drill has ended. It sends no page. */
  drillTask: method({ path }).returns<DrillReport>(),
}
