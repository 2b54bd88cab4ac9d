import type { Ending } from '../../shared/endings.ts'
import type { LoopState } from '../../shared/state.ts'

const MAX_EMPTY_REPLIES = 3

export function silence(loop: LoopState): Ending | undefined {
  if (loop.emptyReplies < MAX_EMPTY_REPLIES) return undefined
  return { reason: 'no_progress', detail: `The model sent ${MAX_EMPTY_REPLIES} empty replies in a row.` }
}
