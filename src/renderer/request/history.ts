// The messages of a request are not stored. The reducer that built them for the model builds them again.
import type { Message } from '../../shared/messages.ts'
import { type RunState, loopOf } from '../../shared/state.ts'
import { type RunRecord, replayOn } from '../run/record.ts'
import { itemOf, stepRowOf } from '../run/transcript/transcript.ts'

/** Where each record was last replayed to, so that stepping forward does not start over. */
const cursors = new WeakMap<RunRecord, RunState>()

function historyBefore(record: RunRecord, seq: number, loop: string | undefined): Message[] {
  const state = replayOn(cursors.get(record), record.events, seq - 1)
  cursors.set(record, state)
  return [...loopOf(state, loop).messages]
}

/** The messages that `step` was the reply to. */
export function messagesSentAt(record: RunRecord, step: number): Message[] {
  const reply = stepRowOf(record, step)?.reply
  return reply ? historyBefore(record, reply.seq, reply.loop) : []
}

/** The history as it stood before it was shortened for `step`; empty if it was not. */
export function messagesBeforeCompaction(record: RunRecord, step: number): Message[] {
  const { events, state } = record
  const row = stepRowOf(record, step)
  if (!row) return []
  const loop = itemOf(row)
  const previous = state.steps.findLast((mark) => mark.step < step && mark.loop === loop)
  const first = events
    .slice(previous ? stepRowOf(record, previous.step)?.seq : 0, row.seq)
    .find((event) => event.type.startsWith('context.') && itemOf(event) === loop)
  return first ? historyBefore(record, first.seq, loop) : []
}
