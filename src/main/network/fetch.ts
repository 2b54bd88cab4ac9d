// The shape of fetch over the one HTTP client, so that proxies and certificates work the same everywhere.
import type { IncomingMessage } from 'node:http'
import { type Framing, JSON_LIMITS, StreamMeter, TooMuch } from '../../shared/text/stream-meter.ts'
import { sendOnce } from './http.ts'

const CONNECT_MS = 10_000
const MAX_REDIRECTS = 5
/** The others turn a POST into a GET. */
const KEEP_METHOD = new Set([307, 308])
const REDIRECTS = new Set([301, 302, 303, ...KEEP_METHOD])
const BODILESS = new Set([204, 205, 304])
/** A model's longest reply has 128,000 tokens, and a stream spends an event of some hundred bytes on each. */
export const REPLY_LIMITS = { bytes: 64_000_000, messages: 500_000, messageBytes: 16_000_000, ...JSON_LIMITS }

export type MeterFor = (framing: Framing) => StreamMeter
const replyMeter: MeterFor = (framing) => new StreamMeter(REPLY_LIMITS, framing)

/**
 * A fetch that sends `pieces`, if there are any, as the body: copying a long history costs more than all the
 * rest of a step. A request with headers or a body follows redirects only within its server, since it would
 * take a key or the history to another. Reading a body past its meter's limits throws TooMuch.
 */
export function fetchSending(pieces?: readonly Buffer[], meterFor = replyMeter): typeof fetch {
  return async (target, init = {}) => {
    let url = new URL(target instanceof Request ? target.url : target)
    const body =
      pieces ?? (init.body ? [Buffer.from(await new Response(init.body).arrayBuffer())] : undefined)
    const mayLeave = !body && !init.headers
    for (let redirects = 0; ; redirects++) {
      const response = responseOf(await fetchOnce(url, init, body), init.signal, meterFor)
      const location =
        (body ? KEEP_METHOD : REDIRECTS).has(response.status) && response.headers.get('location')
      const next = location && init.redirect !== 'manual' ? URL.parse(location, url.href) : null
      if (!next || !(mayLeave || next.origin === url.origin) || redirects === MAX_REDIRECTS) return response
      await response.body?.cancel()
      url = next
    }
  }
}

/** In place of Node's own `fetch`. */
export const fetchResponse = fetchSending()

function fetchOnce(url: URL, init: RequestInit, body?: readonly Buffer[]): Promise<IncomingMessage> {
  return sendOnce({
    url,
    method: init.method,
    headers: {
      'user-agent': 'Nightdesk',
      ...Object.fromEntries(new Headers(init.headers)),
      'accept-encoding': 'identity',
    },
    body,
    signal: init.signal ?? undefined,
    mayReuseConnection: true,
    connectMs: CONNECT_MS,
  })
}

/** An error is read whole, whatever it calls itself. */
function framingOf({ statusCode = 0, headers }: IncomingMessage): Framing {
  const type = statusCode < 300 ? (headers['content-type'] ?? '') : ''
  return /event-stream/i.test(type) ? 'events' : /ndjson/i.test(type) ? 'lines' : 'whole'
}

function responseOf(answer: IncomingMessage, signal: RequestInit['signal'], meterFor: MeterFor): Response {
  const status = answer.statusCode ?? 0
  const headers = Object.entries(answer.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ])
  if (BODILESS.has(status)) {
    answer.resume()
    return new Response(null, { status, headers })
  }
  const chunks: AsyncIterator<Uint8Array> = answer[Symbol.asyncIterator]()
  const meter = meterFor(framingOf(answer))
  const isPacked = /gzip|deflate|br|zstd/i.test(answer.headers['content-encoding'] ?? '')
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next().catch(() => null)
      signal?.throwIfAborted()
      // Node's word for this is "aborted", which reads as if we had given up.
      if (!next) throw new Error('the connection was closed before the answer was whole')
      if (next.done) return controller.close()
      try {
        if (isPacked) throw new TooMuch('a compressed answer, which was not asked for')
        meter.take(next.value)
      } catch (error) {
        answer.destroy()
        throw error
      }
      controller.enqueue(next.value)
    },
    cancel: () => void answer.destroy(),
  })
  return new Response(body, { status, headers })
}
