// Sends a request that is held in pieces. Node's fetch copies a body twice, and collecting those copies of a
// long history costs more than all the rest of a step.
import http, { type ClientRequest, type IncomingMessage } from 'node:http'
import https from 'node:https'

/** As in Node's fetch. A connection is dropped before a server's usual 5 s, so that none closes under a request. */
const POOL = { keepAlive: true, timeout: 4000 }
const CONNECT_MS = 10_000
/**
 * A request on a socket that the server has just closed looks like one that it took and may bill. Local servers
 * close theirs unannounced, and a plain connection costs next to nothing, so only secure ones are used again.
 */
const AGENTS = { plain: new http.Agent({ keepAlive: false }), secure: new https.Agent(POOL) }
const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']
const REDIRECTS = new Set([307, 308])
const BODILESS = new Set([204, 205, 304])

/** The code that Node's fetch gives. */
const CONNECT_TIMEOUT = 'UND_ERR_CONNECT_TIMEOUT'

/** A fetch that sends `pieces` as the body. Proxies and redirects are left to Node's own. */
export function fetchSending(pieces: readonly Buffer[]): typeof fetch {
  return async (target, init = {}) => {
    const url = new URL(target instanceof Request ? target.url : target)
    if (!PROXY_VARIABLES.some((name) => process.env[name])) {
      const answer = await send(url, init, pieces)
      if (!REDIRECTS.has(answer.statusCode ?? 0)) return responseOf(answer)
      answer.destroy()
    }
    return fetch(url, { ...init, body: new Blob([Buffer.concat(pieces)]) })
  }
}

function send(url: URL, init: RequestInit, pieces: readonly Buffer[]): Promise<IncomingMessage> {
  const isSecure = url.protocol === 'https:'
  const request = (isSecure ? https : http).request(url, {
    method: init.method,
    agent: isSecure ? AGENTS.secure : AGENTS.plain,
    signal: init.signal ?? undefined,
    headers: {
      ...Object.fromEntries(new Headers(init.headers)),
      'accept-encoding': 'identity',
      'content-length': pieces.reduce((sum, { length }) => sum + length, 0),
    },
  })
  if (!request.reusedSocket) limitConnecting(request, isSecure ? 'secureConnect' : 'connect')
  return new Promise((resolve, reject) => {
    request.on('response', resolve).on('error', reject)
    request.on('close', () => reject(new Error('the server closed the connection without an answer')))
    for (const piece of pieces) request.write(piece)
    request.end()
  })
}

/** Nothing has left by then, so this failure is known to be free, which a stall is not. */
function limitConnecting(request: ClientRequest, connected: string): void {
  const timer = setTimeout(() => {
    request.destroy(Object.assign(new Error('the connection was not accepted'), { code: CONNECT_TIMEOUT }))
  }, CONNECT_MS)
  const cancel = (): void => clearTimeout(timer)
  request.once('socket', (socket) => socket.once(connected, cancel))
  request.once('response', cancel).once('close', cancel)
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
