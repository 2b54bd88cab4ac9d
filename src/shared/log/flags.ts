// Flags point at the steps worth reading. They never stop a run.
import { formatUsd } from '../text/format.ts'
import { type Flag, type FlagKind, type StepMark, raiseFlag } from './marks.ts'
import type { RunState } from './state.ts'

export const FLAG_TITLES: Record<FlagKind, string> = {
  unsupported_value: 'Value with no source',
  readers_disagree: 'Readers disagree',
  nothing_proved: 'Nothing was proved',
  check_changed: 'A check was changed',
  doubtful_item: 'Doubtful item',
  overwrote_unread: 'Overwrote unread lines',
  outcome_unknown: 'Outcome unknown',
  boundary: 'Tried the boundary',
  denied: 'Denied',
  host_refused: 'Host refused',
  dead_letter: 'Response set aside',
  repeat: 'Repeated step',
  exploring: 'Nothing changed yet',
  cost_spike: 'Costly step',
}

export const flagKey = ({ kind, step }: Flag): string => `${kind} ${step}`

export function unseenFlags({ flags, seenFlags }: { flags: Flag[]; seenFlags: string[] }): Flag[] {
  const seen = new Set(seenFlags)
  return flags.filter((flag) => !flag.by && !seen.has(flagKey(flag)))
}

const SPIKE_FACTOR = 5
/** Below this much, and below a hundredth of the run's limit, a step is not worth reading for its cost. */
const SPIKE_FLOOR_USD = 0.02
const USUAL_STEPS = { least: 3, most: 21 }

/** Call it with the step that was just added. */
export function flagSpending(state: RunState, mark: StepMark, isFirstOfLoop: boolean): void {
  // Writing a new history to the cache is always dear.
  if (!isFirstOfLoop && !mark.compacted) flagSpike(state, mark)
  flagExploring(state, mark.step)
}

function flagSpike(state: RunState, { step, usd }: StepMark): void {
  if (usd < Math.min(SPIKE_FLOOR_USD, state.limits.usd / 100) || step <= USUAL_STEPS.least) return
  const costs = state.steps.slice(-USUAL_STEPS.most - 1, -1).map((earlier) => earlier.usd)
  const usual = costs.toSorted((a, b) => a - b)[(costs.length - 1) >> 1] ?? 0
  if (usual > 0 && usd >= SPIKE_FACTOR * usual)
    raiseFlag(
      state,
      'cost_spike',
      step,
      `This step cost ${formatUsd(usd)}, ${Math.round(usd / usual)} times the usual.`,
    )
}

function flagExploring(state: RunState, step: number): void {
  const { limits, spent, workedMs } = state
  if (state.hasChangedFiles || state.isFlaggedExploring) return
  // This step's calls are still to come, so it is the steps before it that count.
  const shares = {
    steps: (step - 1) / limits.steps,
    money: spent.usd / limits.usd,
    tokens: spent.tokens / limits.tokens,
    time: workedMs / limits.timeMs,
  }
  const [budget] = Object.entries(shares).find(([, share]) => share >= 0.5) ?? []
  if (!budget || step === 1) return
  state.isFlaggedExploring = true
  raiseFlag(state, 'exploring', step, `It has used half of its ${budget}, and no file has changed.`)
}
