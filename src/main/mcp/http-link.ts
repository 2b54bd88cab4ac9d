import { StreamableHTTPClientTransport, type FetchLike } from '@modelcontextprotocol/client'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { fetchResponse } from '../network/fetch.ts'
import { type Link, MAX_REPLY_BYTES, type OnBreak, waitAtMost } from './link.ts'

const FAREWELL_MS = 1000

/** The client would read a reply of any size, and would go on waiting for one that broke off. */
function watchedFetch(onBreak: OnBreak): FetchLike {
  return async (url, init) => {
    // The stream of messages that nobody asked for is optional, and nothing here listens to it.
    if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id')) {
      return new Response(null, { status: 405 })
    }
    const response = await fetchResponse(url, init)
    if (!response.body) return response
    const reader = response.body.getReader()
    let bytes = 0
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const { done, value } = await reader.read().catch((error: unknown) => {
          // The client reports an error status by itself, whatever becomes of the body.
          if (response.ok && !init?.signal?.aborted) onBreak('broke off its reply', { forGood: false })
          throw error
        })
        if (done) return controller.close()
        bytes += value.length
        if (bytes <= MAX_REPLY_BYTES) return controller.enqueue(value)
        onBreak(`sent more than ${formatBytes(MAX_REPLY_BYTES)} at once`, { forGood: false })
        controller.close()
        await reader.cancel()
      },
      cancel: (reason) => reader.cancel(reason),
    })
    return new Response(body, response)
  }
}

/** The errors of `fetch` would quote the address or the header, and with it a credential. */
function checked(address: string, headers: Record<string, string>): URL {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol)) throw new Refusal('its url must be an http or https address')
  if (url.username || url.password) throw new Refusal('its url holds credentials, which belong in headers')
  for (const [name, value] of Object.entries(headers)) {
    if (/[^\t -~\u0080-\u00ff]/.test(value.trim())) {
      throw new Refusal(`its ${name} header holds a character that HTTP cannot carry`)
    }
  }
  return url
}

export function httpLink(address: string, headers: Record<string, string>, onBreak: OnBreak): Link {
  const url = checked(address, headers)
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    redirectPolicy: 'same-origin',
    fetch: watchedFetch(onBreak),
  })
  return {
    transport,
    beyondSandbox: `is remote, at ${url.origin}`,
    async close() {
      // Ending the session is a courtesy, which a server that is gone cannot accept.
      await waitAtMost(FAREWELL_MS, transport.terminateSession())
      await transport.close()
    },
  }
}
