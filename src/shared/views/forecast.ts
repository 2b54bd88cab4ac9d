// What the rest of a run's items should take, going by those that have had their own loop.
import { formatDuration, formatUsd, plural } from '../text/format.ts'
import type { RunState } from '../log/state.ts'

export interface Forecast {
  items: number
  steps: number
  tokens: number
  usd: number
  ms: number
}

export function forecastOf({ ledger, spent, steps }: RunState): Forecast | null {
  if (!ledger || ledger.loops.ended === 0 || ledger.counts.left === 0) return null
  const { loops, counts, rules } = ledger
  const scale = counts.left / loops.ended
  return {
    items: counts.left,
    steps: Math.ceil(steps.length * scale),
    tokens: Math.ceil(spent.tokens * scale),
    usd: spent.usd * scale,
    ms: Math.ceil((loops.workedMs * scale) / Math.min(rules.parallel, counts.left)),
  }
}

export const describeForecast = ({ items, usd, ms }: Forecast): string =>
  `the ${plural(items, 'item')} left should cost about ${formatUsd(usd)} and take about ${formatDuration(ms)}`
