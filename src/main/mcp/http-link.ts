import {
  SSEClientTransport,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  type FetchLike,
} from '@modelcontextprotocol/client'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { StreamMeter, TooMuch } from '../../shared/text/stream-meter.ts'
import { type MeterFor, fetchSending } from '../network/fetch.ts'
import { SessionGone, denial, quoted, saysSessionIsGone } from './failures.ts'
import { type Link, type OnBreak, REPLY_LIMITS, waitAtMost } from './link.ts'

const FAREWELL_MS = 1000

const MAX_EVENTS = 500_000

const replyMeter: MeterFor = (framing) => new StreamMeter({ ...REPLY_LIMITS, messages: MAX_EVENTS }, framing)

/** The client would go on waiting for a reply that broke off. */
function watched(response: Response, onCut: (error: unknown) => void): Response {
  if (!response.body) return response
  const reader = response.body.getReader()
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error: unknown) => {
        onCut(error)
        throw error
      })
      if (done) controller.close()
      else controller.enqueue(value)
    },
    cancel: (reason) => reader.cancel(reason),
  })
  return new Response(body, response)
}

/** Throws where the server denies access or has lost the session. Any other error comes back with its body read. */
async function send(
  [url, init]: Parameters<FetchLike>,
  { headers, inSession }: { headers: Record<string, string>; inSession: boolean },
  meterFor = replyMeter,
): Promise<Response> {
  const response = await fetchSending(undefined, meterFor)(url, init)
  const { status } = response
  if (status < 400) return response
  const body = await response.text().catch(messageOf)
  if (status === 401 || status === 403) throw denial(response, body, Object.keys(headers))
  if (inSession && init?.method === 'POST' && saysSessionIsGone(status, body))
    throw new SessionGone(`does not know its session (HTTP ${status}) ${quoted(body)}`.trim())
  return new Response(body, response)
}

/** The errors of `fetch` would quote the address or the header, and with it a credential. */
function checked(address: string, headers: Record<string, string>): URL {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol)) throw new Refusal('its url must be an http or https address')
  if (url.username || url.password) throw new Refusal('its url holds credentials, which belong in headers')
  for (const [name, value] of Object.entries(headers)) {
    if (/[^\t -~\u0080-\u00ff]/.test(value.trim())) {
      throw new Refusal(`its ${name} header holds a character that HTTP cannot carry`)
    }
  }
  return url
}

export function httpLink(address: string, headers: Record<string, string>, onBreak: OnBreak): Link {
  const url = checked(address, headers)
  const transport: StreamableHTTPClientTransport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    redirectPolicy: 'same-origin',
    async fetch(target, init) {
      // The stream of messages that nobody asked for is optional, and nothing here listens to it.
      if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
        return new Response(null, { status: 405 })
      const response = await send([target, init], { headers, inSession: transport.sessionId !== undefined })
      if (!response.ok) return response
      return watched(response, (error) => {
        if (error instanceof TooMuch) onBreak(`sent ${error.amount}`, { forGood: false })
        else if (!init?.signal?.aborted) onBreak('broke off its reply', { forGood: false })
      })
    },
  })
  return {
    transport,
    beyondSandbox: `is remote, at ${url.origin}`,
    async close() {
      // Ending the session is a courtesy, which a server that is gone cannot accept.
      await waitAtMost(FAREWELL_MS, transport.terminateSession())
      await transport.close()
    },
  }
}

/** The older transport: every reply comes on one stream, and the session ends with it. */
export function sseLink(address: string, headers: Record<string, string>, onBreak: OnBreak): Link {
  const url = checked(address, headers)
  let streamMeter: StreamMeter | undefined
  const meterFor: MeterFor = (framing) =>
    framing === 'events' ? (streamMeter ??= replyMeter(framing)) : replyMeter(framing)
  const onCut = (error: unknown) => {
    if (error instanceof TooMuch) onBreak(`sent ${error.amount}`, { forGood: true })
  }
  /** The client keeps only the words of what stopped the stream from opening. */
  let failure: unknown
  const transport = new SSEClientTransport(url, {
    requestInit: { headers },
    redirectPolicy: 'same-origin',
    async fetch(target, init) {
      streamMeter?.restart()
      try {
        const response = await send([target, init], { headers, inSession: true }, meterFor)
        const { status } = response
        if (status < 400) return watched(response, onCut)
        throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, await response.text(), { status })
      } catch (error) {
        throw (failure = error)
      }
    },
  })
  let isOpen = false
  const start = transport.start.bind(transport)
  transport.start = async () => {
    await start().catch((error: unknown) => Promise.reject(failure ?? error))
    isOpen = true
  }
  // oxlint-disable-next-line unicorn/prefer-add-event-listener -- A transport has no listeners.
  transport.onerror = (error) => {
    if (!isOpen || !(error instanceof SseError)) return
    onBreak('closed its event stream', { forGood: true })
    // Left open, the stream would come back by itself, on a session that has had no handshake.
    queueMicrotask(() => void transport.close())
  }
  return { transport, beyondSandbox: `is remote, at ${url.origin}`, close: () => transport.close() }
}
