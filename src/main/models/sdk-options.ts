// What the Anthropic and OpenAI clients are both told, and what is taken from them.
import { NO_TIMEOUT } from '../engine/clock.ts'
import { fetchResponse } from '../network/fetch.ts'
import type { Endpoint, Server } from './protocol.ts'

const HARMLESS_HEADERS = new Set(['accept', 'content-type', 'user-agent', 'anthropic-version'])

/** The provider whose client it is. */
type Maker = 'anthropic' | 'openai'

interface Client {
  buildRequest(options: {
    method: 'post'
    path: string
    headers: Record<string, string>
  }): Promise<{ url: string; req: { headers: Headers } }>
}

export function sdkOptions(server: Server, maker: Maker) {
  const send: typeof fetch = (url, init) =>
    fetchResponse(url, { ...init, headers: headersFor(server, maker, new Headers(init?.headers)) })
  return {
    // Without a key, a client goes looking for its maker's.
    apiKey: server.key ?? 'none',
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    logLevel: 'off' as const,
    fetch: send,
  }
}

/** The address and the headers that a client would give a request. */
export async function endpointOn(
  client: Client,
  server: Server,
  maker: Maker,
  path: string,
): Promise<Endpoint> {
  const headers = { 'content-type': 'application/json' }
  const { url, req } = await client.buildRequest({ method: 'post', path, headers })
  return { url: new URL(url), headers: headersFor(server, maker, req.headers) }
}

/** A client adds headers from its maker's variables, and those can hold that maker's secrets. */
function headersFor({ provider, key, api }: Server, maker: Maker, given: Headers): Record<string, string> {
  if (provider === maker) return Object.fromEntries(given)
  return {
    ...Object.fromEntries([...given].filter(([name]) => HARMLESS_HEADERS.has(name))),
    ...(key && { authorization: `Bearer ${key}` }),
    ...(key && api === 'anthropic' && { 'x-api-key': key }),
  }
}
