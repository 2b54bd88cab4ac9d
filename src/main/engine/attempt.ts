// Gets one usable reply, for a step, a summary or a second read. Every attempt, retries included, is paid for in advance.
import type { Ending } from '../../shared/log/endings.ts'
import type { Cost, Tariff } from '../../shared/log/events.ts'
import { boundOf, fixedBoundOf } from '../../shared/log/context.ts'
import { USABLE_STOPS, type Message, type UsableStop, type Usage } from '../../shared/log/messages.ts'
import { type Reservation, costOf } from '../guards/budget.ts'
import { MAX_UNUSABLE_REPLIES } from '../guards/retries.ts'
import type { ModelFailure, Reply, Stop } from './model.ts'
import type { Noted, Trouble } from './outage.ts'
import type { Loop } from './ports.ts'
import { type Aside, beginAttempt } from './reservation.ts'
import { type Ask, stream } from './stream.ts'

const FREE: Cost = { tokens: 0, usd: 0 }
const NO_USAGE: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
/** No current model can be asked for more. */
const LONGEST_REPLY = 128_000

/** The fewest that every protocol takes. */
const PROBE_TOKENS = 16
const GREETING = { system: 'Reply with one word.', tools: [] }
const HELLO: Message[] = [{ role: 'user', content: [{ type: 'text', text: 'Are you there?' }] }]
const PROBE: Ask = {
  purpose: 'probe',
  ...GREETING,
  messages: HELLO,
  inputBound: fixedBoundOf(GREETING) + boundOf(HELLO),
}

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
  aside?: Aside & Pick<Trouble, 'hasProviderAnswered'>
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
  const { journal, model, halter, outage, name } = loop
  const { aside } = question
  const unusable: Stop[] = []
  let wantedTokens = question.maxTokens
  const tariff = aside?.tariff ?? model.tariff ?? journal.state.start.tariff
  const hasProviderAnswered = (): boolean => aside?.hasProviderAnswered() ?? journal.state.hasProviderAnswered
  const trouble: Trouble = { hasProviderAnswered, relapses: 0, notBefore: 0 }
  const isWindowSmaller = (tokens?: number): boolean => !aside && learnWindow(loop, tokens)

  /** Returns a reply, or nothing if the question is worth another look. */
  async function attempt(isRetry: boolean) {
    if (halter.ending || question.isOutgrown()) return undefined
    if (isRetry && outage.needsProbe(trouble)) {
      const probed = await probe(loop, tariff, trouble)
      if (probed !== 'answered') return probed
    }
    const wanted = Math.min(wantedTokens, model.longestReply ?? LONGEST_REPLY)
    const begun = await beginAttempt(loop, () => question.ask(unusable.length), wanted, aside)
    if (!begun || 'reason' in begun) return begun
    const { ask, reservation } = begun
    const result = await stream(loop, ask, reservation.maxTokens)
    if (result.kind === 'reply' || result.nature !== 'passing') {
      outage.end()
      delete trouble.failures
    }
    if (result.kind === 'reply') return { result, reservation }
    const forfeit = result.mayBeBilled ? reservation.cost : undefined
    const ending = recordFailure(loop, result, reservation, () =>
      outage.note(trouble, result, isRetry, forfeit),
    )
    const outcome = result.nature === 'too_long' && !halter.ending ? { tooLong: result.message } : ending
    return isWindowSmaller(result.window) ? undefined : outcome
  }

  while (!halter.ending && !question.isOutgrown()) {
    const tried = await outage.whenDue(trouble, attempt)
    if (!tried) continue
    if (!('result' in tried)) return tried
    const { result, reservation } = tried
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

/** Asks whether the provider is back, for a small part of what a whole try would forfeit. */
async function probe(loop: Loop, tariff: Tariff, trouble: Trouble): Promise<'answered' | Ending | undefined> {
  const begun = await beginAttempt(loop, () => PROBE, PROBE_TOKENS, { tariff })
  if (!begun || 'reason' in begun) return begun
  const { ask, reservation } = begun
  const result = await stream(loop, ask, reservation.maxTokens)
  if (result.kind === 'failure' && result.nature === 'passing')
    return recordFailure(loop, result, reservation, () => loop.outage.note(trouble, result, true))
  // A server that turns the probe away is there, and the request itself will show what it makes of that.
  const {
    usage,
    servedInUs = false,
    mayBeBilled = true,
  }: Partial<Omit<Reply, 'kind'> & Omit<ModelFailure, 'kind'>> = result
  const cost = usage ? costOf(usage, tariff, servedInUs) : mayBeBilled ? reservation.cost : FREE
  loop.journal.record({ type: 'probe.answered', loop: loop.name, usage, cost })
  return 'answered'
}

/** Settles the attempt. Returns the ending, unless it is to be made again. */
function recordFailure(
  { journal, halter, name }: Loop,
  { nature, message, mayBeBilled }: ModelFailure,
  reservation: Reservation,
  waitOut: () => Noted,
): Ending | undefined {
  const final: Ending | undefined =
    halter.ending ?? (nature === 'passing' ? undefined : { reason: 'error', detail: message })
  const { ending, ...retry }: Noted = final ? { ending: final } : waitOut()
  journal.record({
    type: 'attempt.failed',
    loop: name,
    error: halter.ending ? 'The run ended during the reply.' : message,
    cost: mayBeBilled ? reservation.cost : FREE,
    ...retry,
  })
  return ending
}
