// Gets one usable reply. Every attempt, retries included, is paid for in advance.
import type { Ending } from '../../shared/endings.ts'
import type { Cost } from '../../shared/events.ts'
import { formatDuration } from '../../shared/format.ts'
import type { Usage } from '../../shared/messages.ts'
import { MAIN_LOOP, loopOf } from '../../shared/state.ts'
import { type Reservation, costOf } from '../guards/budget.ts'
import { MAX_ATTEMPTS, MAX_UNUSABLE_REPLIES, backoffMs } from '../guards/retries.ts'
import type { ModelFailure, Reply } from './model.ts'
import type { Loop } from './ports.ts'
import { NUDGES } from './prompt.ts'
import { beginAttempt } from './reserve.ts'

/** Kept modest, since a cut stream forfeits its whole reservation. It doubles after a truncated reply. */
const USUAL_MAX_TOKENS = 16_000
const FREE: Cost = { tokens: 0, usd: 0 }
const NO_USAGE: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
const USABLE_STOPS = new Set(['tool_use', 'end_turn', 'stop_sequence', 'pause_turn'])

export async function askModel(loop: Loop): Promise<Ending | undefined> {
  const { journal, name } = loop
  let wantedTokens = USUAL_MAX_TOKENS
  let failures = 0
  let unusable = 0

  while (!loop.halter.ending) {
    const reservation = await beginAttempt(loop, loopOf(journal.state, name).inputBound, wantedTokens)
    if (!reservation || 'reason' in reservation) return reservation

    const result = await stream(loop, reservation.maxTokens)
    let ending: Ending | undefined
    if (result.kind === 'failure') {
      ending = await recover(loop, result, reservation, ++failures)
    } else if (USABLE_STOPS.has(result.stop) && !result.defect) {
      accept(loop, result, reservation)
      break
    } else {
      ending = discard(loop, result, reservation, ++unusable)
      if (result.stop === 'max_tokens') wantedTokens *= 2
    }
    if (ending) return ending
  }
  return undefined
}

/** Sends the request, shows the reply as it comes, and gives up on one that goes quiet. */
async function stream(loop: Loop, maxTokens: number): Promise<Reply | ModelFailure> {
  const { journal, model, clock, operator, halter, name } = loop
  const { start, limits } = journal.state
  const { messages, replies } = loopOf(journal.state, name)
  const draft = { loop: name ?? MAIN_LOOP, thinking: '', text: '', output: '' }
  const stalled = new AbortController()
  let heardAt = clock.awakeMs()
  const checkStall = (): void => {
    const leftMs = heardAt + limits.stallMs - clock.awakeMs()
    if (leftMs <= 0) stalled.abort()
    else cancel = clock.after(leftMs, checkStall)
  }
  let cancel = clock.after(limits.stallMs, checkStall)

  try {
    const result = await model.send(
      { system: start.system, tools: start.tools, messages, maxTokens, turn: replies + 1 },
      {
        signal: AbortSignal.any([halter.signal, stalled.signal]),
        onDelta(kind, text) {
          heardAt = clock.awakeMs()
          if (kind === 'other') return
          draft[kind] += text
          operator.showDraft(draft)
        },
      },
    )
    if (result.kind === 'reply' || !stalled.signal.aborted) return result
    return {
      ...result,
      nature: 'passing',
      message: `The reply sent nothing for ${formatDuration(limits.stallMs)}.`,
    }
  } finally {
    cancel()
  }
}

function billFor({ journal }: Loop, { usage, servedInUs }: Reply, reservation: Reservation): Cost {
  return usage ? costOf(usage, journal.state.start.tariff, servedInUs) : reservation.cost
}

function accept(loop: Loop, reply: Reply, reservation: Reservation): void {
  const { journal, name } = loop
  journal.record({
    type: 'reply.received',
    loop: name,
    step: journal.state.steps.length + 1,
    content: reply.content,
    stop: reply.stop,
    usage: reply.usage ?? NO_USAGE,
    cost: billFor(loop, reply, reservation),
  })
  if (reply.stop === 'pause_turn') journal.record({ type: 'nudge.added', loop: name, text: NUDGES.paused })
  else if (loopOf(journal.state, name).streaks.emptyReplies > 0)
    journal.record({ type: 'nudge.added', loop: name, text: NUDGES.empty })
}

function faultOf({ stop, stopDetail, defect }: Reply): { error: string; final?: Ending['reason'] } {
  if (stop === 'refusal')
    return { error: `The model refused${stopDetail ? `: ${stopDetail}` : '.'}`, final: 'refused' }
  if (stop === 'max_tokens') return { error: 'The reply was cut off at its token limit.' }
  if (stop === 'model_context_window_exceeded')
    return { error: "The model's context window is full.", final: 'error' }
  if (stop === 'schema_enforcement_failed') return { error: "The reply did not fit a tool's schema." }
  if (USABLE_STOPS.has(stop) && defect) return { error: defect }
  return { error: `The API ended the reply with "${stop}".`, final: 'error' }
}

/** A reply that arrived whole but cannot be used is paid for, and nothing in it runs. */
function discard(loop: Loop, reply: Reply, reservation: Reservation, count: number): Ending | undefined {
  const { journal, name } = loop
  const { error, final } = faultOf(reply)
  journal.record({
    type: 'attempt.failed',
    loop: name,
    error,
    cost: billFor(loop, reply, reservation),
    usage: reply.usage,
  })
  if (final) return { reason: final, detail: error }
  if (reply.stop === 'max_tokens' && reservation.shrunkBy) return reservation.shrunkBy
  if (count >= MAX_UNUSABLE_REPLIES)
    return { reason: 'error', detail: `${count} replies in a row could not be used. ${error}` }
  if (reply.stop === 'max_tokens' && count === 1)
    journal.record({ type: 'nudge.added', loop: name, text: NUDGES.truncated })
  return undefined
}

async function recover(
  loop: Loop,
  failure: ModelFailure,
  reservation: Reservation,
  count: number,
): Promise<Ending | undefined> {
  const { journal, clock, timer, halter, name } = loop
  const waitMs = Math.max(backoffMs(count, Math.random()), failure.retryAfterMs ?? 0)
  const leftMs = journal.state.limits.timeMs - timer.read()
  const giveUp = (detail: string): Ending => ({ reason: 'error', detail })

  let ending = halter.ending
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
