// What a run has used, worded the same wherever it is shown.
import { formatCount, formatDuration, formatUsd, plural } from '../text/format.ts'
import type { Summary } from './summary.ts'

type Steps = Pick<Summary, 'steps' | 'inherited_steps'>
type Spend = Pick<Summary, 'usd' | 'simulated'>

/** Such as "3 steps", or for a fork "3 steps (+5 inherited)". */
export const stepsInWords = ({ steps, inherited_steps }: Steps): string =>
  plural(steps - inherited_steps, 'step') +
  (inherited_steps > 0 ? ` (+${formatCount(inherited_steps)} inherited)` : '')

export const spendInWords = ({ usd, simulated }: Spend): string =>
  `${formatUsd(usd)}${simulated ? ' (simulated)' : ''}`

export const usageInWords = (run: Steps & Spend & Pick<Summary, 'worked_ms'>): string =>
  [stepsInWords(run), spendInWords(run), formatDuration(run.worked_ms)].join(' · ')
