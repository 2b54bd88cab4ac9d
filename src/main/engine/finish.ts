import type { Ending } from '../../shared/endings.ts'
import { plural } from '../../shared/format.ts'
import type { Loop } from './ports.ts'

/** The model has said that it is done. That is a claim, and the ending says so. */
export function judgeFinish({ journal: { state } }: Loop): Ending {
  const blocked =
    state.blockedCalls > 0
      ? `, but ${plural(state.blockedCalls, 'call was', 'calls were')} denied or refused on the way`
      : ''
  return { reason: 'answered', detail: `The model says it is done${blocked}; the task has no check.` }
}
