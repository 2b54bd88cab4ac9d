// When a conversation has to be shortened, where it is cut, and how much of a step's results fits in it.
import {
  PICTURE_TOKENS,
  boundOf,
  operatorTexts,
  resultOverhead,
  utf8Length,
  withoutThinking,
} from '../../shared/log/context.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { openCalls } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { MAX_RESULT_BYTES } from './trim.ts'

/** Every request leaves this much free, so that a request for a summary of it fits too. */
export const SUMMARY_REQUEST_TOKENS = 1000
const MIN_RESULT_BYTES = 400
const RESULTS_SHARE = 0.5
const PICTURES_SHARE = 0.7
const SUMMARY_SHARE = 0.25
const MAX_SUMMARY_BYTES = 24_000
/** What JSON's escapes add to ordinary text, at most. */
const ESCAPES = 1.25
/** Enough to say where the whole of a result is. */
const POINTER_BYTES = 50
/** For the block that names a picture. */
const PICTURE_OVERHEAD = 200
/** For the words that a compaction puts around a summary, and for the item counts. */
const SUMMARY_OVERHEAD = 200
const STANDING_BYTES = 1500

/** Where each reply stands. History can only be cut just before one, or a call would lose its result. */
export function cutsIn({ messages }: LoopState): number[] {
  return messages.flatMap(({ role }, index) => (role === 'assistant' ? [index] : []))
}

export function isOverfull({ start, limits }: RunState, loop: LoopState): boolean {
  if (loop.inputBound + SUMMARY_REQUEST_TOKENS <= limits.context) return false
  if (loop.messages.length > 1) return true
  // With nothing to take out, a bound of a token a byte would refuse many a task that fits with ease.
  const text = JSON.stringify([loop.firstInput ? [] : [start.system, start.tools], loop.messages])
  const ascii = text.replace(/[^ -~]/g, '').length
  return (loop.firstInput ?? 0) + ascii / 3 + (utf8Length(text) - ascii) > limits.context
}

/** The most tokens that the history before a cut can come to. */
export function boundBefore(loop: LoopState, cut: number): number {
  const known = cut < loop.messages.length ? loop.lastInput : loop.inputBound
  return Math.min(known, loop.fixedBound + boundOf(loop.messages.slice(0, cut)))
}

/** What no compaction can take out has the rest of the context. */
function freeIn(context: number, { firstInput = 0 }: LoopState): number {
  return context - SUMMARY_REQUEST_TOKENS - firstInput
}

/** In bytes. A summary that crowded out the next step would be summarised again for ever. */
export function roomForSummary({ limits }: RunState, loop: LoopState): number {
  const share = Math.floor(freeIn(limits.context, loop) * SUMMARY_SHARE)
  return Math.min(MAX_SUMMARY_BYTES, Math.max(MIN_RESULT_BYTES, share))
}

/** In bytes: all that is free beside a summary, for a digest of results that the model has not seen. */
export const roomForDigest = (state: RunState, loop: LoopState): number =>
  state.limits.context - SUMMARY_REQUEST_TOKENS - boundAfterCompaction(state, loop)

const boundOfTexts = (texts: string[]): number =>
  boundOf([{ role: 'user', content: texts.map((text) => ({ type: 'text', text })) }])

/** The most that can be left in place of the steps. */
function boundAfterCompaction(state: RunState, loop: LoopState): number {
  const opening = loop.firstInput ?? loop.fixedBound + boundOfTexts([loop.opening])
  const summary = roomForSummary(state, loop) + SUMMARY_OVERHEAD + (state.ledger ? STANDING_BYTES : 0)
  return opening + boundOfTexts(operatorTexts(state)) + summary
}

/** What the open calls' results can come to, and still be sent: as the history is, or once it is compacted. */
function roomLeftInStep(state: RunState, loop: LoopState): number {
  const at = loop.messages.findLastIndex(({ role }) => role === 'assistant')
  const reply = boundOf(loop.messages.slice(at, at + 1).map(withoutThinking))
  const used = loop.inputBound - loop.boundAtReply
  const compacted = at > 1 ? boundAfterCompaction(state, loop) + reply + used : Infinity
  const taken = Math.min(loop.inputBound, compacted) + boundOfTexts(loop.heldTexts)
  return state.limits.context - SUMMARY_REQUEST_TOKENS - taken
}

export interface ResultRoom {
  /** A longer text is trimmed. */
  bytes: number
  /** The most that the text may come to as it is sent, or a later call's result would not fit. */
  sent: number
  /** A tool that pages keeps within this, so that its page is not trimmed. */
  pageBytes: number
  pictures: number
}

/** How much of the next result the model is shown. Earlier calls get more, but never all of a later one's share. */
export function roomForResult(state: RunState, loop: LoopState, wantedPictures = 0): ResultRoom {
  const open = openCalls(loop)
  const others = open.length - 1
  const used = loop.inputBound - loop.boundAtReply
  const free = freeIn(state.limits.context, loop)
  const budget = free * RESULTS_SHARE
  const keptForOthers = (others * budget) / loop.calls.length / 2
  const textUsed = used - loop.picturesInStep * PICTURE_TOKENS
  const bytes = Math.floor(
    Math.min(MAX_RESULT_BYTES, Math.max(MIN_RESULT_BYTES, budget - textUsed - keptForOthers)),
  )

  const overhead = open.reduce((sum, { use }) => sum + resultOverhead(use), 0)
  const left = roomLeftInStep(state, loop) - overhead
  const usual = MIN_RESULT_BYTES * ESCAPES
  const perPicture = PICTURE_TOKENS + PICTURE_OVERHEAD
  const fitting = Math.min(
    (free * PICTURES_SHARE - used) / PICTURE_TOKENS,
    (left - open.length * usual) / perPicture,
  )
  const pictures = Math.min(wantedPictures, Math.max(Math.floor(fitting), loop.picturesInStep === 0 ? 1 : 0))

  const forTexts = left - pictures * perPicture
  // In a tiny context, allowing for the longest summary would leave even a lone result no room.
  const least = Math.min(usual, (budget - used - overhead) / open.length)
  const share = Math.floor(Math.max(forTexts / open.length, forTexts - others * usual, least))
  // A step that cannot fit at all goes into a digest, which needs the words.
  const sent = share < POINTER_BYTES ? Infinity : share
  const pageBytes = Math.max(MIN_RESULT_BYTES, Math.min(bytes, Math.floor(sent / ESCAPES)))
  return { bytes, sent, pageBytes, pictures }
}

/** The API takes 100 pictures and 32 MB in a request, in which a picture is a third larger than on disk. */
const MAX_PICTURES = 90
const MAX_BYTES_OF_PICTURES = 20_000_000

/**
 * How many of the newest pictures to keep, if there are too many. It halves them, because every edit of
 * history costs the prompt cache.
 */
export function picturesToKeep(sizes: readonly number[]): number | undefined {
  const bytesOf = (count: number): number =>
    sizes.slice(sizes.length - count).reduce((sum, size) => sum + size, 0)
  if (sizes.length <= MAX_PICTURES && bytesOf(sizes.length) <= MAX_BYTES_OF_PICTURES) return undefined
  let keep = Math.min(sizes.length, MAX_PICTURES / 2)
  while (bytesOf(keep) > MAX_BYTES_OF_PICTURES / 2) keep -= 1
  return keep
}
