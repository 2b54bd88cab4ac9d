// Replaces old steps with a summary. Nothing changes until a good one has arrived, and the log keeps all.
import type { Ending } from '../../shared/endings.ts'
import { formatCount } from '../../shared/format.ts'
import { type Message, callsOf, textOf } from '../../shared/messages.ts'
import { type LoopState, loopOf } from '../../shared/state.ts'
import { SUMMARY_REQUEST_TOKENS, boundBefore, cutsIn, roomForSummary } from '../guards/compaction.ts'
import { trim } from '../guards/trim.ts'
import { type Question, type TooLong, obtainReply } from './attempt.ts'
import type { Loop } from './ports.ts'
import { SUMMARY_REQUEST, digestText, standingText } from './prompt.ts'

const SUMMARY_MAX_TOKENS = 6000
/** Of a summary's room, for the steps that have to go without one. */
const DIGEST_SHARE = 0.3

/** The latest step stays as it is, if it fits; the next compaction takes that too. */
export async function compact(loop: Loop, refusal?: TooLong): Promise<Ending | undefined> {
  const { state } = loop.journal
  const conversation = loopOf(state, loop.name)
  if (conversation.messages.length === 1) return cannotFit(state.limits.context, refusal)

  const fits = (cut: number): boolean =>
    boundBefore(conversation, cut) + SUMMARY_REQUEST_TOKENS <= state.limits.context
  let cuts = cutsIn(conversation).slice(1)
  if (cuts.length === 0) cuts = [conversation.messages.length]
  for (let cut = cuts.findLast(fits); cut !== undefined; cut = cuts.findLast(fits)) {
    const outcome = await obtainReply(loop, summaryOf(loop, conversation, cut))
    if (!outcome || 'reason' in outcome) return outcome
    cuts = cuts.slice(0, Math.floor(cuts.indexOf(cut) / 2))
  }
  fold(loop, conversation)
  return undefined
}

function cannotFit(context: number, refusal?: TooLong): Ending {
  const what = 'The task, its instructions and its tools do not fit'
  return refusal
    ? { reason: 'error', detail: `${what} in the model's window: ${refusal.tooLong}` }
    : {
        reason: 'token_limit',
        detail: `${what} in a context of ${formatCount(context)} tokens. Raise limits.context, and start a new run.`,
      }
}

function summaryOf({ journal, name }: Loop, conversation: LoopState, cut: number): Question {
  const messages = conversation.messages.slice(0, cut).map((message, index): Message => {
    if (index < cut - 1 || message.role !== 'user') return message
    return { role: 'user', content: [...message.content, { type: 'text', text: SUMMARY_REQUEST }] }
  })
  const inputBound = boundBefore(conversation, cut) + SUMMARY_REQUEST_TOKENS
  return {
    // Forbidding calls costs the cache, so it is kept for a second try.
    ask: (unusable) => ({ purpose: 'summary', messages, inputBound, isTextOnly: unusable > 0 }),
    maxTokens: SUMMARY_MAX_TOKENS,
    faultIn: ({ content }) =>
      callsOf(content).length > 0 || !textOf(content).trim()
        ? 'The model gave no summary of its history.'
        : undefined,
    accept({ content }, bill) {
      const summary = trim(textOf(content).trim(), roomForSummary(journal.state, conversation))
      const standing = standingText(journal.state, name)
      journal.record({ type: 'context.compacted', loop: name, cut, summary, standing, ...bill })
    },
  }
}

/** For steps too large even to be summarised: the harness keeps the start and the end of what they said. */
function fold({ journal, name }: Loop, conversation: LoopState): void {
  const { messages, summary } = conversation
  const lines = messages.slice(1).flatMap(({ content }) =>
    content.flatMap((block) => {
      if (block.type === 'text') return [block.text]
      if (block.type === 'tool_use') return [`Call: ${block.name} ${trim(JSON.stringify(block.input), 300)}`]
      if (block.type !== 'tool_result') return []
      const text = block.content.map((part) => (part.type === 'text' ? part.text : '[picture]')).join('\n')
      return [`Result: ${trim(text, 600)}${/\[[^\n]*output:[\w-]+[^\n]*\]/.exec(text)?.[0] ?? ''}`]
    }),
  )
  const room = roomForSummary(journal.state, conversation)
  const earlier = summary && trim(summary, room * (1 - DIGEST_SHARE))
  const digest = digestText(trim(lines.join('\n'), room * DIGEST_SHARE))
  journal.record({
    type: 'context.folded',
    loop: name,
    summary: [earlier, digest].filter(Boolean).join('\n\n'),
    standing: standingText(journal.state, name),
  })
}
