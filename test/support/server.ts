// A loopback server that stands in for a vendor, and goes with the test.
import { once } from 'node:events'
import http from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** `answer(hit, response)` gives `{ status, headers, body }`, or nothing if it deals with `response` itself. */
export async function serve(answer = (_hit, _response): object | void => ({ body: 'ok' })) {
  const hits = []
  async function handle(request, response) {
    const { method, url, headers } = request
    const body = await text(request)
    const hit = { n: hits.length + 1, method, url, headers, body }
    hits.push(hit)
    const reply: { status?; headers?; body? } | void = await Promise.resolve(answer(hit, response))
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body)
  }
  const server = http.createServer((request, response) => {
    handle(request, response).catch((error) => response.destroy(error))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => {
    server.close()
    server.closeAllConnections()
  }
  onTestFinished(close)
  return { url: `http://127.0.0.1:${server.address().port}`, hits, close }
}
