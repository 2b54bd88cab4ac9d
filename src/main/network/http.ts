// The one raw HTTP client. Not fetch, which can send a request again unasked and hides whether it went.
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'

/** As in Node's fetch. A connection is dropped before a server's usual 5 s, so that none closes under a request. */
const SECURE_POOL = new https.Agent({ keepAlive: true, timeout: 4000 })
/** The code that Node's fetch gives. */
const CONNECT_TIMEOUT = 'UND_ERR_CONNECT_TIMEOUT'

export interface Outgoing {
  url: URL
  method: string | undefined
  headers?: Record<string, string>
  /** In pieces, which are not copied. */
  body?: readonly (Buffer | string)[]
  signal: AbortSignal | undefined
  /**
   * A request on a socket that the server has just closed looks like one that it took. Local servers close
   * theirs unannounced, and a plain connection costs next to nothing, so only a secure one is ever used again.
   */
  mayReuseConnection?: boolean
  /** Nothing has left by then, so this failure is known to be free, which a stall is not. */
  connectMs?: number
  /** Until it is called, nothing of the request has left. */
  onConnected?: () => void
}

/** Sends once and gives the head of the answer. It follows no redirect and has no time limit of its own. */
export function sendOnce(outgoing: Outgoing): Promise<IncomingMessage> {
  const { url, method, headers, body, signal, mayReuseConnection, connectMs, onConnected } = outgoing
  const isSecure = url.protocol === 'https:'
  return new Promise((resolve, reject) => {
    const agent = isSecure && mayReuseConnection ? SECURE_POOL : false
    const request = (isSecure ? https : http).request(url, { method, headers, signal, agent }, resolve)
    const giveUp = () =>
      request.destroy(Object.assign(new Error('the connection was not accepted'), { code: CONNECT_TIMEOUT }))
    const timer = connectMs === undefined ? undefined : setTimeout(giveUp, connectMs)
    const connected = () => {
      clearTimeout(timer)
      onConnected?.()
    }
    request.once('socket', (socket) => {
      if (request.reusedSocket) connected()
      else socket.once(isSecure ? 'secureConnect' : 'connect', connected)
    })
    request.once('response', () => clearTimeout(timer))
    request.on('error', reject).on('close', () => {
      clearTimeout(timer)
      reject(new Error('the server closed the connection without an answer'))
    })
    const length = body?.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0)
    if (length !== undefined) request.setHeader('content-length', length)
    for (const piece of body ?? []) request.write(piece)
    request.end()
  })
}
