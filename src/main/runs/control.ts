// What a person can tell a live run, from any process.
import type { Input } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import type { Approval } from '../../shared/views/summary.ts'
import type { Host } from './host.ts'
import { STOPPED } from './operator.ts'

export function decide(
  { store, reader }: Host,
  id: string,
  choice: Input<'decide'>['choice'],
  why?: string,
): Approval {
  const approval = reader.approvals().find((waiting) => waiting.id === id)
  const grant = choice === 'allow_like' ? approval?.like : undefined
  if (approval && choice === 'allow_like' && !grant)
    throw new Refusal('No one rule covers this request. Approve or deny it.')
  const decision = {
    approved: choice !== 'deny',
    by: 'person' as const,
    why: why?.trim() || undefined,
    grant,
  }
  if (approval && store.mailbox.decide(approval.run, id, decision)) return approval

  const earlier = store.mailbox.decisionOn(id)
  if (earlier?.by === 'timeout')
    throw new Refusal(`Request ${id} is already decided: nobody answered in time, so it was not run.`)
  if (earlier)
    throw new Refusal(`Request ${id} is already decided: it was ${earlier.approved ? 'approved' : 'denied'}.`)
  throw new Refusal(
    `No request "${id}" is waiting; its run may have ended. \`nightdesk approvals\` lists those that are.`,
  )
}

export function stopRun({ store, reader, live }: Host, run: string): void {
  const { ending } = reader.state(run)
  if (ending) throw new Refusal(`Run ${run} has already ended (${ending.reason}).`)
  const held = live.get(run)
  if (held) held.halt(STOPPED)
  else store.mailbox.send(run, { kind: 'stop' })
}

export function checkNote(text: string): string {
  if (!text.trim()) throw new Refusal('The note is empty.')
  return text.trim()
}

export function steerRun({ store, reader }: Host, run: string, text: string): void {
  const { ending } = reader.state(run)
  if (ending)
    throw new Refusal(
      `Run ${run} has ended (${ending.reason}). To go on with a note: \`nightdesk resume ${run} --note …\`.`,
    )
  store.mailbox.send(run, { kind: 'steer', text: checkNote(text) })
}
