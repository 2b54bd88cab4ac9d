// How large a suite saved from a run should be, going by what that run cost.
import type { RunEvent } from '../../shared/log/events.ts'
import type { RunState } from '../../shared/log/state.ts'
import { forecastOf } from '../../shared/views/forecast.ts'
import { MARGIN } from './allowance.ts'

/** As many trials as this buys, within the bounds below. */
const USUAL_USD = 5
const TRIALS = { least: 3, most: 10 }
const ROUND_UP_TO_USD = 0.5
const CUT_SHORT = new Set(['stopped', 'interrupted', 'error'])

export interface Size {
  trials: number
  usd: number
  /** Of one trial. Null if the run was cut short, so that a whole one could cost anything up to its limit. */
  likelyUsd: number | null
}

function likelyUsdOf(state: RunState): number | null {
  const { ending, spent, steps, fork, limits } = state
  // A fork's meters leave out the steps that it inherited, which a trial has to take.
  const inherited = steps.slice(0, fork?.atStep ?? 0).reduce((total, { usd }) => total + usd, 0)
  const rest = forecastOf(state)?.usd
  const isCutShort = !ending || ending.sharedCap || CUT_SHORT.has(ending.reason)
  if (isCutShort && rest === undefined) return null
  return Math.min(limits.usd, inherited + spent.usd + (rest ?? 0))
}

export function sizeFrom(state: RunState, events: Iterable<RunEvent>): Size {
  const likelyUsd = likelyUsdOf(state)
  if (likelyUsd === null) return { trials: TRIALS.least, usd: state.limits.usd, likelyUsd }
  // A step sets aside its worst case first, so the last trial needs that much beyond what it spends.
  let reserve = 0
  for (const event of events)
    if (event.type === 'attempt.started') reserve = Math.max(reserve, event.reserved.usd)
  const trials = Math.max(TRIALS.least, Math.min(TRIALS.most, Math.floor(USUAL_USD / likelyUsd)))
  const needed = trials * Math.min(state.limits.usd, likelyUsd * MARGIN) + reserve
  return {
    trials,
    usd: Math.max(1, Math.ceil(needed / ROUND_UP_TO_USD)) * ROUND_UP_TO_USD,
    likelyUsd: Number(likelyUsd.toPrecision(3)),
  }
}
