// What the Anthropic and OpenAI clients are both told.
import { fetchSending } from '../network/fetch.ts'
import type { Server } from './protocol.ts'

/** The longest that a timer can be set for. The run's own stall and time limits come first. */
const NO_TIMEOUT = 2 ** 31 - 1
const HARMLESS_HEADERS = new Set(['accept', 'content-type', 'user-agent', 'anthropic-version'])

/** `maker` is the provider whose client it is. `body` is sent in place of the client's own. */
export function sdkOptions(server: Server, maker: 'anthropic' | 'openai', body?: readonly Buffer[]) {
  const send = fetchSending(body)
  return {
    // Without a key, a client goes looking for its maker's.
    apiKey: server.key ?? 'none',
    // A retry inside the SDK would be an attempt that nothing was reserved for.
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    logLevel: 'off' as const,
    fetch: server.provider === maker ? send : withOwnHeaders(server, send),
  }
}

/** A client adds headers from its maker's variables, and those can hold that maker's secrets. */
function withOwnHeaders({ key, api }: Server, send: typeof fetch): typeof fetch {
  return (url, init) => {
    const headers = new Headers(
      [...new Headers(init?.headers)].filter(([name]) => HARMLESS_HEADERS.has(name)),
    )
    if (key) headers.set('authorization', `Bearer ${key}`)
    if (key && api === 'anthropic') headers.set('x-api-key', key)
    return send(url, { ...init, headers })
  }
}
