// The messages of a request are not stored. The reducer that built them for the model builds them again, and
// they are noted in passing, so that going to a step replays nothing.
import type { EventOf, RunEvent } from '../../../shared/log/events.ts'
import type { Message, TextBlock, UserBlock } from '../../../shared/log/messages.ts'
import { isOutline } from '../../../shared/log/outline.ts'
import { MAIN_LOOP } from '../../../shared/log/loop-state.ts'
import { loopOf } from '../../../shared/log/selectors.ts'
import type { RunState } from '../../../shared/log/state.ts'

/** The reducer only adds to an array of messages or replaces its last, so this is enough to get them back. */
interface Moment {
  messages: Message[]
  length: number
  last?: Message
}

export interface History {
  /** From step 1. */
  requests: { start: RunState['start']; sent: Moment; beforeCompaction?: Moment }[]
  /** By loop, until its next reply. */
  shortened: Map<string, Moment>
  /** The texts in messages that were made from an outline. */
  outlines: Map<object, { result: EventOf<'call.finished'>; outline: string }>
}

export const newHistory = (): History => ({ requests: [], shortened: new Map(), outlines: new Map() })

function momentOf(state: RunState, loop: string): Moment {
  const { messages } = loopOf(state, loop)
  return { messages, length: messages.length, last: messages.at(-1) }
}

/** Call it before the event is applied. */
export function noteRequest({ requests, shortened }: History, state: RunState, event: RunEvent): void {
  if (event.type === 'reply.received') {
    const { loop = MAIN_LOOP, step } = event
    requests[step - 1] = {
      start: state.start,
      sent: momentOf(state, loop),
      beforeCompaction: shortened.get(loop),
    }
    shortened.delete(loop)
  } else if (event.type === 'context.compacted' || event.type === 'context.folded') {
    const { loop = MAIN_LOOP } = event
    if (!shortened.has(loop)) shortened.set(loop, momentOf(state, loop))
  }
}

/** Call it after the event is applied. */
export function noteOutline({ outlines }: History, state: RunState, event: RunEvent): void {
  if (event.type !== 'call.finished' || !isOutline(event)) return
  const latest = loopOf(state, event.loop).messages.at(-1)
  const block = latest?.role === 'user' && latest.content.findLast((each) => each.type === 'result')
  if (block && block.content[0]) outlines.set(block.content[0], { result: event, outline: event.text })
}

/** The results in these messages that came in outline. */
export function outlinesIn({ outlines }: History, messages: Message[]): RunEvent[] {
  return messages
    .flatMap(({ role, content }) => (role === 'user' ? content : []))
    .flatMap((block) => (block.type === 'result' ? block.content : []))
    .flatMap((part) => outlines.get(part)?.result ?? [])
}

/** With each result that has been filled in since. */
function messagesAt({ outlines }: History, moment: Moment | undefined): Message[] {
  function fillText(part: TextBlock): TextBlock {
    const { result, outline } = outlines.get(part) ?? {}
    if (!result || !outline || result.text === outline) return part
    return { ...part, text: part.text.replace(outline, () => result.text) }
  }
  const fill = (block: UserBlock): UserBlock =>
    block.type === 'text'
      ? block
      : { ...block, content: block.content.map((part) => (part.type === 'text' ? fillText(part) : part)) }
  if (!moment?.last) return []
  return [...moment.messages.slice(0, moment.length - 1), moment.last].map((message) =>
    message.role === 'user' ? { ...message, content: message.content.map(fill) } : message,
  )
}

/** The messages that `step` was the reply to. */
export const messagesSentAt = (history: History, step: number): Message[] =>
  messagesAt(history, history.requests[step - 1]?.sent)

/** The history as it stood before it was shortened for `step`; empty if it was not. */
export const messagesBeforeCompaction = (history: History, step: number): Message[] =>
  messagesAt(history, history.requests[step - 1]?.beforeCompaction)
