// When a conversation has to be shortened, where it is cut, and how much of a step's results fits in it.
import { PICTURE_TOKENS, boundOf, utf8Length } from '../../shared/log/context.ts'
import { type LoopState, type RunState, openCalls } from '../../shared/log/state.ts'
import { MAX_RESULT_BYTES } from './trim.ts'

/** Every request leaves this much free, so that a request for a summary of it fits too. */
export const SUMMARY_REQUEST_TOKENS = 1000
const MIN_RESULT_BYTES = 400
const RESULTS_SHARE = 0.5
const PICTURES_SHARE = 0.7
const SUMMARY_SHARE = 0.25
const MAX_SUMMARY_BYTES = 24_000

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

/** How much of the next result the model is shown. Earlier calls get more, but never all of a later one's share. */
export function roomForResult({ limits }: RunState, loop: LoopState): { bytes: number; pictures: number } {
  const used = loop.inputBound - loop.boundAtReply
  const free = freeIn(limits.context, loop)
  const budget = free * RESULTS_SHARE
  const keptForOthers = ((openCalls(loop).length - 1) * budget) / loop.calls.length / 2
  const textUsed = used - loop.picturesInStep * PICTURE_TOKENS
  const pictures = Math.floor((free * PICTURES_SHARE - used) / PICTURE_TOKENS)
  return {
    bytes: Math.floor(
      Math.min(MAX_RESULT_BYTES, Math.max(MIN_RESULT_BYTES, budget - textUsed - keptForOthers)),
    ),
    pictures: Math.max(pictures, loop.picturesInStep === 0 ? 1 : 0),
  }
}
