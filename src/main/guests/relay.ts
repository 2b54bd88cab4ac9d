// One request of a guest's, on its way to the provider and back. The guest gets each piece as it comes, except
// for the end, which is held until the reply is in the log: whatever it does next then finds it there.
import { createParser } from 'eventsource-parser'
import type { Tariff } from '../../shared/log/events.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import type { ModelFailure, Reply, StreamOptions } from '../engine/model.ts'
import { failureOf, keyless } from '../models/failures.ts'
import type { Protocol, Server } from '../models/protocol.ts'
import { ReplyBuilder } from '../models/reply-builder.ts'
import { fetchSending } from '../network/fetch.ts'
import { type Exchange, jsonIn, sendError } from './gateway.ts'

const PASSED_BACK = ['content-type', 'request-id', 'x-request-id', 'x-should-retry']
const HUNG_UP = 'The agent hung up before the reply was whole.'
/** The engine gives up on a reply for nothing else, short of the run's end. */
const STALLED = 'The reply sent nothing for as long as limits.stall allows.'
const NEVER_SENT: ModelFailure = { kind: 'failure', nature: 'permanent', message: '', mayBeBilled: false }

export class Relay {
  /** The latest try's, if it failed. */
  failure: ModelFailure | undefined
  readonly #exchange: Exchange
  readonly #protocol: Protocol
  readonly #server: Server
  readonly #holdsAll: boolean
  readonly #hungUp = new AbortController()
  #head: { status: number; headers: Record<string, string> } | undefined
  #held: Uint8Array[] = []
  #isBroken = false

  /** With `holdsAll` the guest gets nothing until `finish`, so a try that fails half way can be made again. */
  constructor(exchange: Exchange, protocol: Protocol, server: Server, { holdsAll = false } = {}) {
    this.#holdsAll = holdsAll
    this.#exchange = exchange
    this.#protocol = protocol
    this.#server = server
    const { outgoing } = exchange
    if (outgoing.destroyed) this.#hungUp.abort()
    outgoing.once('close', () => this.#hungUp.abort())
  }

  /** The guest has gone, or has had a part of one try, so there can be no other. */
  get isSpent(): boolean {
    return this.#hungUp.signal.aborted || this.#exchange.outgoing.headersSent
  }

  async send(maxTokens: number, tariff: Tariff, options: StreamOptions): Promise<Reply | ModelFailure> {
    // It may have given up while the request waited for others to be settled.
    const result = this.isSpent ? NEVER_SENT : await this.#try(maxTokens, tariff, options)
    if (result.kind === 'reply') this.failure = undefined
    else if (this.#hungUp.signal.aborted) this.failure = { ...result, nature: 'permanent', message: HUNG_UP }
    else this.failure = { ...result, window: undefined, ...(options.signal.aborted && { message: STALLED }) }
    return this.failure ?? result
  }

  /** Gives the guest what is left of the latest try. */
  finish(): void {
    const { outgoing, dialect, body } = this.#exchange
    if (this.#isBroken || !this.#head)
      return sendError(outgoing, 502, this.failure?.message ?? 'There was no reply.')
    if (dialect.asAsked) this.#held = [dialect.asAsked(Buffer.concat(this.#held), body)]
    this.#pass()
    outgoing.end()
  }

  async #try(maxTokens: number, tariff: Tariff, options: StreamOptions): Promise<Reply | ModelFailure> {
    const { dialect, body, incoming } = this.#exchange
    const server = this.#server
    const builder = new ReplyBuilder(options)
    const headers = new Headers({ 'content-type': 'application/json' })
    for (const name of dialect.headers)
      if (incoming.headers[name]) headers.set(name, String(incoming.headers[name]))
    if (server.key) headers.set('authorization', `Bearer ${server.key}`)
    if (server.key && dialect.api === 'anthropic') headers.set('x-api-key', server.key)
    const query = incoming.url?.endsWith('?beta=true') ? '?beta=true' : ''
    const sent = Buffer.from(JSON.stringify(dialect.limited(body, maxTokens, server, tariff)))
    const signal = AbortSignal.any([options.signal, this.#hungUp.signal])
    let hasOpened = false
    this.#head = undefined
    this.#held = []
    this.#isBroken = false
    try {
      const response = await fetchSending([sent])(dialect.address(server) + query, {
        method: 'POST',
        headers,
        signal,
      })
      const passed = [...response.headers].filter(([name]) => PASSED_BACK.includes(name))
      this.#head = { status: response.status, headers: Object.fromEntries(passed) }
      hasOpened = response.ok
      await (response.ok ? this.#readReply(response, builder) : this.#readError(response))
    } catch (error) {
      this.#isBroken = !builder.isComplete && !this.#protocol.answerIn(error)
      // An error may quote the key. As single bytes, since what is held may begin in the middle of a character.
      this.#held = [Buffer.from(keyless(server, Buffer.concat(this.#held).toString('latin1')), 'latin1')]
      if (!builder.isComplete) return failureOf(this.#protocol, server, error, hasOpened)
    }
    return builder.finish({ tools: [] })
  }

  async #readReply(response: Response, builder: ReplyBuilder): Promise<void> {
    const { dialect } = this.#exchange
    const read = this.#protocol.reader(builder)
    const take = (text: string, isWhole: boolean): void => {
      const data: unknown = JSON.parse(text)
      if (isRecord(data) && isRecord(data.error)) throw dialect.errorWithin(data.error)
      for (const event of dialect.eventsOf(data, isWhole)) read(event)
    }
    if (!response.headers.get('content-type')?.includes('text/event-stream'))
      return take(await this.#readWhole(response), true)
    const parser = createParser({
      onEvent({ data }) {
        if (data && data !== '[DONE]') take(data, false)
      },
    })
    const decoder = new TextDecoder()
    for await (const chunk of chunksOf(response)) {
      this.#held.push(chunk)
      parser.feed(decoder.decode(chunk, { stream: true }))
      if (!builder.isComplete && !this.#holdsAll) this.#pass()
    }
    // Some servers end their last event with the stream alone.
    parser.feed('\n\n')
  }

  async #readError(response: Response): Promise<never> {
    // The status says what it means, even if the body is broken or endless.
    const said = await this.#readWhole(response).catch((error: unknown) => {
      this.#held = [Buffer.from(messageOf(error))]
      return messageOf(error)
    })
    const text = keyless(this.#server, said)
    const json = jsonIn(text)
    const body = isRecord(json) ? json : { error: { message: clip(text, 400) } }
    throw this.#exchange.dialect.errorOf(response.status, body, response.headers)
  }

  async #readWhole(response: Response): Promise<string> {
    for await (const chunk of chunksOf(response)) this.#held.push(chunk)
    return Buffer.concat(this.#held).toString()
  }

  #pass(): void {
    const { outgoing } = this.#exchange
    if (this.#head && !outgoing.headersSent) outgoing.writeHead(this.#head.status, this.#head.headers)
    for (const chunk of this.#held.splice(0)) outgoing.write(chunk)
  }
}

const chunksOf = (response: Response): AsyncIterable<Uint8Array> | Uint8Array[] => response.body ?? []
