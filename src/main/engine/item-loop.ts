// One item's own conversation. What would end a run only sets the item aside.
import type { Ending } from '../../shared/log/endings.ts'
import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import type { Item } from '../../shared/log/ledger.ts'
import { loopOf, openCalls } from '../../shared/log/state.ts'
import { boundaryTries, breakers } from '../guards/stop-rules.ts'
import { askModel } from './ask-model.ts'
import { answerCall } from './call-tool.ts'
import { MAX_FAILED_CLAIMS, blockedEnding } from './finish.ts'
import type { Loop } from './ports.ts'
import { checksFailed } from './prompt.ts'

/** Either the item's loop is over, well or badly, or the whole run has to end. */
type ItemResult = { setAside?: Ending } | { runEnding: Ending }

/** Ways for a request to fail that say nothing about the other items. */
const ITEMS_OWN = new Set<Ending['reason']>(['refused', 'no_progress'])

const OUT_OF_STEPS: Ending = { reason: 'step_limit', detail: `It used the item's ${STEPS_PER_ITEM} steps.` }
const DELETED: Ending = { reason: 'check_failed', detail: 'Its file was deleted or overwritten.' }
const FALSE_CLAIMS: Ending = {
  reason: 'check_failed',
  detail: 'The model said three times that it was done, and it was not.',
}

/** `closing` gives the run's ending once no new step may begin. */
export async function workOnItem(
  loop: Loop,
  item: Item,
  closing: () => Ending | undefined,
): Promise<ItemResult> {
  const { journal, halter, operator, checks, redactor, name } = loop
  const conversation = loopOf(journal.state, name)
  for (;;) {
    const trespass = boundaryTries(journal.state)
    if (trespass) halter.halt(trespass)
    if (halter.ending) return { runEnding: halter.ending }
    const [call] = openCalls(conversation)
    if (call) {
      await answerCall(loop, call)
      continue
    }

    await operator.collectNotes()
    const failed = await checks.inspectItem(journal.state, item)
    if (!failed) return {}
    const hasClaimed = conversation.messages.at(-1)?.role === 'assistant'
    const setAside =
      blockedEnding(conversation) ??
      breakers(conversation) ??
      (conversation.streaks.claims >= MAX_FAILED_CLAIMS ? (item.path ? FALSE_CLAIMS : DELETED) : undefined) ??
      (conversation.replies >= STEPS_PER_ITEM ? OUT_OF_STEPS : undefined)
    if (setAside) return { setAside }
    if (hasClaimed || item.status === 'done') {
      const detail = await redactor.redact(failed.detail)
      journal.record({ type: 'nudge.added', loop: name, text: checksFailed([{ ...failed, detail }], true) })
    }

    const ending = closing() ?? (await askModel(loop))
    if (ending) return ITEMS_OWN.has(ending.reason) ? { setAside: ending } : { runEnding: ending }
  }
}
