// The statistics of an eval. A few trials say little, and these say how little.
import type { CaseRecord, EvalRecord, Trial, TrialOutcome } from '../task/evals.ts'

/** For 95% intervals. */
const Z = 1.959964

export interface Interval {
  low: number
  high: number
}

export function wilson(passed: number, trials: number): Interval {
  if (trials === 0) return { low: 0, high: 1 }
  const centre = passed + (Z * Z) / 2
  const spread = Z * Math.sqrt((passed * (trials - passed)) / trials + (Z * Z) / 4)
  const scale = trials + Z * Z
  return {
    low: passed === 0 ? 0 : (centre - spread) / scale,
    high: passed === trials ? 1 : (centre + spread) / scale,
  }
}

/** The chance that k trials all pass: the share of all sets of k that did. Null with fewer than k trials. */
export function allPass(passed: number, trials: number, k: number): number | null {
  if (k > trials) return null
  let chance = 1
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (trials - drawn)
  return chance
}

export interface Score {
  planned: number
  /** Those that passed or failed. */
  trials: number
  passed: number
  cutOff: number
  apiErrors: number
  rate: number | null
  interval: Interval
  usd: number
  /** Means over the trials that count. */
  meanUsd: number | null
  meanSteps: number | null
  /** `incomplete`: fewer than half of the planned trials count. */
  verdict: 'passed' | 'failed' | 'incomplete'
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

export function scoreOf({ trials: all }: CaseRecord, minPassRate: number): Score {
  const having = (...outcomes: TrialOutcome[]) => all.filter(({ outcome }) => outcomes.includes(outcome))
  const counted = having('passed', 'failed')
  const [trials, passed] = [counted.length, having('passed').length]
  const mean = (total: number): number | null => (trials > 0 ? total / trials : null)
  const isEnough = trials * 2 >= all.length
  return {
    planned: all.length,
    trials,
    passed,
    cutOff: having('cut_off').length,
    apiErrors: having('api_error').length,
    rate: mean(passed),
    interval: wilson(passed, trials),
    usd: sum(all.map(({ usd }) => usd)),
    meanUsd: mean(sum(counted.map(({ usd }) => usd))),
    meanSteps: mean(sum(counted.map(({ steps }) => steps))),
    verdict: isEnough ? (passed / trials >= minPassRate ? 'passed' : 'failed') : 'incomplete',
  }
}

export const trialsOf = ({ cases }: EvalRecord): Trial[] => cases.flatMap(({ trials }) => trials)

export const spentOn = (record: EvalRecord): number => sum(trialsOf(record).map(({ usd }) => usd))

export function progressOf(record: EvalRecord): { ended: number; planned: number } {
  const trials = trialsOf(record)
  const ended = trials.filter(({ outcome }) => outcome !== 'waiting' && outcome !== 'running')
  return { ended: ended.length, planned: trials.length }
}

/** How much the pass rate moved, with Newcombe's interval. It is within noise if that takes in zero. */
export function differenceOf(
  before: Score,
  after: Score,
): (Interval & { change: number; isNoise: boolean }) | null {
  if (before.rate === null || after.rate === null) return null
  const change = after.rate - before.rate
  const low = change - Math.hypot(after.rate - after.interval.low, before.interval.high - before.rate)
  const high = change + Math.hypot(after.interval.high - after.rate, before.rate - before.interval.low)
  return { change, low, high, isNoise: low <= 0 && high >= 0 }
}

/** With `compare`: each case's results, the first contender's first. */
export function comparisonsOf({ cases }: EvalRecord): [name: string, results: CaseRecord[]][] {
  const compared = cases.filter((result) => result.compared)
  return [...Map.groupBy(compared, (result) => result.compared?.case ?? '')]
}

/** How a contender did on a case, beside the first. */
export function describeRivalry(first: CaseRecord, other: CaseRecord): string {
  const [firstName, name] = [first, other].map(({ compared }) => compared?.contender)
  const difference = differenceOf(scoreOf(first, 0), scoreOf(other, 0))
  if (!difference) return `${name} cannot be compared with ${firstName} until both have a trial that counts.`
  const { change, isNoise } = difference
  if (change === 0) return `${name} passed as often as ${firstName}.`
  return `${name} passed ${change > 0 ? 'more' : 'less'} often than ${firstName}, by ${isNoise ? 'no more than chance could explain' : 'more than noise'}.`
}
