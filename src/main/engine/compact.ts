// Replaces old steps with a summary. Nothing changes until a good one has arrived, and the log keeps all.
import { boundOf, sentLength } from '../../shared/log/context.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { formatCount } from '../../shared/text/format.ts'
import { type Message, callsOf, textOf } from '../../shared/log/messages.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { loopOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import {
  SUMMARY_REQUEST_TOKENS,
  boundBefore,
  cutsIn,
  roomForDigest,
  roomForSummary,
} from '../guards/compaction.ts'
import { trimToFit } from '../guards/trim.ts'
import { type Question, type TooLong, obtainReply } from './attempt.ts'
import { digestOf, plainHistory, shortenSummary } from './digest.ts'
import type { Loop } from './ports.ts'
import { SUMMARY_REQUEST, digestText, historyText, standingText } from './prompt.ts'
import type { Ask } from './stream.ts'

const SUMMARY_TOKENS = { least: 1024, most: 6000 }
/** Of a summary's room, for the steps that have to go without one. */
const DIGEST_SHARE = 0.3
/** Of the free context, for a digest of results that the model has not seen. */
const UNSEEN_SHARE = 0.5

/** The latest step stays as it is, if it fits; the next compaction takes that too. */
export async function compact(loop: Loop, refusal?: TooLong): Promise<Ending | undefined> {
  const { state } = loop.journal
  const conversation = loopOf(state, loop.name)
  if (conversation.messages.length === 1)
    return shortenDigest(loop, conversation) ? undefined : cannotFit(state, refusal)

  const fits = (cut: number): boolean => canSummarise(state, conversation, cut)
  let cuts = cutsIn(conversation).slice(1)
  if (cuts.length === 0) cuts = [conversation.messages.length]
  for (let cut = cuts.findLast(fits); cut !== undefined; cut = cuts.findLast(fits)) {
    const outcome = await obtainReply(loop, summaryOf(loop, conversation, cut))
    if (!outcome || 'reason' in outcome) return outcome
    if ('unusable' in outcome) break
    cuts = cuts.slice(0, Math.floor(cuts.indexOf(cut) / 2))
  }
  fold(loop, conversation)
  return undefined
}

const canSummarise = ({ limits }: RunState, conversation: LoopState, cut: number): boolean =>
  boundBefore(conversation, cut) + SUMMARY_REQUEST_TOKENS <= limits.context

function cannotFit({ limits, window, start }: RunState, refusal?: TooLong): Ending {
  const what = 'The task, its instructions and its tools do not fit'
  if (window && limits.context < start.task.limits.context) {
    const detail = `${what} in the model's window of ${formatCount(window)} tokens beside a reply. Give the server a larger window, or choose another model.`
    return { reason: 'error', detail }
  }
  if (refusal) return { reason: 'error', detail: `${what} in the model's window: ${refusal.tooLong}` }
  const detail = `${what} in a context of ${formatCount(limits.context)} tokens. Raise limits.context, and resume with --reload.`
  return { reason: 'token_limit', detail }
}

function summaryOf({ journal, name }: Loop, conversation: LoopState, cut: number): Question {
  const history = conversation.messages.slice(0, cut)
  const room = roomForSummary(journal.state, conversation)
  const request = { type: 'text', text: SUMMARY_REQUEST } as const

  function inConversation(): Ask {
    const messages = history.map((message, index): Message => {
      if (index < cut - 1 || message.role !== 'user') return message
      return { role: 'user', content: [...message.content, request] }
    })
    return {
      purpose: 'summary',
      messages,
      inputBound: boundBefore(conversation, cut) + SUMMARY_REQUEST_TOKENS,
    }
  }

  /** Local servers ignore a request not to call a tool, so none is offered. That costs the cache. */
  function asPlainText(): Ask {
    const messages: Message[] = [
      { role: 'user', content: [{ type: 'text', text: historyText(plainHistory(history)) }, request] },
    ]
    return {
      purpose: 'summary',
      messages,
      inputBound: conversation.fixedBound + boundOf(messages),
      tools: [],
    }
  }

  return {
    ask: (unusable) => (unusable === 0 ? inConversation() : asPlainText()),
    // A token is a byte at least, so more of them than `room` could not be kept.
    maxTokens: Math.min(SUMMARY_TOKENS.most, Math.max(SUMMARY_TOKENS.least, room)),
    isRunaway: ({ content }) => sentLength(textOf(content)) > room,
    isOutgrown: () => !canSummarise(journal.state, conversation, cut),
    faultIn: ({ content }) =>
      callsOf(content).length > 0 || !textOf(content).trim()
        ? 'The model gave no summary of its history.'
        : undefined,
    accept({ content }, bill) {
      const summary = trimToFit(textOf(content).trim(), roomForSummary(journal.state, conversation))
      const standing = standingText(journal.state, name)
      journal.record({ type: 'context.compacted', loop: name, cut, summary, standing, ...bill })
    },
  }
}

/**
 * For steps too large to be summarised, or a model that cannot: the harness keeps the start of what they said.
 * The model has not seen the latest step's results, so that step goes last, alone, and gets more room.
 */
function fold(loop: Loop, conversation: LoopState): void {
  const { state } = loop.journal
  const { messages, summary = '' } = conversation
  const cut = cutsIn(conversation).slice(1).at(-1)
  const room = roomForSummary(state, conversation)
  const earlier = shortenSummary(summary, room * (1 - DIGEST_SHARE))
  const forSteps = room - sentLength(`${earlier}\n\n${digestText('')}`)
  const free = cut === undefined ? roomForDigest(state, conversation) : 0
  const usual = Math.max(room * DIGEST_SHARE, forSteps, free * UNSEEN_SHARE)
  const digest = digestOf(messages.slice(1, cut), usual, forSteps + free)
  recordFold(loop, [earlier, digestText(digest)].filter(Boolean).join('\n\n'), cut)
}

/** A long digest must not be what ends a run. False if there is none. */
function shortenDigest(loop: Loop, conversation: LoopState): boolean {
  const { summary = '' } = conversation
  const shorter = shortenSummary(summary, roomForSummary(loop.journal.state, conversation))
  if (shorter !== summary) recordFold(loop, shorter)
  return shorter !== summary
}

function recordFold({ journal, name }: Loop, summary: string, cut?: number): void {
  journal.record({
    type: 'context.folded',
    loop: name,
    cut,
    summary,
    standing: standingText(journal.state, name),
  })
}
