// The HTTP proxy that is a sandbox's only way out.
import { once } from 'node:events'
import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import https from 'node:https'
import net, { type Socket } from 'node:net'
import { type Duplex, pipeline } from 'node:stream'
import { type Endpoint, bareHost, endpointOf } from '../../shared/task/hosts.ts'
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { type GateOptions, HostRefused, type Way, wayTo } from './host-gate.ts'
import { type Proxy, agentThrough, noWayThrough, refusedBy } from './proxy.ts'
import { trustFor } from './trust.ts'

/** These are about one connection, and are not passed to the next. */
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/i
const BAD_REQUEST = 'Nightdesk: this proxy takes CONNECT HOST:PORT, or a whole http:// address.\n'

export interface HostProxyOptions extends GateOptions {
  /** Few programs show what a proxy has said. */
  onFault(sentence: string): void
}

export class HostProxy {
  readonly #options: HostProxyOptions
  readonly #server = http.createServer({ maxHeaderSize: 64 * 1024 })

  constructor(options: HostProxyOptions) {
    this.#options = options
    this.#server.on('request', (request, response) => void this.#forward(request, response))
    this.#server.on('connect', (request, client, head) => void this.#tunnel(request, client, head))
  }

  answer(client: Socket): void {
    this.#server.emit('connection', client)
  }

  /** For a client that takes itself to be talking to the endpoint. */
  async relay(client: Socket, endpoint: Endpoint): Promise<void> {
    client.allowHalfOpen = true
    try {
      join(client, await this.#dial(endpoint, client))
    } catch (error) {
      this.#explain(endpoint, error, client)
      client.destroy()
    }
  }

  async #tunnel({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const answer = (status: number, body: string) =>
      void client.resume().end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n${body}`)
    const endpoint = /^[^/\\?#@]+:\d+$/.test(url) && endpointOf(URL.parse(`https://${url}`))
    if (!endpoint) return answer(400, BAD_REQUEST)
    client.allowHalfOpen = true
    try {
      const server = await this.#dial(endpoint, client)
      client.write('HTTP/1.1 200 Connection established\r\n\r\n')
      server.write(head)
      join(client, server)
    } catch (error) {
      answer(...this.#explain(endpoint, error, client))
    }
  }

  async #dial(endpoint: Endpoint, client: Duplex): Promise<Duplex> {
    const signal = untilClosed(client)
    const { proxy, lookup } = await wayTo(endpoint, 'https:', this.#options)
    signal.throwIfAborted()
    if (proxy) return tunnelThrough(proxy, endpoint, signal)
    const { host, port } = endpoint
    // Not every system resolves a name under `localhost`.
    const name = !lookup && host.endsWith('.localhost') ? 'localhost' : bareHost(host)
    const server = net.connect({ host: name, port, lookup, allowHalfOpen: true, noDelay: true })
    await once(server, 'connect', { signal }).catch((error: unknown) => {
      server.destroy()
      throw error
    })
    return server
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '')
    const endpoint = endpointOf(url)
    if (!url || !endpoint) return void response.writeHead(400).end(BAD_REQUEST)
    try {
      const signal = untilClosed(response)
      const way = await wayTo(endpoint, url.protocol, this.#options)
      const answer = await sendOn(request, url, way, signal)
      response.writeHead(answer.statusCode ?? 502, endToEnd(answer, /^transfer-encoding$/i))
      pipeline(answer, response, () => {})
    } catch (error) {
      const [status, body] = this.#explain(endpoint, error, response)
      if (response.headersSent) response.destroy()
      else response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(body)
    }
  }

  #explain({ host, port }: Endpoint, error: unknown, client: { destroyed: boolean }): [number, string] {
    const isRefused = error instanceof HostRefused
    const sentence = isRefused
      ? error.message
      : `${host}:${port} is allowed, but could not be reached: ${codeOf(error) ?? messageOf(error)}.`
    if (isRefused || !client.destroyed) this.#options.onFault(sentence)
    return [isRefused ? 403 : 502, `Nightdesk: ${sentence}\n`]
  }
}

function untilClosed(client: Duplex | ServerResponse): AbortSignal {
  const closed = new AbortController()
  client.once('close', () => closed.abort())
  return closed.signal
}

function join(client: Duplex, server: Duplex): void {
  server.on('error', () => client.destroy())
  if (client.destroyed) return void server.destroy()
  // What the client sent last may still be on its way out.
  client.once('close', () => (server.readableEnded ? server.end() : server.destroy()))
  client.pipe(server).pipe(client)
}

/** Names and values by turns, as they were sent. */
const endToEnd = ({ rawHeaders }: IncomingMessage, dropped: RegExp): string[] =>
  rawHeaders.filter((_text, at) => {
    const name = rawHeaders[at - (at % 2)] ?? ''
    return !HOP_BY_HOP.test(name) && !dropped.test(name)
  })

async function sendOn(request: IncomingMessage, url: URL, { proxy, lookup }: Way, signal: AbortSignal) {
  const isSecure = url.protocol === 'https:'
  const agent = proxy ? await agentThrough(proxy, isSecure, signal) : false
  const options = { method: request.method, agent, lookup, signal, ...trustFor(url) }
  const onward = (isSecure ? https : http).request(url, options)
  // `Host` stays that of the address: another would reach an unlisted site on the same server.
  const headers = endToEnd(request, /^host$/i)
  for (let at = 0; at < headers.length; at += 2) onward.appendHeader(headers[at] ?? '', headers[at + 1] ?? '')
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const fail = (error: Error) => reject(proxy ? noWayThrough(proxy, codeOf(error) ?? error.message) : error)
    request.pipe(onward.on('response', resolve).on('error', fail))
    onward.on('close', () => reject(new Error('the server closed the connection without an answer')))
  })
  if (!proxy || answer.statusCode !== 407) return answer
  throw refusedBy(proxy, 407, url)
}

function tunnelThrough(proxy: Proxy, { host, port }: Endpoint, signal: AbortSignal): Promise<Duplex> {
  const { origin, protocol, username, password } = proxy.url
  const path = `${host}:${port}`
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')
  const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${login}` }) }
  return new Promise((resolve, reject) => {
    ;(protocol === 'https:' ? https : http)
      .request(origin, { method: 'CONNECT', path, headers, agent: false, signal, ...trustFor(proxy.url) })
      .on('error', (error) => reject(noWayThrough(proxy, codeOf(error) ?? error.message)))
      .on('connect', ({ statusCode = 0 }, server, head) => {
        server.unshift(head)
        if (statusCode === 200) return resolve(server)
        server.destroy()
        reject(refusedBy(proxy, statusCode, new URL(`https://${path}`)))
      })
      .end()
  })
}
