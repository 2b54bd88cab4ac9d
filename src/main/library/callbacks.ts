// Calls the program's callbacks. Whatever they do, the run goes on, and its state is out of their reach.
import type { RunOptions } from '../../shared/api/library.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { type Approval, approvalsOf } from '../../shared/views/summary.ts'
import type { Client, HeldRun, ProgramReply } from '../api/client.ts'

type Warn = (text: string) => void

const MAX_FAILURE_LENGTH = 500

/** A throw and a rejection both come out as a rejection. */
const attempt = async <Value>(work: () => Value): Promise<Value> => work()

export const warningsTo =
  (onWarning: RunOptions['onWarning']): Warn =>
  (text) =>
    void Promise.allSettled([attempt(() => onWarning?.(text))])

/** Those that were recorded before the run could be listened to come first. */
export function passEvents(run: HeldRun, onEvent: NonNullable<RunOptions['onEvent']>, warn: Warn): void {
  const report = (error: unknown): void => warn(`onEvent failed: ${messageOf(error)}`)
  let seq = 0
  function catchUp(): void {
    for (const event of run.eventsAfter(seq)) {
      seq = event.seq
      attempt(() => onEvent(event)).catch(report)
    }
  }
  // Not from inside the engine's own step, which an abort or a slow callback would cut into.
  const soon = (): void => void Promise.resolve().then(catchUp).catch(report)
  run.onEvent(soon)
  soon()
}

/** Nothing, where it is left to the console. */
async function replyTo(request: Approval, callbacks: RunOptions): Promise<ProgramReply | undefined> {
  const { onApproval, onQuestion } = callbacks
  const { id, run, step, tool, input, preview, question } = structuredClone(request)
  if (question) {
    if (!onQuestion) return undefined
    const answer = await onQuestion({ id, run, step, question: question.text, choices: question.choices })
    return typeof answer === 'string' && answer.trim() ? { answer } : { choice: 'deny' }
  }
  if (!onApproval) return undefined
  const { title, text, irreversible } = preview
  const said: unknown = await onApproval({ id, run, step, tool, input, title, preview: text, irreversible })
  return { choice: said === true ? 'approve' : 'deny' }
}

export function passRequests(client: Client, run: HeldRun, callbacks: RunOptions, warn: Warn): void {
  const waiting = (id: string) =>
    run.state.ending ? undefined : approvalsOf(run.state).find((request) => request.id === id)

  async function settle(id: string): Promise<void> {
    const request = waiting(id)
    if (!request) return
    // A person, a timeout or a stop may have come first.
    const send = (reply?: ProgramReply) => reply && waiting(id) && client.replyForProgram(id, reply)
    try {
      await send(await replyTo(request, callbacks))
    } catch (error) {
      const why = `${request.question ? 'onQuestion' : 'onApproval'} failed: ${messageOf(error)}`
      warn(why)
      await send({ choice: 'deny', why: clip(why, MAX_FAILURE_LENGTH) })
    }
  }

  run.onEvent((event) => {
    if (event.type === 'approval.requested') void Promise.allSettled([Promise.resolve(event.id).then(settle)])
  })
}
