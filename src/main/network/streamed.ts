// A request whose answer is read as it comes, within limits.
import type { IncomingMessage } from 'node:http'
import { type Framing, JSON_LIMITS, StreamMeter, TooMuch } from '../../shared/text/stream-meter.ts'
import { MAX_REDIRECTS, type Outgoing, REDIRECTS, sendOnce } from './http.ts'

const CONNECT_MS = 10_000
/** The other redirects turn a POST into a GET. */
const KEEP_METHOD = new Set([307, 308])
/** A model's longest reply has 128,000 tokens, and a stream spends an event of some hundred bytes on each. */
const REPLY_LIMITS = { bytes: 64_000_000, messages: 500_000, messageBytes: 16_000_000, ...JSON_LIMITS }

export type MeterFor = (framing: Framing) => StreamMeter
export const replyMeter: MeterFor = (framing) => new StreamMeter(REPLY_LIMITS, framing)

type Request = Pick<Outgoing, 'url' | 'method' | 'headers' | 'body' | 'signal'>

/**
 * Gives the head of the last answer. A request with headers or a body follows redirects only within its server,
 * since it would take a key or the history to another.
 */
export async function openAnswer(request: Request, maxRedirects = MAX_REDIRECTS): Promise<IncomingMessage> {
  const mayLeave = !request.body && !request.headers
  const followed = request.body ? KEEP_METHOD : REDIRECTS
  const headers = { 'user-agent': 'Nightdesk', ...request.headers, 'accept-encoding': 'identity' }
  for (let { url } = request, redirects = 0; ; redirects++) {
    const answer = await sendOnce({
      ...request,
      url,
      headers,
      mayReuseConnection: true,
      connectMs: CONNECT_MS,
    })
    const location = followed.has(answer.statusCode ?? 0) && answer.headers.location
    const next = location && redirects < maxRedirects ? URL.parse(location, url.href) : null
    if (!next || !(mayLeave || next.origin === url.origin)) return answer
    answer.destroy()
    url = next
  }
}

export const headersOf = ({ headers }: IncomingMessage): Headers =>
  new Headers(Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]))

/** An error is read whole, whatever it calls itself. */
function framingOf({ statusCode = 0, headers }: IncomingMessage): Framing {
  const type = statusCode < 300 ? (headers['content-type'] ?? '') : ''
  return /event-stream/i.test(type) ? 'events' : /ndjson/i.test(type) ? 'lines' : 'whole'
}

/** Throws TooMuch past the meter's limits. The connection is closed unless it is read to the end. */
export async function* bodyOf(
  answer: IncomingMessage,
  signal: AbortSignal | undefined,
  meterFor = replyMeter,
): AsyncGenerator<Buffer, void> {
  const chunks: AsyncIterator<Buffer> = answer[Symbol.asyncIterator]()
  const meter = meterFor(framingOf(answer))
  const isPacked = /gzip|deflate|br|zstd/i.test(answer.headers['content-encoding'] ?? '')
  try {
    for (;;) {
      const next = await chunks.next().catch(() => null)
      signal?.throwIfAborted()
      // Node's word for this is "aborted", which reads as if we had given up.
      if (!next) throw new Error('the connection was closed before the answer was whole')
      if (next.done) return
      if (isPacked) throw new TooMuch('a compressed answer, which was not asked for')
      meter.take(next.value)
      yield next.value
    }
  } finally {
    answer.destroy()
  }
}
