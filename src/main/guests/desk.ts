// What is done at each request of a guest's: the last step is closed, the guards are asked, and the reply is
// obtained and recorded as the built-in loop's are.
import { GUEST_ID } from '../../shared/log/background.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { Tariff } from '../../shared/log/events.ts'
import { type ReplyBlock, callsOf } from '../../shared/log/messages.ts'
import { loopOf, openCalls } from '../../shared/log/selectors.ts'
import { fieldOf } from '../../shared/log/tool-traits.ts'
import { USUAL_MAX_TOKENS } from '../engine/ask-model.ts'
import { obtainReply } from '../engine/attempt.ts'
import { blockedEnding } from '../engine/finish.ts'
import type { Model } from '../engine/model.ts'
import { type Loop, type Redactor, placeOf } from '../engine/ports.ts'
import { recordCall } from '../engine/record-call.ts'
import { stepLimit } from '../guards/budget.ts'
import { boundaryTries, breakers } from '../guards/stop-rules.ts'
import { modelOn } from '../models/connect.ts'
import { PROTOCOLS, type Target } from '../models/protocol.ts'
import { mapStrings } from '../../shared/task/schema-parts.ts'
import { messageOf } from '../../shared/text/errors.ts'
import type { Conversations } from './conversations.ts'
import { COMMAND_TOOL } from './command-keys.ts'
import type { CallResult } from './dialect.ts'
import type { Desk, Exchange } from './gateway.ts'
import { InputBounds } from './input-bound.ts'
import { Relay } from './relay.ts'
import { Talk } from './talk.ts'

/** In a row. An agent may try several things that are not served before it asks the model. */
export const MAX_REFUSALS = 20

interface Terms {
  tariff: Tariff
  window?: number
}

/** The provider, as a guest reaches it. */
export interface Upstream {
  target: Target
  /** Throws a Refusal for a model that has no price. */
  termsOf(model: string, cachesForAnHour?: boolean): Terms
}

export class GuestDesk implements Desk {
  /** Why the latest request failed, if no reply has come since. */
  refusal: string | undefined
  readonly #main: Loop
  readonly #upstream: Upstream
  readonly #conversations: Conversations
  readonly #bounds = new InputBounds()
  readonly #logged = new Set<string>()
  #refusals = 0
  readonly #talk = new Talk()

  constructor(main: Loop, upstream: Upstream, conversations: Conversations) {
    this.#main = main
    this.#upstream = upstream
    this.#conversations = conversations
  }

  /** For each start of the guest. */
  reset(): void {
    this.refusal = undefined
    this.#refusals = 0
    this.#talk.reset()
  }

  async serve(exchange: Exchange): Promise<void> {
    const { halter } = this.#main
    const { request } = exchange
    const terms = this.#upstream.termsOf(request.model, request.cachesForAnHour)
    // The guest gets no answer once the run has ended, since it is about to be ended too.
    if (halter.ending) return
    await this.#conversations.within(request, async (loop) => {
      const conversation = loopOf(loop.journal.state, loop.name)
      const isTalk = !openCalls(conversation).some(({ use }) =>
        request.results.some(({ id }) => id === use.id),
      )
      if (!isTalk) this.#talk.reset()
      const ending =
        (await this.#closeStep(loop, request.results)) ??
        this.#talk.ending(conversation) ??
        stepLimit(loop.journal.state) ??
        (await this.#ask(loop, exchange, terms, isTalk))
      if (ending) halter.halt(ending)
    })
  }

  async onRefusal(said: string): Promise<void> {
    const { journal, redactor } = this.#main
    const why = await redactor.redact(said)
    if (!this.#logged.has(why) && !this.#main.halter.ending) journal.record({ type: 'request.refused', why })
    this.#logged.add(why)
    this.#countRefusal(why)
  }

  onFailure(error: unknown): void {
    this.#main.halter.halt({ reason: 'error', detail: `The gateway failed: ${messageOf(error)}` })
  }

  #countRefusal(why: string): void {
    this.refusal = why
    if (++this.#refusals < MAX_REFUSALS) return
    const detail = `${MAX_REFUSALS} of the agent's requests in a row were turned away or dropped. ${why}`
    this.#main.halter.halt({ reason: 'error', detail })
  }

  async #closeStep(loop: Loop, results: CallResult[]): Promise<Ending | undefined> {
    const { journal, background, halter } = loop
    const { state } = journal
    const conversation = loopOf(state, loop.name)
    await background.catchUp()
    for (const call of openCalls(conversation)) {
      const result = results.findLast(({ id }) => id === call.use.id)
      const since = state.changes.findLastIndex(({ step }) => step < call.step) + 1
      const changes = state.changes.slice(since).filter(({ by }) => by === 'run')
      await recordCall(loop, call, {
        outcome: result ? (result.isError ? 'error' : 'ok') : 'unknown',
        text: result?.text ?? 'The agent went on without a result for this call.',
        isUntrusted: true,
        changes,
        polls: isPolling(loop, call.use.input) || undefined,
        mayHaveRead: call.started ? 'any' : undefined,
      })
    }
    return halter.ending ?? boundaryTries(state) ?? blockedEnding(conversation) ?? breakers(conversation)
  }

  async #ask(
    loop: Loop,
    exchange: Exchange,
    { tariff, window }: Terms,
    isTalk: boolean,
  ): Promise<Ending | undefined> {
    const { journal, halter, redactor, name } = loop
    const { dialect, request } = exchange
    const { protocol } = await PROTOCOLS[dialect.api]()
    const target = {
      ...this.#upstream.target,
      api: dialect.api,
      model: request.model,
      effort: undefined,
      tariff,
    }
    const bound = this.#bounds.of(request, window)
    const wanted = request.maxTokens ?? USUAL_MAX_TOKENS * (exchange.body.reasoning ? 2 : 1)
    const relay = new Relay(exchange, protocol, target)
    const model: Model = {
      tariff,
      longestReply: wanted,
      async send(asked, options) {
        if (asked.purpose === 'probe') return modelOn(protocol, target).send(asked, options)
        const reply = await relay.send(asked.maxTokens, tariff, options)
        if (reply.kind === 'failure') return reply
        if (reply.usage) bound.learn(reply.usage, reply.content)
        // What to do about any other reply is the guest's affair.
        const isEnding =
          (reply.stop === 'refused' && !name) || (reply.stop === 'cut_off' && asked.maxTokens < wanted)
        const stop = isEnding ? reply.stop : callsOf(reply.content).length > 0 ? 'calls' : 'finished'
        return {
          ...reply,
          stop,
          content: await Promise.all(reply.content.map((block) => forLog(block, redactor))),
        }
      },
    }
    const outcome = await obtainReply(
      { ...loop, model },
      {
        ask: () => ({ purpose: 'step', messages: [], inputBound: bound.tokens }),
        maxTokens: wanted,
        isOutgrown: () => relay.isSpent || journal.state.background.get(GUEST_ID)?.end !== undefined,
        accept: ({ content, stop }, bill) => {
          const step = journal.state.steps.length + 1
          journal.record({ type: 'reply.received', loop: name, step, content, stop, ...bill })
          this.#refusals = 0
          this.refusal = undefined
          if (isTalk) this.#talk.count(request, step, content)
          for (const call of loopOf(journal.state, name).calls)
            journal.record({ type: 'call.started', ...placeOf(loop, call) })
        },
      },
    )
    // A request that the provider turns away is the guest's to mend.
    const { failure } = relay
    if (failure) this.refusal = failure.message
    if (failure && failure.nature !== 'passing') this.#countRefusal(failure.message)
    else if (outcome && 'reason' in outcome) return outcome
    if (!halter.ending) relay.finish()
    return undefined
  }
}

/** Whatever a guest calls its shell, this is where agents put the command. */
function isPolling({ permissions }: Loop, input: unknown): boolean {
  const command = fieldOf(input, 'command') || fieldOf(input, 'cmd')
  return command !== '' && permissions.isPolling(COMMAND_TOOL, { kind: 'command', command })
}

/** A guest's model is shown whatever the guest reads, and may quote a secret. Nothing is sent back from the log. */
async function forLog({ native: _native, ...block }: ReplyBlock, redactor: Redactor): Promise<ReplyBlock> {
  if (block.type === 'call')
    return { ...block, input: await mapStrings(block.input, (text) => redactor.redact(text)) }
  return { ...block, text: await redactor.redact(block.text) }
}
