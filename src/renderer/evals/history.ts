import type { CaseRecord, EvalRecord } from '../../shared/task/evals.ts'
import { type Score, scoreOf } from '../../shared/views/scores.ts'
import { formatWhen } from '../components/when.ts'

/** An eval run, numbered from the oldest that its suite still has. */
export type EvalRun = EvalRecord & { number: number }

/** One case in one eval run. */
export interface Result {
  run: EvalRun
  record: CaseRecord
  score: Score
}

/** Each suite's runs. Like `records`, the suites and their runs are newest first. */
export function bySuite(records: EvalRecord[]): EvalRun[][] {
  return [...Map.groupBy(records, ({ suite }) => suite).values()].map((runs) =>
    runs.map((run, index) => ({ ...run, number: runs.length - index })),
  )
}

export const resultsOf = (run: EvalRun): Result[] =>
  run.cases.map((record) => ({ run, record, score: scoreOf(record, run.minPassRate) }))

export function resultIn(run: EvalRun, name: string): Result | undefined {
  const record = run.cases.find((one) => one.name === name)
  return record && { run, record, score: scoreOf(record, run.minPassRate) }
}

/** The latest before `result` in which a trial started, since only such a one knows how it was set up. */
export const earlierThan = (result: Result, history: Result[]): Result | undefined =>
  history.findLast(
    ({ run, record }) => run.number < result.run.number && record.trials.some((trial) => trial.run),
  )

export const labelOf = ({ number, startedAt }: EvalRun): string => `Run ${number}, ${formatWhen(startedAt)}`

export const evalRoute = (id: string, against?: string): string =>
  `/evals/${id}${against ? `?against=${against}` : ''}`

export const isScripted = ({ cases }: EvalRecord): boolean => cases.every(({ simulated }) => simulated)
