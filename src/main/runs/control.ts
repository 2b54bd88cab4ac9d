// What a person can tell a live run, from any process.
import type { Input } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatCount } from '../../shared/text/format.ts'
import type { Decision } from '../../shared/log/events.ts'
import type { RunState } from '../../shared/log/state.ts'
import { MAX_ANSWER_LENGTH } from '../../shared/views/decisions.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { kindOf } from '../guests/kinds.ts'
import type { Host } from './host.ts'
import { callOffResume } from './interrupted.ts'
import { STOPPED } from './operator.ts'

type Decider = Exclude<Decision['by'], 'timeout'>

export function decide(
  host: Host,
  id: string,
  choice: Input<'decide'>['choice'],
  why?: string,
  by: Decider = 'person',
): Approval {
  return settle(host, id, ({ like, question }) => {
    if (question && choice !== 'deny')
      throw new Refusal(
        `Request ${id} is a question.`,
        `Answer it with \`nightdesk answer ${id} TEXT\`, or decline with \`nightdesk deny ${id}\`.`,
      )
    if (choice === 'allow_like' && !like)
      throw new Refusal('No one rule covers this request. Approve or deny it.')
    const grant = choice === 'allow_like' ? like : undefined
    return { approved: choice !== 'deny', by, why: why?.trim() || undefined, grant }
  })
}

export function answerQuestion(host: Host, id: string, text: string, by: Decider = 'person'): Approval {
  return settle(host, id, ({ question }) => {
    if (!question)
      throw new Refusal(`Request ${id} asks for approval, not for an answer. Approve or deny it.`)
    const answer = text.trim().toWellFormed()
    if (!answer) throw new Refusal('The answer is empty.')
    if (answer.length > MAX_ANSWER_LENGTH)
      throw new Refusal(
        `An answer can have at most ${formatCount(MAX_ANSWER_LENGTH)} characters. Put the rest in a file in the folder.`,
      )
    return { approved: true, by, answer }
  })
}

/** The first decision on a request wins. */
function settle({ store, reader }: Host, id: string, decisionFor: (request: Approval) => Decision): Approval {
  const approval = reader.approvals().find((waiting) => waiting.id === id)
  if (approval && store.mailbox.decide(approval.run, id, decisionFor(approval))) return approval

  const earlier = store.mailbox.decisionOn(id)
  if (earlier?.by === 'timeout')
    throw new Refusal(`Request ${id} is already decided: nobody answered in time, so it was not run.`)
  const word = earlier?.answer ? 'answered' : earlier?.approved ? 'approved' : 'denied'
  if (earlier) throw new Refusal(`Request ${id} is already decided: it was ${word}.`)
  throw new Refusal(
    `No request "${id}" is waiting; its run may have ended.`,
    '`nightdesk approvals` lists those that are.',
  )
}

export function stopRun({ store, reader, live }: Host, run: string): void {
  const state = reader.state(run)
  if (callOffResume(store, state)) return
  const { ending } = state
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
  // A long log is replayed here, and not while every other writer waits.
  refuseNote(reader.state(run))
  // In one transaction, so that the run cannot end between the look and the note.
  store.db.transaction(() => {
    refuseNote(reader.state(run))
    store.mailbox.send(run, { kind: 'steer', text: checkNote(text) })
  })
}

function refuseNote({ ending, start }: RunState): void {
  const { run } = start
  if (ending)
    throw new Refusal(
      `Run ${run} has ended (${ending.reason}). Resume it with the note instead.`,
      `For that: nightdesk resume ${run} --note TEXT`,
    )
  if (kindOf(start.task)?.takesNotes === false)
    throw new Refusal(
      "This run's agent cannot be given a note while it works. Stop it, and resume it with the note.",
      `For that: nightdesk resume ${run} --note TEXT`,
    )
}
