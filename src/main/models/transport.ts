// Sends a request that is held in pieces. Node's fetch copies a body twice, and collecting those copies of a
// long history costs more than all the rest of a step.
import type { IncomingMessage } from 'node:http'
import { sendOnce } from '../network/http.ts'

const CONNECT_MS = 10_000
const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']
const MAX_REDIRECTS = 5
/** The others turn a POST into a GET. */
const KEEP_METHOD = new Set([307, 308])
const REDIRECTS = new Set([301, 302, 303, ...KEEP_METHOD])
const BODILESS = new Set([204, 205, 304])

/**
 * A fetch that sends `pieces`, if there are any, as the body. It follows redirects only within the server, since
 * Node's own would take the history, and a key in any header but `authorization`, to another.
 */
export function fetchSending(pieces?: readonly Buffer[]): typeof fetch {
  return async (target, init = {}) => {
    let url = new URL(target instanceof Request ? target.url : target)
    for (let redirects = 0; ; redirects++) {
      const response = await fetchOnce(url, init, pieces)
      const location =
        (pieces ? KEEP_METHOD : REDIRECTS).has(response.status) && response.headers.get('location')
      const next = location ? URL.parse(location, url.href) : null
      if (next?.origin !== url.origin || redirects === MAX_REDIRECTS) return response
      await response.body?.cancel()
      url = next
    }
  }
}

/** Proxies are left to Node's own. */
async function fetchOnce(url: URL, init: RequestInit, pieces?: readonly Buffer[]): Promise<Response> {
  if (!pieces || PROXY_VARIABLES.some((name) => process.env[name]))
    return fetch(url, {
      ...init,
      redirect: 'manual',
      ...(pieces && { body: new Blob([Buffer.concat(pieces)]) }),
    })
  const answer = await sendOnce({
    url,
    method: init.method,
    headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
    body: pieces,
    signal: init.signal ?? undefined,
    mayReuseConnection: true,
    connectMs: CONNECT_MS,
  })
  return responseOf(answer)
}

function responseOf(answer: IncomingMessage): Response {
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
      const next = await chunks.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
    cancel: () => void answer.destroy(),
  })
  return new Response(body, { status, headers })
}
