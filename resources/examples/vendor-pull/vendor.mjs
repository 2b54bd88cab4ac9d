// A made-up vendor on loopback. Its first page is sound; its second is a 200 with a broken body.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'

const ORDERS = [
  { id: 1041, item: 'pacific oysters', dozens: 30 },
  { id: 1042, item: 'native oysters', dozens: 8 },
]

function answer(request, response) {
  const body = request.url.endsWith('page=2')
    ? { orders: 'upstream timed out', next: null, request_id: randomUUID(), at: new Date() }
    : { orders: ORDERS, next: `http://127.0.0.1:${request.socket.localPort}/orders?page=2` }
  response.writeHead(200, { 'content-type': 'application/json', connection: 'close' })
  response.end(JSON.stringify(body))
}

const server = createServer(answer)

/** Holds the port for one request only, and never keeps its process alive. */
export async function serveOnce(port) {
  if (server.listening) return
  await once(server.listen(port, '127.0.0.1').unref(), 'listening').catch((error) => {
    throw new Error(
      `The vendor cannot use port ${port} (${error.code}). A new copy of the example gets another.`,
    )
  })
  server.once('request', () => server.close())
}

if (process.argv[1] === import.meta.filename) server.listen(Number(process.argv[2]), '127.0.0.1')
