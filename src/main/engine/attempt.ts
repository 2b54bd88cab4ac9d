// Gets one usable reply, for a step or for a summary. Every attempt, retries included, is paid for in advance.
import type { Ending } from '../../shared/endings.ts'
import type { Cost } from '../../shared/events.ts'
import { formatDuration } from '../../shared/format.ts'
import type { Usage } from '../../shared/messages.ts'
import { type Reservation, costOf } from '../guards/budget.ts'
import { MAX_ATTEMPTS, MAX_UNUSABLE_REPLIES, backoffMs } from '../guards/retries.ts'
import type { ModelFailure, Reply } from './model.ts'
import type { Loop } from './ports.ts'
import { beginAttempt } from './reserve.ts'
import { type Ask, stream } from './stream.ts'

const FREE: Cost = { tokens: 0, usd: 0 }
const NO_USAGE: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
const USABLE_STOPS = new Set(['tool_use', 'end_turn', 'stop_sequence', 'pause_turn'])

export interface Question {
  /** `unusable` counts the replies so far that had to be thrown away. */
  ask(unusable: number): Ask
  /** It doubles after a truncated reply. */
  maxTokens: number
  /** Why a reply that is in order will still not do. */
  faultIn?(reply: Reply): string | undefined
  onFirstTruncation?(): void
  /** What was added between tries has made it too large to ask. */
  isOutgrown?(): boolean
  /** Records the reply, which settles its attempt. */
  accept(reply: Reply, bill: { usage: Usage; cost: Cost }): void | Promise<void>
}

/** The API found the request too large for the model, in these words. */
export interface TooLong {
  tooLong: string
}

/** Returns nothing once a reply is accepted, the question is outgrown, or the run has been halted. */
export async function obtainReply(loop: Loop, question: Question): Promise<Ending | TooLong | undefined> {
  let wantedTokens = question.maxTokens
  let failures = 0
  let unusable = 0

  while (!loop.halter.ending && !question.isOutgrown?.()) {
    const begun = await beginAttempt(loop, () => question.ask(unusable), wantedTokens)
    if (!begun || 'reason' in begun) return begun
    const { ask, reservation } = begun
    const result = await stream(loop, ask, reservation.maxTokens)
    if (result.kind === 'failure') {
      const outcome = await recover(loop, result, reservation, ++failures)
      if (outcome) return outcome
      continue
    }

    const { usage, stop } = result
    const cost = usage ? costOf(usage, loop.journal.state.start.tariff, result.servedInUs) : reservation.cost
    const error = faultOf(result) ?? question.faultIn?.(result)
    if (!error) {
      await question.accept(result, { usage: usage ?? NO_USAGE, cost })
      break
    }
    // A reply that arrived whole but cannot be used is paid for, and nothing in it runs.
    loop.journal.record({ type: 'attempt.failed', loop: loop.name, error, cost, usage })
    const outcome = afterUnusable(loop, stop, error, reservation, ++unusable)
    if (outcome) return outcome
    if (stop !== 'max_tokens') continue
    if (wantedTokens === question.maxTokens) question.onFirstTruncation?.()
    wantedTokens *= 2
  }
  return undefined
}

function faultOf({ stop, stopDetail, defect }: Reply): string | undefined {
  if (stop === 'refusal') return `The model refused${stopDetail ? `: ${stopDetail}` : '.'}`
  if (stop === 'max_tokens') return 'The reply was cut off at its token limit.'
  if (stop === 'model_context_window_exceeded') return "The model's context window is full."
  if (stop === 'schema_enforcement_failed') return "The reply did not fit a tool's schema."
  return USABLE_STOPS.has(stop) ? defect : `The API ended the reply with "${stop}".`
}

function afterUnusable(
  { name }: Loop,
  stop: string,
  error: string,
  { shrunkBy }: Reservation,
  count: number,
): Ending | TooLong | undefined {
  if (stop === 'refusal') return { reason: 'refused', detail: error }
  if (stop === 'model_context_window_exceeded') return { tooLong: error }
  if (stop === 'max_tokens' && shrunkBy) return shrunkBy
  const isWorthAnother =
    USABLE_STOPS.has(stop) || stop === 'max_tokens' || stop === 'schema_enforcement_failed'
  if (!isWorthAnother) return { reason: 'error', detail: error }
  if (count < MAX_UNUSABLE_REPLIES) return undefined
  // One item that the model cannot answer must not end the run for the others.
  return {
    reason: name === undefined ? 'error' : 'no_progress',
    detail: `${count} replies in a row could not be used. ${error}`,
  }
}

async function recover(
  loop: Loop,
  failure: ModelFailure,
  reservation: Reservation,
  count: number,
): Promise<Ending | TooLong | undefined> {
  const { journal, clock, timer, halter, name } = loop
  const waitMs = Math.max(backoffMs(count, Math.random()), failure.retryAfterMs ?? 0)
  const leftMs = journal.state.limits.timeMs - timer.read()
  const giveUp = (detail: string): Ending => ({ reason: 'error', detail })

  let ending: Ending | TooLong | undefined = halter.ending
  if (failure.nature === 'too_long') ending ??= { tooLong: failure.message }
  if (failure.nature !== 'passing') ending ??= giveUp(failure.message)
  if (count >= MAX_ATTEMPTS) ending ??= giveUp(`Gave up after ${count} tries. ${failure.message}`)
  if ((failure.retryAfterMs ?? 0) > leftMs) {
    ending ??= {
      reason: 'time_limit',
      detail: `The API asked for a wait of ${formatDuration(waitMs)}, more than the run's time limit leaves.`,
    }
  }
  journal.record({
    type: 'attempt.failed',
    loop: name,
    error: halter.ending ? 'The run ended during the reply.' : failure.message,
    cost: failure.mayBeBilled ? reservation.cost : FREE,
    retryInMs: ending ? undefined : waitMs,
  })
  if (!ending) await clock.pause(waitMs, halter.signal)
  return ending
}
