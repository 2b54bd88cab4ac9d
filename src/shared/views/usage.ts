// What a run has used, worded the same wherever it is shown.
import { formatCount, formatDuration, formatUsd, plural } from '../text/format.ts'
import type { Summary } from './summary.ts'

type Steps = Pick<Summary, 'steps' | 'inherited_steps'>
type Spend = Pick<Summary, 'usd' | 'simulated'>

export const inheritedInWords = (steps: number): string | false =>
  steps > 0 && `+${formatCount(steps)} inherited`

/** Such as "3 steps", or for a fork "3 steps (+5 inherited)". */
export function stepsInWords({ steps, inherited_steps }: Steps): string {
  const inherited = inheritedInWords(inherited_steps)
  return plural(steps - inherited_steps, 'step') + (inherited ? ` (${inherited})` : '')
}

export const spendInWords = ({ usd, simulated }: Spend): string =>
  `${formatUsd(usd)}${simulated ? ' (simulated)' : ''}`

export const usageInWords = (run: Steps & Spend & Pick<Summary, 'worked_ms'>): string =>
  [stepsInWords(run), spendInWords(run), formatDuration(run.worked_ms)].join(' · ')
