// Drives a run on somebody else's loop. The guest is started again for as long as there is news for it.
import type { Ending } from '../../shared/log/endings.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { loopOf, openCalls } from '../../shared/log/selectors.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { blockedEnding, judgeClaim } from '../engine/finish.ts'
import { mainLoop } from '../engine/loop.ts'
import { giveNotices } from '../engine/notices.ts'
import type { Loop, Ports } from '../engine/ports.ts'
import { recordCall } from '../engine/record-call.ts'
import { stepLimit } from '../guards/budget.ts'
import { MAX_BOUNDARY_TRIES, boundaryTries } from '../guards/stop-rules.ts'
import { trim } from '../guards/trim.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { Conversations } from './conversations.ts'
import { GuestDesk, type Upstream } from './desk.ts'
import { openGateway } from './gateway.ts'
import type { Guest } from './kind.ts'

/** An ending goes into pages and lists. */
const MAX_DETAIL_BYTES = 2000

export async function driveGuest(
  ports: Ports,
  guest: Guest,
  sandbox: Sandbox,
  upstream: Upstream,
): Promise<Ending> {
  const loop = mainLoop(ports)
  const { journal, halter, background, operator, redactor } = loop
  const { state } = journal
  const conversation = loopOf(state)
  const conversations = new Conversations(loop)
  const desk = new GuestDesk(loop, upstream, conversations)
  const gateway = await openGateway(sandbox, upstream.target, desk)
  let [notesGiven, breaches] = [0, 0]

  /** Returns what it printed if it failed, or why it was stopped. */
  async function start() {
    let fault: string | undefined
    notesGiven = state.notes.length
    desk.reset()
    giveNotices(loop)
    const breach = await background.host(
      loop,
      await redactor.redact(guest.name),
      async (signal, onOutput) => {
        fault = await guest.work({
          signal: AbortSignal.any([signal, halter.signal]),
          onOutput,
          env: gateway.env,
          token: gateway.token,
          opening: conversation.opening,
          news: newsIn(conversation),
          isFirst: state.steps.length === 0,
          loop,
        })
        return fault?.trimEnd().split('\n').at(-1)
      },
    )
    await gateway.idle()
    return { fault, breach }
  }

  async function advance(): Promise<Ending | undefined> {
    const stepsBefore = state.steps.length
    const { fault, breach } = await start()
    await closeCalls(conversations.all)
    const ending = halter.ending ?? boundaryTries(state) ?? blockedEnding(conversation)
    if (ending) return ending
    if (breach) {
      const detail = `The agent had to be stopped three times. ${breach.how}`
      if (++breaches >= MAX_BOUNDARY_TRIES)
        return { reason: breach.isTrespass ? 'policy_violation' : 'error', detail }
      journal.record({ type: 'nudge.added', text: `Your last try at this job did not finish. ${breach.how}` })
      return undefined
    }
    const refusal = desk.refusal ? ` Its last request failed: ${desk.refusal}` : ''
    if (fault !== undefined) {
      const output = trim(await redactor.redact(fault), MAX_DETAIL_BYTES)
      return { reason: 'error', detail: `The agent failed.${refusal}\n${output}` }
    }
    // Some agents exit with 0 whatever became of their requests.
    const isCutShort = conversation.messages.at(-1)?.role === 'user' && !hasChecks(state.start.task)
    if (refusal && (isCutShort || state.steps.length === stepsBefore))
      return { reason: 'error', detail: `The agent ended without a reply from the model.${refusal}` }
    await operator.collectNotes()
    if (notesGiven < state.notes.length) return undefined
    const judged = await judgeClaim(loop)
    if (judged?.reason !== 'answered') return judged
    const unasked = 'The agent exited with 0 and never asked the model; the task has no check.'
    return { ...judged, detail: state.steps.length === 0 ? unasked : judged.detail + refusal }
  }

  await closeCalls(conversations.all)
  for (;;) {
    await operator.collectNotes()
    const ending = halter.ending ?? stepLimit(state) ?? (await advance())
    if (ending) return ending
  }
}

/** The process that made them has gone, and its side conversations with it. */
async function closeCalls(loops: Loop[]): Promise<void> {
  for (const loop of loops) {
    for (const call of openCalls(loopOf(loop.journal.state, loop.name)))
      await recordCall(
        loop,
        call,
        call.started
          ? { outcome: 'unknown', text: 'The agent ended without reporting its result.' }
          : { outcome: 'error', text: 'Not run: the agent had ended.' },
      )
    if (loop.name) loop.journal.record({ type: 'loop.ended', loop: loop.name })
  }
}

function newsIn({ messages, opening }: LoopState): string[] {
  const last = messages.at(-1)
  const blocks = last?.role === 'user' ? last.content : []
  return blocks.flatMap((block) => (block.type === 'text' && block.text !== opening ? [block.text] : []))
}
