// The one raw HTTP client. Not fetch, which can send a request again unasked and hides whether it went.
import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { isBarred } from './connection.ts'
import { type Proxy, agentThrough, noWayThrough, proxyFor, refusedBy } from './proxy.ts'
import { trustFor, unknownAuthority } from './trust.ts'

/** As in Node's fetch. A connection is dropped before a server's usual 5 s, so that none closes under a request. */
const SECURE_POOL = new https.Agent({ keepAlive: true, timeout: 4000 })
/** The code that Node's fetch gives. */
const CONNECT_TIMEOUT = 'UND_ERR_CONNECT_TIMEOUT'
const ABORTED = { name: 'AbortError', code: 'ABORT_ERR' }

export const REDIRECTS = new Set([301, 302, 303, 307, 308])
export const MAX_REDIRECTS = 5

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
export async function sendOnce(outgoing: Outgoing): Promise<IncomingMessage> {
  const isSecure = outgoing.url.protocol === 'https:'
  const proxy = proxyFor(outgoing.url)
  try {
    if (proxy) return await sendThrough(proxy, outgoing)
    return await transmit(outgoing, isSecure && outgoing.mayReuseConnection ? SECURE_POOL : false)
  } catch (error) {
    throw unknownAuthority(error) ?? error
  }
}

async function sendThrough(proxy: Proxy, outgoing: Outgoing): Promise<IncomingMessage> {
  const { url, signal } = outgoing
  const isTunnelled = url.protocol === 'https:'
  const abandoned = new AbortController()
  const agent = await agentThrough(proxy, isTunnelled, abandoned.signal)
  let hasLeft = false
  const onConnected = () => {
    hasLeft = true
    outgoing.onConnected?.()
  }
  const answer = await transmit({ ...outgoing, onConnected }, agent).catch((error: unknown) => {
    abandoned.abort()
    const isLate = signal?.reason instanceof Error && signal.reason.name === 'TimeoutError'
    if (hasLeft || isBarred(error) || (signal?.aborted && !isLate)) throw error
    const isSilent = isLate || codeOf(error) === CONNECT_TIMEOUT
    throw noWayThrough(proxy, isSilent ? 'no answer' : (codeOf(error) ?? messageOf(error)))
  })
  // The agent hands on the refusal of a tunnel as if the server had sent it.
  if (isTunnelled ? hasLeft : answer.statusCode !== 407) return answer
  answer.destroy()
  throw refusedBy(proxy, answer.statusCode ?? 0, url)
}

function transmit(outgoing: Outgoing, agent: http.Agent | false): Promise<IncomingMessage> {
  const { url, method, headers, body, signal, connectMs, onConnected } = outgoing
  const isSecure = url.protocol === 'https:'
  const length = body?.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0)
  return new Promise((resolve, reject) => {
    const options = { method, headers, signal, agent, ...trustFor(url) }
    const request = (isSecure ? https : http).request(url, options, resolve)
    // A request that a proxy has not yet given a socket reports nothing when it is destroyed.
    const fail = (error: Error) => {
      stopWaiting()
      request.destroy(error)
      reject(error)
    }
    const giveUp = () =>
      fail(Object.assign(new Error('the connection was not accepted'), { code: CONNECT_TIMEOUT }))
    const abort = () =>
      fail(Object.assign(new Error('The operation was aborted', { cause: signal?.reason }), ABORTED))
    const timer = connectMs === undefined ? undefined : setTimeout(giveUp, connectMs)
    const stopWaiting = () => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', abort)
    }
    const connected = () => {
      stopWaiting()
      onConnected?.()
    }
    request.once('socket', (socket) => {
      if (request.reusedSocket || !(isSecure || socket.connecting)) connected()
      else socket.once(isSecure ? 'secureConnect' : 'connect', connected)
    })
    request.once('response', stopWaiting)
    request.on('error', fail).on('close', () => {
      stopWaiting()
      reject(new Error('the server closed the connection without an answer'))
    })
    if (signal?.aborted) return abort()
    signal?.addEventListener('abort', abort)
    if (length !== undefined) request.setHeader('content-length', length)
    for (const piece of body ?? []) request.write(piece)
    request.end()
  })
}
