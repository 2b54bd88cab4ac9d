// Sends a request that is held in pieces. Node's fetch copies a body twice, and collecting those copies of a
// long history costs more than all the rest of a step.
import type { IncomingMessage } from 'node:http'
import { sendOnce } from '../network/http.ts'

const CONNECT_MS = 10_000
const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']
const REDIRECTS = new Set([307, 308])
const BODILESS = new Set([204, 205, 304])

/** A fetch that sends `pieces` as the body. Proxies and redirects are left to Node's own. */
export function fetchSending(pieces: readonly Buffer[]): typeof fetch {
  return async (target, init = {}) => {
    const url = new URL(target instanceof Request ? target.url : target)
    if (!PROXY_VARIABLES.some((name) => process.env[name])) {
      const answer = await sendOnce({
        url,
        method: init.method,
        headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
        body: pieces,
        signal: init.signal ?? undefined,
        mayReuseConnection: true,
        connectMs: CONNECT_MS,
      })
      if (!REDIRECTS.has(answer.statusCode ?? 0)) return responseOf(answer)
      answer.destroy()
    }
    return fetch(url, { ...init, body: new Blob([Buffer.concat(pieces)]) })
  }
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
