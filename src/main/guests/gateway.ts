// The HTTP end of the gateway: it takes a guest's model calls and nothing else.
import { randomBytes } from 'node:crypto'
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http'
import pLimit from 'p-limit'
import { ZodError, prettifyError } from 'zod'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { JSON_LIMITS, TooMuch, metered } from '../../shared/text/stream-meter.ts'
import type { Server } from '../models/protocol.ts'
import type { Sandbox } from '../sandbox/types.ts'
import type { Body, Dialect, GuestRequest } from './dialect.ts'

/** As much as the Messages API takes. */
const BODY_LIMITS = { bytes: 32_000_000, ...JSON_LIMITS }
/** Each holds its body in memory, so any more wait their turn unread. */
const MAX_REQUESTS = 16

type Dialects = Record<string, () => Promise<{ dialect: Dialect }>>
const ANTHROPIC: Dialects = { '/v1/messages': () => import('./dialects/messages.ts') }
const OPENAI: Dialects = {
  '/v1/chat/completions': () => import('./dialects/chat-completions.ts'),
  '/v1/responses': () => import('./dialects/responses.ts'),
}

export interface Exchange {
  dialect: Dialect
  body: Body
  request: GuestRequest
  incoming: IncomingMessage
  outgoing: ServerResponse
}

export interface Desk {
  /** Answers it, or throws a Refusal. */
  serve(exchange: Exchange): Promise<void>
  onRefusal(why: string): Promise<void>
  onFailure(error: unknown): void
}

export interface Gateway {
  env: Record<string, string>
  token: string
  /** Resolves once the requests that are under way have been dealt with. */
  idle(): Promise<unknown>
}

class TurnedAway extends Refusal {
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

/** In a shape that the clients of every protocol read. */
export function sendError(outgoing: ServerResponse, status: number, message: string): void {
  if (outgoing.headersSent) return void outgoing.destroy()
  const error = { type: 'invalid_request_error', message: `Nightdesk: ${message}` }
  outgoing
    .writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
    .end(JSON.stringify({ type: 'error', error }))
}

/** It lasts as long as the sandbox. */
export async function openGateway(sandbox: Sandbox, { api }: Server, desk: Desk): Promise<Gateway> {
  const token = `nightdesk-${randomBytes(16).toString('hex')}`
  const dialects = api === 'anthropic' ? ANTHROPIC : OPENAI
  const underWay = new Set<Promise<void>>()
  const inTurn = pLimit(MAX_REQUESTS)

  async function take(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method, url = '', headers } = incoming
    const [path = ''] = url.split('?')
    // Some clients take the address that they are given to end in `/v1`.
    const route = path.startsWith('/v1/') ? path : `/v1${path}`
    const load = method === 'POST' && Object.hasOwn(dialects, route) && dialects[route]
    if (!load)
      throw new TurnedAway(
        404,
        `Only POST ${Object.keys(dialects).join(' and ')} is served, not ${method} ${clip(path, 100)}.`,
      )
    if (headers['x-api-key'] !== token && headers.authorization !== `Bearer ${token}`)
      throw new TurnedAway(401, 'The request did not carry the key that the agent was given.')
    await inTurn(async () => {
      const body = await bodyOf(incoming)
      if (!body) return
      const { dialect } = await load()
      await desk.serve({ dialect, body, request: read(dialect, body), incoming, outgoing })
    })
  }

  const server = createServer((incoming, outgoing) => {
    const taken = take(incoming, outgoing)
      .catch(async (error: unknown) => {
        if (!(error instanceof Refusal)) throw error
        await desk.onRefusal(error.message)
        sendError(outgoing, error instanceof TurnedAway ? error.status : 400, error.message)
      })
      .catch((error: unknown) => {
        desk.onFailure(error)
        outgoing.destroy()
      })
      .finally(() => underWay.delete(taken))
    underWay.add(taken)
  })
  // A client that sends just as an idle connection is closed sees a failure.
  server.keepAliveTimeout = 0
  const url = `http://127.0.0.1:${await sandbox.listen((connection) => server.emit('connection', connection))}`
  return {
    env:
      api === 'anthropic'
        ? { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token }
        : { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: token },
    token,
    idle: () => Promise.all(underWay),
  }
}

/** Nothing if the guest hangs up first. */
async function bodyOf(incoming: IncomingMessage): Promise<Body | undefined> {
  if (incoming.destroyed) return undefined
  const chunks: Uint8Array[] = []
  try {
    for await (const chunk of metered(incoming.iterator({ destroyOnReturn: false }), BODY_LIMITS))
      chunks.push(chunk)
  } catch (error) {
    if (!(error instanceof TooMuch)) return undefined
    // Many clients read no answer until they have sent it all.
    incoming.resume()
    throw new TurnedAway(413, `A request cannot have ${error.amount}.`)
  }
  const body = jsonIn(Buffer.concat(chunks).toString())
  if (!isRecord(body)) throw new Refusal('The request is not a JSON object. It may not be compressed.')
  return body
}

export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function read(dialect: Dialect, body: Body): GuestRequest {
  try {
    return dialect.read(body)
  } catch (error) {
    if (!(error instanceof ZodError)) throw error
    throw new Refusal(`The request cannot be read: ${clip(prettifyError(error), 300)}`)
  }
}
