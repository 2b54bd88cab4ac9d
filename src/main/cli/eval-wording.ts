// An eval's results, as text for a terminal and as JSON.
import type { CaseRecord, EvalRecord, Failure, Trial } from '../../shared/task/evals.ts'
import { clip, formatUsd, plural } from '../../shared/text/format.ts'
import { roundedUsd } from '../../shared/text/numbers.ts'
import {
  allPass,
  comparisonsOf,
  describeRivalry,
  percent,
  progressOf,
  scoreOf,
  spentOn,
  trialsOf,
} from '../../shared/views/scores.ts'
import { indent } from './wording.ts'
import { BUILT_IN_AGENT } from '../../shared/task/agent.ts'

const IN_A_ROW = 5
const MAX_NAME = 40

const kOf = ({ cases }: EvalRecord): number => Math.min(IN_A_ROW, cases[0]?.trials.length ?? 1)

export const hasPassed = ({ status, cases, minPassRate }: EvalRecord): boolean =>
  status === 'finished' && cases.every((result) => scoreOf(result, minPassRate).verdict === 'passed')

export function failureText({ run }: Trial, { title, detail, step }: Failure): string {
  const where = run ? ` (run ${run}${step ? `, step ${step}` : ''})` : ''
  return `${title}${where}\n${indent(detail)}`
}

/** Each part is cut by itself, so that a long case leaves its contenders apart. */
const shortName = ({ name, compared }: CaseRecord): string =>
  (compared ? [compared.case, compared.contender] : [name]).map((part) => clip(part, MAX_NAME)).join(' · ')

export function trialLine(record: EvalRecord, result: CaseRecord, trial: Trial): string {
  const { ended, planned } = progressOf(record)
  const count = `${ended}/${planned}`.padStart(String(planned).length * 2 + 1)
  const outcome = trial.outcome.replace('api_error', 'API error').replace('_', ' ').padEnd(9)
  return `${count}  ${outcome}  ${trial.run}  ${shortName(result)} · ${plural(trial.steps, 'step')} · ${formatUsd(trial.usd)}`
}

function table(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  )
}

function rowOf(record: EvalRecord, result: CaseRecord): string[] {
  const score = scoreOf(result, record.minPassRate)
  const { passed, trials, rate, interval, meanUsd, meanSteps } = score
  const streak = allPass(passed, trials, kOf(record))
  return [
    shortName(result),
    score.verdict,
    `${passed}/${trials}`,
    rate === null
      ? '-'
      : `${percent(rate)} (${percent(interval.low).replace('%', '')}-${percent(interval.high)})`,
    streak === null ? '-' : percent(streak),
    meanUsd === null ? '-' : formatUsd(meanUsd),
    meanSteps?.toFixed(1) ?? '-',
    String(score.cutOff),
    String(score.apiErrors),
  ]
}

function firstOf({ name, trials }: CaseRecord, outcome: Trial['outcome'], what: string): string[] {
  const trial = trials.find((one) => one.outcome === outcome)
  const [failure] = trial?.failures ?? []
  return trial && failure ? ['', `${name}, ${what}:`, indent(failureText(trial, failure))] : []
}

function conclusionOf(record: EvalRecord): string {
  const { status, cases, minPassRate } = record
  if (status !== 'finished') return 'Stopped before the end.'
  if (hasPassed(record)) return `Passed: every case reached ${percent(minPassRate)}.`
  const count = (wanted: string): number =>
    cases.filter((result) => scoreOf(result, minPassRate).verdict === wanted).length
  const [failed, incomplete] = [count('failed'), count('incomplete')]
  return [
    failed > 0 && `Failed: ${plural(failed, 'case')} below ${percent(minPassRate)}.`,
    incomplete > 0 && `Incomplete: ${plural(incomplete, 'case')} with under half of the trials scored.`,
  ]
    .filter(Boolean)
    .join(' ')
}

export function evalText(record: EvalRecord): string {
  const { cases } = record
  const heads = ['Case', 'Verdict', 'Passed', 'Rate (95% CI)', `All of ${kOf(record)}`, 'Cost', 'Steps']
  const simulated = cases.filter((result) => result.simulated).length
  const aside = simulated === 0 ? '' : simulated === cases.length ? ' (simulated)' : ' (partly simulated)'
  // One that never started has a reason only if the money ran out.
  const [cutOff] = trialsOf(record).flatMap(({ outcome, reason, failures }) =>
    outcome === 'cut_off' && (reason ?? 'spend_limit') === 'spend_limit' ? failures : [],
  )
  return [
    '',
    ...table([[...heads, 'Cut off', 'API errors'], ...cases.map((result) => rowOf(record, result))]),
    'Cost and steps are means for a trial. Trials cut off or failed by the API are not scored.',
    ...comparisonsOf(record).flatMap(([name, [first, ...others]]) =>
      first ? others.map((other) => `${name}: ${describeRivalry(first, other)}`) : [],
    ),
    ...cases.flatMap((result) => [
      ...firstOf(result, 'failed', 'first failure'),
      ...firstOf(result, 'api_error', 'first API error'),
    ]),
    '',
    ...(cutOff ? [`Trials were cut off. ${cutOff.detail}`] : []),
    `${conclusionOf(record)} Spent ${formatUsd(spentOn(record))} of ${formatUsd(record.capUsd)}${aside}.`,
  ].join('\n')
}

function caseJson(record: EvalRecord, result: CaseRecord) {
  const {
    task,
    name,
    compared = null,
    agent = BUILT_IN_AGENT,
    model,
    simulated,
    promptVersion,
    tools,
  } = result
  const score = scoreOf(result, record.minPassRate)
  const { planned, trials, passed, rate, interval, verdict } = score
  const k = kOf(record)
  return {
    task,
    name,
    verdict,
    planned,
    trials,
    passed,
    cut_off: score.cutOff,
    api_errors: score.apiErrors,
    rate,
    interval,
    all_pass: { k, chance: allPass(passed, trials, k) },
    usd: roundedUsd(score.usd),
    mean_usd: score.meanUsd === null ? null : roundedUsd(score.meanUsd),
    mean_steps: score.meanSteps,
    compared,
    agent,
    model,
    simulated,
    prompt_version: promptVersion,
    tools,
    results: result.trials,
  }
}

export const evalJson = (record: EvalRecord) => ({
  eval: record.id,
  name: record.name,
  status: record.status,
  problem: record.problem ?? null,
  ok: hasPassed(record),
  usd: roundedUsd(spentOn(record)),
  cases: record.cases.map((result) => caseJson(record, result)),
})
