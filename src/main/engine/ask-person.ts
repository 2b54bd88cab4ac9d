// Whatever waits for a person. A request is an event, so it is queued, paged and asked again after a
// restart without its asker knowing how, or by which process, it is answered.
import type { Decision, Outcome } from '../../shared/log/events.ts'
import type { ApprovalState, CallState } from '../../shared/log/loop-state.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { type Loop, placeOf } from './ports.ts'

export function askPerson(
  loop: Loop,
  call: CallState,
  request: Pick<ApprovalState, 'preview' | 'like' | 'question'>,
): void {
  const id = loop.operator.newApprovalId()
  loop.journal.record({ type: 'approval.requested', ...placeOf(loop, call), id, ...request })
}

/** Records the answer, unless the run ends first. */
export async function awaitAnswer(
  loop: Loop,
  call: CallState,
  { id, waitsFrom }: ApprovalState,
): Promise<void> {
  const { journal, operator, clock, halter, redactor } = loop
  const { approvalWaitMs } = journal.state.limits
  const expireAfter = (ms: number) =>
    clock.after(Math.max(0, Math.min(ms, waitsFrom + ms - clock.now())), () =>
      operator.expire(id, `Nobody was there to answer within ${formatDuration(ms)}.`),
    )
  const cancel = approvalWaitMs === null ? undefined : expireAfter(approvalWaitMs)
  // It is recorded before the item waits for its turn again, or the run would go on reading as unanswered.
  await loop.whileWaiting(async () => {
    const decision = await operator.awaitDecision(id, halter.signal).finally(cancel)
    if (!decision) return
    const why = decision.why && (await redactor.redact(decision.why))
    const answer = decision.answer && (await redactor.redact(decision.answer))
    journal.record({
      type: 'approval.decided',
      ...placeOf(loop, call),
      id,
      decision: { ...decision, why, answer },
    })
  })
}

const NO_GUESSING =
  'Do not guess, and do not ask this again. Call report_unknown for what depends on it and go on, or call report_blocked.'

/** What a question came to, for the model. With no decision, nobody could be asked. */
export function replyTo({ by, why, answer }: Partial<Decision> = {}): { outcome: Outcome; text: string } {
  if (answer) return { outcome: 'ok', text: `The operator answered: ${answer}` }
  const declined = why ? `The operator declined to answer: ${why}` : 'The operator declined to answer.'
  const said = by && by !== 'timeout' ? declined : (why ?? 'Nobody is there to answer.')
  return { outcome: 'denied', text: `${said}\n${NO_GUESSING}` }
}
