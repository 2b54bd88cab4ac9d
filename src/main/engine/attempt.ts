// Gets one usable reply, for a step, a summary or a second read. Every attempt, retries included, is paid for in advance.
import type { Ending } from '../../shared/log/endings.ts'
import type { Cost, Tariff } from '../../shared/log/events.ts'
import { replyRoomIn, reservedOf } from '../../shared/log/state.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { USABLE_STOPS, type UsableStop, type Usage } from '../../shared/log/messages.ts'
import { type Reservation, costOf, reserve, stepLimit } from '../guards/budget.ts'
import { MAX_ATTEMPTS, MAX_UNUSABLE_REPLIES, backoffMs } from '../guards/retries.ts'
import type { ModelFailure, Reply, Stop } from './model.ts'
import type { Loop } from './ports.ts'
import { type Ask, stream } from './stream.ts'

const FREE: Cost = { tokens: 0, usd: 0 }
const NO_USAGE: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
/** No current model can be asked for more. */
const LONGEST_REPLY = 128_000
const RESERVE_WAIT_MS = 100

const FAULTS: Record<Exclude<Stop, UsableStop>, string> = {
  refused: 'The model refused.',
  cut_off: 'The reply was cut off at its token limit.',
  window_full: "The model's context window is full.",
  malformed: "The reply's calls could not be read.",
  other: 'The API ended the reply for a reason that is not known.',
}

type UsableReply = Reply & { stop: UsableStop }
const isUsable = (stop: Stop): stop is UsableStop => USABLE_STOPS.some((usable) => usable === stop)

export interface Question {
  /** `unusable` counts the replies so far that had to be thrown away. */
  ask(unusable: number): Ask
  /** It doubles after a reply that was cut off. */
  maxTokens: number
  /** Set if it is no part of the run's conversation: it needs no step, and its model may be another. */
  aside?: { tariff: Tariff }
  /** Why a reply that is in order will still not do. */
  faultIn?(reply: Reply): string | undefined
  /** A reply that was cut off shows that more room would not help. */
  isRunaway?(reply: Reply): boolean
  /** Lets the model be told, once, what was wrong with its reply. */
  onFirst?(stop: 'cut_off' | 'malformed'): void
  /** What was added or learnt between tries has made it too large to ask. */
  isOutgrown(): boolean
  /** Records the reply, which settles its attempt. */
  accept(reply: UsableReply, bill: { usage: Usage; cost: Cost }): void
}

/** The API found the request too large for the model, in these words. */
export interface TooLong {
  tooLong: string
}

/** Too many replies in a row arrived whole and could not be used. */
export interface Unusable {
  unusable: string
}

/** Returns nothing once a reply is accepted, the question is outgrown, or the run has been halted. */
export async function obtainReply(
  loop: Loop,
  question: Question,
): Promise<Ending | TooLong | Unusable | undefined> {
  const { journal, model, halter, name } = loop
  const unusable: Stop[] = []
  let wantedTokens = question.maxTokens
  let failures = 0
  const { tariff } = question.aside ?? journal.state.start
  const isWindowSmaller = (tokens?: number): boolean => !question.aside && learnWindow(loop, tokens)

  while (!halter.ending && !question.isOutgrown()) {
    const wanted = Math.min(wantedTokens, model.longestReply ?? LONGEST_REPLY)
    const begun = await beginAttempt(loop, question, unusable.length, wanted)
    if (!begun || 'reason' in begun) return begun
    const { ask, reservation } = begun
    const result = await stream(loop, ask, reservation.maxTokens)
    if (result.kind === 'failure') {
      const outcome = await recover(loop, result, reservation, ++failures)
      if (outcome && !isWindowSmaller(result.window)) return outcome
      continue
    }

    const { usage, stop } = result
    const cost = usage ? costOf(usage, tariff, result.servedInUs) : reservation.cost
    const replyOrFault = judge(result, question)
    if (typeof replyOrFault !== 'string') {
      question.accept(replyOrFault, { usage: usage ?? NO_USAGE, cost })
      break
    }
    // A reply that arrived whole but cannot be used is paid for, and nothing in it runs.
    journal.record({ type: 'attempt.failed', loop: name, error: replyOrFault, cost, usage })
    if (isWindowSmaller(result.window)) continue
    const outcome = afterUnusable(stop, replyOrFault, reservation, unusable.length + 1)
    if (outcome) return outcome
    if (stop === 'cut_off' && question.isRunaway?.(result)) return { unusable: replyOrFault }
    if ((stop === 'cut_off' || stop === 'malformed') && !unusable.includes(stop)) question.onFirst?.(stop)
    if (stop === 'cut_off') wantedTokens *= 2
    unusable.push(stop)
  }
  return undefined
}

type Begun = { ask: Ask; reservation: Reservation } | Ending | undefined

/**
 * Sets aside the most that an attempt can cost, and records the intent. What other attempts hold mostly
 * comes back, so it waits for them rather than end the run or squeeze the reply. Nothing if the run ends.
 */
async function beginAttempt(
  loop: Loop,
  question: Question,
  unusable: number,
  wantedTokens: number,
): Promise<Begun> {
  const { journal, ceilings, halter, clock, name } = loop
  while (!halter.ending) {
    let begun: Begun
    journal.recordExclusively(() => {
      // The history is copied here, so that what is sent is exactly what was reserved for.
      const composed = question.ask(unusable)
      begun = weigh(loop, question, { ...composed, messages: [...composed.messages] }, wantedTokens)
      if (!begun || 'reason' in begun) return undefined
      const { cost, maxTokens } = begun.reservation
      return { type: 'attempt.started', loop: name, reserved: cost, maxTokens }
    })
    if (begun) return begun
    ceilings.freeAbandoned()
    await clock.pause(RESERVE_WAIT_MS, halter.signal)
  }
  return undefined
}

function weigh(
  { journal: { state }, ceilings, model }: Loop,
  { aside }: Question,
  ask: Ask,
  wantedTokens: number,
): Begun {
  const held = reservedOf(state)
  if (!aside && state.steps.length + held.attempts >= state.limits.steps) return stepLimit(state)
  // Some servers refuse a request whose longest reply would not fit beside it.
  const window = aside ? model.window : state.window
  const room = window ? Math.max(replyRoomIn(window), window - ask.inputBound) : Infinity
  const reservation = reserve(
    state,
    held,
    ceilings.read(),
    ask.inputBound,
    Math.min(wantedTokens, room),
    aside?.tariff,
  )
  return reservation && ('reason' in reservation ? reservation : { ask, reservation })
}

/** The reply, or why it cannot be used. */
function judge(reply: Reply, question: Question): UsableReply | string {
  const { stop, stopDetail } = reply
  if (!isUsable(stop)) return stopDetail ?? FAULTS[stop]
  return question.faultIn?.(reply) ?? { ...reply, stop }
}

/** True if the window is smaller than was thought, so that the question is worth weighing again. */
function learnWindow({ journal }: Loop, tokens?: number): boolean {
  if (!tokens || tokens >= (journal.state.window ?? Infinity)) return false
  journal.record({ type: 'window.learnt', tokens })
  return true
}

function afterUnusable(
  stop: Stop,
  error: string,
  { shrunkBy }: Reservation,
  count: number,
): Ending | TooLong | Unusable | undefined {
  if (stop === 'refused') return { reason: 'refused', detail: error }
  if (stop === 'window_full') return { tooLong: error }
  if (stop === 'other') return { reason: 'error', detail: error }
  if (stop === 'cut_off' && shrunkBy) return shrunkBy
  if (count < MAX_UNUSABLE_REPLIES) return undefined
  return { unusable: `${count} replies in a row could not be used. ${error}` }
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
