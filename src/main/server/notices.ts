import { SECOND } from '../../shared/text/units.ts'
import type { Console } from '../api/console.ts'

const KEEP_ALIVE_MS = 15 * SECOND
/** A page this far behind is let go. It reconnects and asks for what it lacks. */
const MAX_UNREAD_NOTICES = 10_000

/** One JSON notice a line. Blank lines keep tunnels open, and the first tells the page that it is connected. */
export function noticeStream(source: Pick<Console, 'subscribe'>): Response {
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
