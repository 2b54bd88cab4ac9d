// The statistics of an eval. A few trials say little, and these say how little.
import type { CaseRecord, EvalRecord, Trial, TrialOutcome } from '../task/evals.ts'
import { sum } from '../text/numbers.ts'

/** For 95% intervals. */
const Z = 1.959964
/** A difference is more than noise if chance would give it less often than this. */
const BY_CHANCE = 0.05
const ROUNDING = 1e-7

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

/** Only none and all read as 0% and 100%. */
export function percent(share: number): string {
  const whole = Math.round(share * 100)
  if (whole === 0 && share > 0) return '<1%'
  return whole === 100 && share < 1 ? '>99%' : `${whole}%`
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

/** Fisher's exact test, two-sided: how often chance alone splits the passes at least this unevenly. */
export function chanceOfSplit(one: Score, other: Score): number {
  const passes = one.passed + other.passed
  const least = Math.max(0, passes - other.trials)
  // The logarithm of each split's weight, from the one before, since the weights themselves overflow.
  const logs = [0]
  for (let k = least; k < Math.min(passes, one.trials); k++) {
    const ratio = ((one.trials - k) * (passes - k)) / ((k + 1) * (other.trials - passes + k + 1))
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio))
  }
  const [seen, peak] = [logs[one.passed - least] ?? 0, Math.max(...logs)]
  const weight = (some: number[]): number => sum(some.map((log) => Math.exp(log - peak)))
  return weight(logs.filter((log) => log <= seen + ROUNDING)) / weight(logs)
}

/** How much the pass rate moved. `isTooFew`: with so few trials, no result would have been more than noise. */
export function differenceOf(
  before: Score,
  after: Score,
): { change: number; isNoise: boolean; isTooFew: boolean } | null {
  if (before.rate === null || after.rate === null) return null
  const starkest = chanceOfSplit({ ...before, passed: 0 }, { ...after, passed: after.trials })
  return {
    change: after.rate - before.rate,
    isNoise: chanceOfSplit(before, after) >= BY_CHANCE - ROUNDING,
    isTooFew: starkest >= BY_CHANCE - ROUNDING,
  }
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
