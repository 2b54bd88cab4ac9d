// Takes a request to its last answer: each hop is listed, paced, counted and timed.
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import { ToolFailure, UnknownOutcome, type RunContext } from '../engine/tool.ts'
import { READ_METHODS } from '../guards/request-rules.ts'
import { retryAfterMs } from '../guards/retries.ts'
import { normalAddress, placeHolding, placeOf } from './address.ts'
import { exchange, type Answer } from './exchange.ts'
import { MAX_REDIRECTS, REDIRECTS } from './http.ts'
import type { Allowance, Pacer } from './pacer.ts'
import type { Site } from './sites.ts'

const MAX_RETRIES = 3
const BUSY = new Set([429, 503])

export const OUTCOME_UNKNOWN =
  'The outcome is unknown: the server may have acted on the request. It was not sent again; check before you repeat it.'

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the server refused the connection',
  ECONNRESET: 'the connection was cut before the answer was complete',
  ENOTFOUND: 'the name of the server is not known',
  EAI_AGAIN: 'the name of the server could not be looked up',
  ETIMEDOUT: 'the server could not be reached',
}

export interface Network {
  sites: Site[]
  pacer: Pacer
}

export interface Request {
  method: string
  url: URL
  site: Site
  body: { text: string; type: string } | undefined
}

export interface Reply extends Answer {
  /** The request that got this answer, after any redirects. */
  to: Request
}

export const isRead = ({ method }: { method: string }): boolean => READ_METHODS.has(method)

/** The server has turned the request down, so it changed nothing. */
export const isRefusal = (status: number): boolean => status >= 400 && status < 500

export function headersOf(request: Request, idempotencyKey: string): Record<string, string> {
  return {
    accept: request.site.check ? 'application/json, */*;q=0.5' : '*/*',
    'accept-encoding': 'gzip, br',
    'user-agent': 'Nightdesk',
    ...(request.body && { 'content-type': request.body.type }),
    ...request.site.headers,
    ...(request.body && { 'content-length': String(Buffer.byteLength(request.body.text)) }),
    ...(!isRead(request) && { 'idempotency-key': idempotencyKey }),
  }
}

export async function send(network: Network, first: Request, context: RunContext): Promise<Reply> {
  const allowance = { leftMs: context.toolTimeMs }
  let request = first
  let redirects = 0
  let retries = 0
  for (;;) {
    await network.pacer.takeTurn(request.site, context, allowance)
    const answer = await timedExchange(network, request, context, allowance)
    const now = context.clock.now()
    const waitMs = BUSY.has(answer.status) ? retryAfterMs(answer.headers['retry-after'], now) : undefined
    if (waitMs !== undefined) network.pacer.keepQuiet(request.site, now + waitMs)
    const { location } = answer.headers
    if (!isRead(request)) return { ...answer, to: request }
    if (REDIRECTS.has(answer.status) && location !== undefined) {
      if (++redirects > MAX_REDIRECTS) throw new ToolFailure(`Gave up after ${MAX_REDIRECTS} redirects.`)
      request = redirected(network, request, location, context)
    } else if (waitMs === undefined || waitMs >= allowance.leftMs || ++retries > MAX_RETRIES) {
      return { ...answer, to: request }
    }
  }
}

function redirected({ sites }: Network, request: Request, location: string, context: RunContext): Request {
  // Node reads a header as Latin-1, but servers write addresses in UTF-8.
  const url = normalAddress(Buffer.from(location, 'latin1').toString(), request.url)
  if (!url) throw new ToolFailure('The server redirected to something that is not an address.')
  const site = placeHolding(sites, url)
  if (!site) {
    const shown = url.origin === 'null' ? `a ${url.protocol} address` : placeOf(url)
    throw new ToolFailure(
      `The server redirected to ${clip(shown, 200)}, which the task does not list. It was not followed.`,
    )
  }
  if (!context.mayFollow(request.method, url.href)) {
    throw new ToolFailure(
      `The server redirected to ${clip(url.href, 500)}, which the task's rules do not allow without asking. It was not followed.`,
    )
  }
  return { ...request, url, site }
}

async function timedExchange(
  { pacer }: Network,
  request: Request,
  context: RunContext,
  allowance: Allowance,
): Promise<Answer> {
  const { clock } = context
  const { method, url, site, body } = request
  const timeout = new AbortController()
  const cancel = clock.after(Math.max(0, allowance.leftMs), () => timeout.abort())
  const began = clock.awakeMs()
  let hasLeft = false
  let status = 0
  try {
    return await exchange(
      {
        url,
        method,
        headers: headersOf(request, context.callId),
        body: body && [body.text],
        signal: AbortSignal.any([context.signal, timeout.signal]),
        onConnected() {
          hasLeft = true
          pacer.connected(site, clock.now())
        },
      },
      (heard) => (status = heard),
    )
  } catch (error) {
    const mayHaveActed = hasLeft && !isRead(request) && !isRefusal(status)
    if (!mayHaveActed) context.signal.throwIfAborted()
    let cause = CAUSES[codeOf(error) ?? ''] ?? clip(messageOf(error) || 'no connection could be made', 200)
    if (timeout.signal.aborted) cause = `no whole answer came within ${formatDuration(context.toolTimeMs)}`
    if (context.signal.aborted) cause = 'the run ended first'
    const failed = `${method} ${clip(url.href, 200)} failed: ${cause}.`
    if (mayHaveActed) throw new UnknownOutcome(`${failed} ${OUTCOME_UNKNOWN}`, { cause: error })
    const refusal = isRefusal(status) ? ` The server had answered HTTP ${status}.` : ''
    throw new ToolFailure(failed + (hasLeft ? refusal : ' Nothing was sent.'), { cause: error })
  } finally {
    cancel()
    allowance.leftMs -= clock.awakeMs() - began
  }
}
