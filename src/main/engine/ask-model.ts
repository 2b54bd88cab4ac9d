// Gets the reply that begins the next step.
import type { Ending } from '../../shared/log/endings.ts'
import { loopOf } from '../../shared/log/selectors.ts'
import { isOverfull, picturesToKeep } from '../guards/compaction.ts'
import { type Question, obtainReply } from './attempt.ts'
import { compact } from './compact.ts'
import { giveNotices } from './notices.ts'
import type { Loop } from './ports.ts'
import { NUDGES } from './prompt.ts'

/** Kept modest, since a cut stream forfeits its whole reservation. */
export const USUAL_MAX_TOKENS = 16_000
/** At the highest efforts, thinking alone can pass the usual. */
const DEEP_MAX_TOKENS = 64_000

/** May only make room instead, and leave the asking to the next turn of the loop. */
export async function askModel(loop: Loop): Promise<Ending | undefined> {
  const { journal, name } = loop
  const conversation = loopOf(journal.state, name)
  await loop.background.catchUp()
  giveNotices(loop)
  const keep = picturesToKeep(conversation.pictureSizes)
  if (keep !== undefined) journal.record({ type: 'pictures.dropped', loop: name, keep })
  if (isOverfull(journal.state, conversation)) return compact(loop)
  const outcome = await (loop.obtainStep ?? obtainReply)(loop, nextStep(loop))
  if (!outcome || 'reason' in outcome) return outcome
  if ('tooLong' in outcome) return compact(loop, outcome)
  // One item that the model cannot answer must not end the run for the others.
  return { reason: name === undefined ? 'error' : 'no_progress', detail: outcome.unusable }
}

function nextStep({ journal, name }: Loop): Question {
  const conversation = loopOf(journal.state, name)
  const nudge = (text: string): void => journal.record({ type: 'nudge.added', loop: name, text })
  const { effort } = journal.state.start.task
  return {
    ask: () => ({ purpose: 'step', messages: conversation.messages, inputBound: conversation.inputBound }),
    maxTokens: effort === 'xhigh' || effort === 'max' ? DEEP_MAX_TOKENS : USUAL_MAX_TOKENS,
    onFirst: (stop) => nudge(NUDGES[stop]),
    isOutgrown: () => isOverfull(journal.state, conversation),
    accept({ content, stop, author }, bill) {
      const step = journal.state.steps.length + 1
      journal.record({ type: 'reply.received', loop: name, step, content, stop, author, ...bill })
      if (stop === 'paused') nudge(NUDGES.paused)
      else if (conversation.streaks.emptyReplies > 0) nudge(NUDGES.empty)
    },
  }
}
