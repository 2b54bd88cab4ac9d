// What running a suite will cost, in the same words wherever it is about to be started.
import { formatCount, formatUsd, plural } from '../text/format.ts'

/** Real money only: a scripted case counts for nothing. */
export interface EvalCost {
  name: string
  cases: number
  /** Of each case. */
  trials: number
  capUsd: number
  /** Null while nothing says what a trial of some case costs. */
  likelyUsd: number | null
  /** If every trial spent its task's whole limit. */
  limitsUsd: number
  /** Of the daily ceiling, if there is one. */
  leftTodayUsd: number | null
}

export const mostUsdOf = ({ capUsd, limitsUsd }: EvalCost): number => Math.min(capUsd, limitsUsd)

export function describeEvalCost(cost: EvalCost): string {
  const { cases, trials, likelyUsd } = cost
  const size = `${plural(cases, 'case')}, ${plural(trials, 'trial')}${cases > 1 ? ' each' : ''}.`
  const most = mostUsdOf(cost)
  if (most === 0) return `${size} It costs nothing.`
  if (likelyUsd === null)
    return `${size} It costs at most ${formatUsd(most)}; the likely cost is not known yet.`
  return `${size} It will likely cost about ${formatUsd(Math.min(likelyUsd, most))}, and at most ${formatUsd(most)}.`
}

/** Says so if the suite's budget or the daily ceiling may not cover every trial. */
export function shortfallOf(cost: EvalCost): string | null {
  const { cases, trials, capUsd, likelyUsd, limitsUsd, leftTodayUsd } = cost
  const room = Math.min(capUsd, leftTodayUsd ?? Infinity)
  const isDaily = room < capUsd
  const money = isDaily
    ? `The ${formatUsd(room)} left of the daily ceiling`
    : `The suite's budget of ${formatUsd(room)}`
  if (likelyUsd === null)
    return isDaily && room < limitsUsd
      ? `${money} may run out first. No more trials start once it does.`
      : null
  if (likelyUsd <= room) return null
  const planned = cases * trials
  const covered = Math.floor((planned * room) / likelyUsd)
  const share = covered === 0 ? 'may not cover even one trial' : `covers about ${formatCount(covered)}`
  const remedy = isDaily ? 'raise the ceiling in Settings' : 'raise the budget'
  return `${plural(planned, 'trial needs', 'trials need')} about ${formatUsd(likelyUsd)}. ${money} ${share}. ${covered === 0 ? 'To score any,' : 'Run fewer trials, or'} ${remedy}.`
}
