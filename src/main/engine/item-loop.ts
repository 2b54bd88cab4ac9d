// One item's own conversation. What would end a run only sets the item aside.
import type { Ending } from '../../shared/log/endings.ts'
import { type CheckResult, STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import type { Item } from '../../shared/log/ledger.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { loopOf, openCalls } from '../../shared/log/selectors.ts'
import { MAX_FAILED_CLAIMS, boundaryTries, breakers } from '../guards/stop-rules.ts'
import { askModel } from './ask-model.ts'
import { answerCall } from './call-tool.ts'
import { blockedEnding, isWrapUpOver, sendBack, startWrapUp } from './finish.ts'
import type { Loop } from './ports.ts'
import { readAgain } from './second-read.ts'

interface ItemResult {
  /** The item's loop is over, well or badly. Otherwise a resume takes it up. */
  ended?: { setAside?: Ending; wasCutShort?: true }
  /** The whole run has to end. */
  runEnding?: Ending
}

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
  const { journal, halter, operator, checks, name } = loop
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
    const secondRead = readAgain(loop)
    if (secondRead) {
      const runEnding = await secondRead
      if (runEnding) return { runEnding }
      continue
    }

    await operator.collectNotes()
    const failed = await checks.inspectItem(journal.state, item)
    const result = await (failed ? workTowards(loop, item, failed, closing) : wrapUp(loop, closing))
    if (result) return result
  }
}

async function workTowards(
  loop: Loop,
  item: Item,
  failed: CheckResult,
  closing: () => Ending | undefined,
): Promise<ItemResult | undefined> {
  const { journal, redactor, name } = loop
  const conversation = loopOf(journal.state, name)
  const triesLeft = MAX_FAILED_CLAIMS - conversation.streaks.claims
  const setAside =
    blockedEnding(conversation) ??
    breakers(conversation) ??
    (triesLeft <= 0 ? (item.path ? FALSE_CLAIMS : DELETED) : undefined) ??
    (conversation.replies >= STEPS_PER_ITEM ? OUT_OF_STEPS : undefined)
  if (setAside) return { ended: { setAside } }
  if (hasClaimed(conversation) || item.status === 'done') {
    const detail = await redactor.redact(failed.detail)
    sendBack(loop, [{ ...failed, detail }], triesLeft)
  }

  const ending = closing() ?? (await askModel(loop))
  return ending && (ITEMS_OWN.has(ending.reason) ? { ended: { setAside: ending } } : { runEnding: ending })
}

/** The item is done or unknown, and the model has a few steps for whatever else the task asks of it. */
async function wrapUp(loop: Loop, closing: () => Ending | undefined): Promise<ItemResult | undefined> {
  const conversation = loopOf(loop.journal.state, loop.name)
  if (conversation.blocked) return { ended: { setAside: blockedEnding(conversation) } }
  const hasFields = loop.journal.state.ledger?.rules.fields !== undefined
  if (hasFields || hasClaimed(conversation) || conversation.replies === 0) return { ended: {} }
  const ended = { wasCutShort: true } as const
  const isSpent = isWrapUpOver(conversation) || conversation.replies >= STEPS_PER_ITEM
  if (isSpent || breakers(conversation)) return { ended }
  if (conversation.wrapUpFrom === undefined) startWrapUp(loop)

  const ending = closing() ?? (await askModel(loop))
  if (!ending || loop.halter.ending) return undefined
  return { ended, runEnding: ITEMS_OWN.has(ending.reason) ? undefined : ending }
}

const hasClaimed = ({ messages }: LoopState): boolean => messages.at(-1)?.role === 'assistant'
