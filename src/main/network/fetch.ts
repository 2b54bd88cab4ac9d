// The shape of fetch over the one HTTP client, so that proxies and certificates work the same everywhere.
import { type MeterFor, bodyOf, headersOf, openAnswer } from './streamed.ts'

export type { MeterFor }

const BODILESS = new Set([204, 205, 304])

/** A fetch that sends `pieces`, if there are any, as the body. Reading past the meter's limits throws TooMuch. */
export function fetchSending(pieces?: readonly Buffer[], meterFor?: MeterFor): typeof fetch {
  return async (target, init = {}) => {
    const signal = init.signal ?? undefined
    const request = {
      url: new URL(target instanceof Request ? target.url : target),
      method: init.method,
      headers: init.headers && Object.fromEntries(new Headers(init.headers)),
      body: pieces ?? (init.body ? [Buffer.from(await new Response(init.body).arrayBuffer())] : undefined),
      signal,
    }
    const answer = await openAnswer(request, init.redirect === 'manual' ? 0 : undefined)
    const head = { status: answer.statusCode ?? 0, headers: headersOf(answer) }
    if (BODILESS.has(head.status)) {
      answer.resume()
      return new Response(null, head)
    }
    const chunks = bodyOf(answer, signal, meterFor)
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const next = await chunks.next()
        if (next.done) controller.close()
        else controller.enqueue(next.value)
      },
      cancel: () => void answer.destroy(),
    })
    return new Response(body, head)
  }
}

/** In place of Node's own `fetch`. */
export const fetchResponse = fetchSending()
