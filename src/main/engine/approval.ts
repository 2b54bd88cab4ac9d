import type { CallState } from '../../shared/state.ts'
import type { Loop } from './ports.ts'
import type { Action } from './tool.ts'

const NO_UNDO = 'Nightdesk keeps no copy of what this replaces, so it cannot be undone.'

/**
 * Asks a person, and returns the action only if it is still exactly what they were shown; otherwise it
 * asks again. Returns nothing if the run ends first.
 */
export async function askOperator(
  { journal, operator, timer, halter, name }: Loop,
  call: CallState,
  prepare: () => Promise<Action>,
): Promise<{ action: Action } | { denial: string } | undefined> {
  const place = { loop: name, step: call.step, call: call.index }
  for (;;) {
    const { approval } = call
    if (approval?.decision?.approved === false) {
      const { why } = approval.decision
      return { denial: why ? `The operator denied this: ${why}` : 'The operator denied this.' }
    }
    if (approval && !approval.decision) {
      const decision = await timer.whileWaiting(() => operator.awaitDecision(approval.id, halter.signal))
      if (!decision) return undefined
      journal.record({ type: 'approval.decided', ...place, id: approval.id, decision })
      continue
    }
    const action = await prepare()
    const preview = { irreversible: NO_UNDO, ...(await action.preview()) }
    if (approval?.preview.binding === preview.binding) return { action }
    journal.record({ type: 'approval.requested', ...place, id: operator.newApprovalId(), preview })
  }
}
