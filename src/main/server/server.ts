// Carries the console over loopback HTTP, to its own page alone.
import { randomBytes, createHash, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { getRequestListener } from '@hono/node-server'
import { Hono, type MiddlewareHandler } from 'hono'
import { Refusal, codeOf, messageOf } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { MAX_SENT_LOG_BYTES } from '../../shared/api/review.ts'
import type { Console } from '../api/console.ts'
import { staticFiles } from './static-files.ts'
import { type Answer, OPENED_FROM_ELSEWHERE } from '../../shared/api/bridge.ts'
import { JSON_LIMITS, TooMuch, metered } from '../../shared/text/stream-meter.ts'
import { SECOND } from '../../shared/text/units.ts'

const LOOPBACK = '127.0.0.1'
const TOKEN_BYTES = 32
export const MAX_REQUEST_BYTES = 5_000_000
/** A dropped log comes as base64. */
const MAX_LOG_REQUEST_BYTES = (MAX_SENT_LOG_BYTES * 4) / 3 + 1_000_000

type Served = Pick<Console, 'call' | 'subscribe'>

/** Any port will do, since an SSH tunnel may arrive from another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i

function refuse(status: number, message: string): Response {
  return Response.json({ ok: false, message } satisfies Answer, { status })
}

/** Host shuts out a site whose name was pointed at this machine; Origin, a page from anywhere else. */
const ownPageOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header('Host') ?? ''
  if (!LOOPBACK_HOST.test(host)) return refuse(403, 'The console answers only at 127.0.0.1 or localhost.')
  const origin = context.req.header('Origin')
  if (origin !== undefined && origin !== `http://${host}`) {
    return refuse(403, 'The console answers only its own page.')
  }
  return next()
}

/** Such a page does not borrow the token of the console's other tabs. Another port is `same-site`. */
const markForeignLinks: MiddlewareHandler = (context, next) => {
  if (context.req.header('Sec-Fetch-Site')?.endsWith('-site'))
    context.header('Server-Timing', OPENED_FROM_ELSEWHERE)
  return next()
}

/** Hashing first gives the comparison two values of one length. */
const sha256 = (text: string) => createHash('sha256').update(text).digest()

function tokenOnly(token: string): MiddlewareHandler {
  const expected = sha256(`Bearer ${token}`)
  return async (context, next) =>
    timingSafeEqual(sha256(context.req.header('Authorization') ?? ''), expected)
      ? next()
      : refuse(401, 'The access token is missing or out of date. Open the address that Nightdesk printed.')
}

const KEEP_ALIVE_MS = 15 * SECOND
/** A page this far behind is let go. It reconnects and asks for what it lacks. */
const MAX_UNREAD_NOTICES = 10_000

/** One JSON notice a line. Blank lines keep tunnels open, and the first tells the page that it is connected. */
function noticeStream(source: Pick<Console, 'subscribe'>): Response {
  const encoder = new TextEncoder()
  let release: () => void
  const body = new ReadableStream<Uint8Array>(
    {
      start(stream) {
        function send(line: string) {
          stream.enqueue(encoder.encode(`${line}\n`))
          if ((stream.desiredSize ?? 0) > 0) return
          release()
          stream.close()
        }
        const unsubscribe = source.subscribe((notice) => send(JSON.stringify(notice)))
        const keepAlive = setInterval(send, KEEP_ALIVE_MS, '').unref()
        release = () => {
          unsubscribe()
          clearInterval(keepAlive)
        }
        send('')
      },
      cancel: () => release(),
    },
    { highWaterMark: MAX_UNREAD_NOTICES },
  )
  return new Response(body, {
    headers: {
      'Content-Type': 'application/x-ndjson',
      'Cache-Control': 'no-store',
      'X-Content-Type-Options': 'nosniff',
    },
  })
}

/** Throws TooMuch. Hono's own limit works only where the global Request has been replaced. */
async function readBody(request: Request, bytes: number): Promise<string> {
  if (Number(request.headers.get('Content-Length')) > bytes)
    throw new TooMuch(`more than ${formatBytes(bytes)}`)
  // To cancel it would close the connection before the refusal is sent.
  return readText(metered(request.body?.values({ preventCancel: true }) ?? [], { bytes, ...JSON_LIMITS }))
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
      let input: unknown
      try {
        input = JSON.parse(await readBody(context.req.raw, mostBytes))
      } catch (error) {
        if (error instanceof TooMuch) return refuse(413, `A request cannot have ${error.amount}.`)
        return refuse(400, `The request is not JSON: ${messageOf(error)}`)
      }
      return Response.json(await served.call(method, input))
    })
    .use(markForeignLinks)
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
