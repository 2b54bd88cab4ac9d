// Which interrupted runs the service may resume.
import type { RunEvent } from '../../shared/log/events.ts'
import { asksForResume } from '../../shared/log/reduce-restarts.ts'
import { replay } from '../../shared/log/reducer.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Store } from '../store/store.ts'

/** After an ending, these show that a person has taken the run in hand. */
const BY_A_PERSON = new Set<RunEvent['type']>([
  'restore.started',
  'version.restored',
  'branch.made',
  'correction.started',
  'item.corrected',
  'item.accepted',
])

/** Read from the store itself, so that it holds in the transaction that records the resume. */
export function awaitsService({ runs, mailbox, log }: Store, run: string): boolean {
  if (!runs.has(run) || runs.isPassedOver(run)) return false
  if (mailbox.commands(run).some(({ command }) => command.kind === 'stop')) return false
  let isTouched = false
  for (const { type } of log.events(run))
    isTouched = type !== 'run.ended' && (isTouched || BY_A_PERSON.has(type))
  return !isTouched && asksForResume(replay(log.events(run)))
}

/** Keeps the service from resuming it. False if it never would have. */
export function callOffResume({ mailbox }: Store, state: RunState): boolean {
  if (!asksForResume(state)) return false
  mailbox.send(state.start.run, { kind: 'stop' })
  return true
}
