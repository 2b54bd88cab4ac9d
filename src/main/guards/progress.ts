// The breakers: a conversation that goes round in circles, or gets nowhere, is halted.
import type { Ending } from '../../shared/log/endings.ts'
import { clip, formatSteps } from '../../shared/text/format.ts'
import type { Ledger } from '../../shared/log/ledger.ts'
import type { Streaks } from '../../shared/log/streaks.ts'

const MAX_REPEATS = 3
const MAX_RENAMES = 4
const MAX_FAILED_STEPS = 8
const MAX_EMPTY_REPLIES = 3
const MAX_FAILED_ITEMS = 5

export function breakers({ repeats, mostRenamed, failures, emptyReplies }: Streaks): Ending | undefined {
  if (repeats.length >= MAX_REPEATS) {
    return {
      reason: 'repeating',
      detail: `It did the same thing with the same result three times, with nothing new in between (${formatSteps(repeats)}).`,
      steps: repeats,
    }
  }
  if (mostRenamed && mostRenamed.steps.length >= MAX_RENAMES) {
    const { path, steps } = mostRenamed
    return {
      reason: 'no_progress',
      detail: `It renamed one file four times, lastly to ${clip(path, 120)} (${formatSteps(steps)}).`,
      steps: [...new Set(steps)],
    }
  }
  if (failures.length >= MAX_FAILED_STEPS) {
    return {
      reason: 'no_progress',
      detail: `Every call failed for eight steps in a row (steps ${failures[0]} to ${failures.at(-1)}).`,
      steps: failures,
    }
  }
  if (emptyReplies < MAX_EMPTY_REPLIES) return undefined
  return { reason: 'no_progress', detail: 'The model sent three empty replies in a row.' }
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
