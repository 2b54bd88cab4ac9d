import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { Refusal, codeOf, messageOf } from '../../shared/text/errors.ts'
import { MAX_SENT_LOG_BYTES } from '../../shared/api/review.ts'
import type { Console } from '../api/console.ts'
import { ownPageOnly, refuse, tokenOnly } from './access.ts'
import { noticeStream } from './notices.ts'
import { staticFiles } from './static-files.ts'

const LOOPBACK = '127.0.0.1'
const TOKEN_BYTES = 32
const MIB = 2 ** 20
export const MAX_REQUEST_BYTES = 4 * MIB
/** A dropped log comes as base64. */
const MAX_LOG_REQUEST_BYTES = Math.ceil((MAX_SENT_LOG_BYTES * 4) / 3 / MIB + 1) * MIB

type Served = Pick<Console, 'call' | 'subscribe'>

/** Null if it is too large. Hono's own limit works only where the global Request has been replaced. */
async function readBody(request: Request, mostBytes: number): Promise<string | null> {
  if (Number(request.headers.get('Content-Length')) > mostBytes) return null
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of request.body ?? []) {
    bytes += chunk.length
    if (bytes <= mostBytes) chunks.push(chunk)
  }
  return bytes > mostBytes ? null : Buffer.concat(chunks).toString()
}

function routes(served: Served, token: string) {
  return new Hono()
    .use(ownPageOnly)
    .use('/api/*', tokenOnly(token))
    .get('/api/notices', (context) =>
      // Hono answers HEAD with this handler and drops the body unread, which would never unsubscribe.
      context.req.method === 'HEAD' ? context.body(null) : noticeStream(served),
    )
    .post('/api/:method', async (context) => {
      const method = context.req.param('method')
      const mostBytes = method === 'openLog' ? MAX_LOG_REQUEST_BYTES : MAX_REQUEST_BYTES
      const body = await readBody(context.req.raw, mostBytes)
      if (body === null) return refuse(413, `The request is larger than ${mostBytes / MIB} MiB.`)
      let input: unknown
      try {
        input = JSON.parse(body)
      } catch (error) {
        return refuse(400, `The request is not JSON: ${messageOf(error)}`)
      }
      return Response.json(await served.call(method, input))
    })
    .route('/', staticFiles())
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening')
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`
    throw new Refusal(`Port ${port} ${cause}. Choose another with --port, or leave it out for a free one.`)
  }
  const address = server.address()
  if (address === null || typeof address === 'string') throw new Error('The server has no port.')
  return address.port
}

/** Without `port`, any free one is taken. `close` ends the server and leaves the console open. */
export async function serveConsole(
  served: Served,
  { port = 0 }: { port?: number } = {},
): Promise<{ url: string; close: () => Promise<void> }> {
  const token = randomBytes(TOKEN_BYTES).toString('base64url')
  // The model's client shares this process, and must keep the real Request and Response.
  const answer = getRequestListener(routes(served, token).fetch, { overrideGlobalObjects: false })
  const server = createServer((request, response) => void answer(request, response))
  return {
    url: `http://${LOOPBACK}:${await listen(server, port)}/?token=${token}`,
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
