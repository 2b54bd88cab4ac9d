// Whatever waits for a person. A request is an event, so it is queued, paged and asked again after a
// restart without its asker knowing how, or by which process, it is answered.
import type { ApprovalState, CallState } from '../../shared/log/state.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { type Loop, placeOf } from './ports.ts'

export function askPerson(
  loop: Loop,
  call: CallState,
  request: Pick<ApprovalState, 'preview' | 'like'>,
): void {
  const id = loop.operator.newApprovalId()
  loop.journal.record({ type: 'approval.requested', ...placeOf(loop, call), id, ...request })
}

/** Records the answer, unless the run ends first. */
export async function awaitAnswer(loop: Loop, call: CallState, { id }: ApprovalState): Promise<void> {
  const { journal, operator, clock, halter, redactor } = loop
  const { approvalWaitMs } = journal.state.limits
  const expire = (ms: number): void =>
    operator.expire(id, `Nobody was there to answer within ${formatDuration(ms)}.`)
  const cancel =
    approvalWaitMs === null ? undefined : clock.after(approvalWaitMs, () => expire(approvalWaitMs))
  // It is recorded before the item waits for its turn again, or the run would go on reading as unanswered.
  await loop.whileWaiting(async () => {
    const decision = await operator.awaitDecision(id, halter.signal).finally(cancel)
    if (!decision) return
    const why = decision.why && (await redactor.redact(decision.why))
    journal.record({ type: 'approval.decided', ...placeOf(loop, call), id, decision: { ...decision, why } })
  })
}
