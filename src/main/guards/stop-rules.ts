// The rules that halt a run which goes round in circles, gets nowhere or keeps trying the boundary.
import type { Ending } from '../../shared/log/endings.ts'
import type { Ledger } from '../../shared/log/ledger.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import type { RunState } from '../../shared/log/state.ts'
import { clip, formatSteps } from '../../shared/text/format.ts'
import { MAX_REMEDIES } from './objection.ts'

export const MAX_REPEATS = 3
export const MAX_RENAMES = 4
export const MAX_FAILED_STEPS = 8
const MAX_EMPTY_REPLIES = 3
const MAX_FAILED_ITEMS = 5
export const MAX_BOUNDARY_TRIES = 3
export const MAX_FAILED_CLAIMS = 3
/** For whatever else the task asks, once its items are accounted for. */
export const WRAP_UP_STEPS = 5

/** Tried in order before each request. One that trips ends the run, or sets aside an item that has its own loop. */
const BREAKERS: ((loop: LoopState) => Ending | false)[] = [
  ({ streaks: { repeats } }) =>
    repeats.length >= MAX_REPEATS && {
      reason: 'repeating',
      detail: `It did the same thing with the same result three times, with nothing new in between (${formatSteps(repeats)}).`,
      steps: repeats,
    },
  ({ streaks: { mostRenamed: file } }) =>
    file !== null &&
    file.steps.length >= MAX_RENAMES && {
      reason: 'no_progress',
      detail: `It renamed one file four times, lastly to ${clip(file.path, 120)} (${formatSteps(file.steps)}).`,
      steps: [...new Set(file.steps)],
    },
  ({ streaks: { failures } }) =>
    failures.length >= MAX_FAILED_STEPS && {
      reason: 'no_progress',
      detail: `Every call failed, and no file changed, for eight steps in a row (steps ${failures[0]} to ${failures.at(-1)}).`,
      steps: failures,
    },
  ({ streaks: { emptyReplies } }) =>
    emptyReplies >= MAX_EMPTY_REPLIES && {
      reason: 'no_progress',
      detail: 'The model sent three empty replies in a row.',
    },
]

export const breakers = (loop: LoopState): Ending | undefined =>
  BREAKERS.map((breaker) => breaker(loop) || undefined).find(Boolean)

/** Counted over the whole run, and tried before each call too. */
export function boundaryTries({ boundaryTries: steps, remedies }: RunState): Ending | undefined {
  if (steps.length < MAX_BOUNDARY_TRIES) return undefined
  const named = [...remedies.keys()].slice(0, MAX_REMEDIES).map((remedy) => clip(remedy, 200))
  const advice = named.length > 0 ? ` To allow it, ${named.join('; ')}.` : ''
  return {
    reason: 'policy_violation',
    detail: `It tried three times to reach past what the task allows (${formatSteps(steps)}).${advice}`,
    steps: [...steps],
  }
}

/** When item after item is set aside, the fault is the job's and the rest would only cost money. */
export function failingItems({ setAsideInARow: failed }: Ledger): Ending | undefined {
  const last = failed.at(-1)
  if (!last || failed.length < MAX_FAILED_ITEMS) return undefined
  return {
    reason: failed.every(({ setAside }) => setAside?.reason === 'blocked') ? 'blocked' : 'no_progress',
    detail: `${failed.length} items in a row were set aside, lastly ${clip(last.name, 120)}: ${last.setAside?.detail}`,
    steps: failed.flatMap(({ step }) => step ?? []),
  }
}
