// The shape of fetch over the one HTTP client, so that proxies and certificates work the same everywhere.
import type { IncomingMessage } from 'node:http'
import { sendOnce } from './http.ts'

const CONNECT_MS = 10_000
const MAX_REDIRECTS = 5
/** The others turn a POST into a GET. */
const KEEP_METHOD = new Set([307, 308])
const REDIRECTS = new Set([301, 302, 303, ...KEEP_METHOD])
const BODILESS = new Set([204, 205, 304])

/**
 * A fetch that sends `pieces`, if there are any, as the body: copying a long history costs more than all the
 * rest of a step. A request with headers or a body follows redirects only within its server, since it would
 * take a key or the history to another.
 */
export function fetchSending(pieces?: readonly Buffer[]): typeof fetch {
  return async (target, init = {}) => {
    let url = new URL(target instanceof Request ? target.url : target)
    const body =
      pieces ?? (init.body ? [Buffer.from(await new Response(init.body).arrayBuffer())] : undefined)
    const mayLeave = !body && !init.headers
    for (let redirects = 0; ; redirects++) {
      const response = await fetchOnce(url, init, body)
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

async function fetchOnce(url: URL, init: RequestInit, body?: readonly Buffer[]): Promise<Response> {
  const signal = init.signal ?? undefined
  const answer = await sendOnce({
    url,
    method: init.method,
    headers: {
      'user-agent': 'Nightdesk',
      ...Object.fromEntries(new Headers(init.headers)),
      'accept-encoding': 'identity',
    },
    body,
    signal,
    mayReuseConnection: true,
    connectMs: CONNECT_MS,
  })
  return responseOf(answer, signal)
}

function responseOf(answer: IncomingMessage, signal: AbortSignal | undefined): Response {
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
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next().catch(() => null)
      signal?.throwIfAborted()
      // Node's word for this is "aborted", which reads as if we had given up.
      if (!next) throw new Error('the connection was closed before the answer was whole')
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
    cancel: () => void answer.destroy(),
  })
  return new Response(body, { status, headers })
}
