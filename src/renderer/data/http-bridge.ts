import { z } from 'zod'
import type { Answer, Bridge, Notice } from '../../shared/api/bridge.ts'
import { sleep } from './pacing.ts'
import { keepToken, takeToken, tokenAfter } from './token.ts'

/** `refused`: the server is there but does not know our token. */
export type Connection = 'connecting' | 'connected' | 'lost' | 'refused'

const RECONNECT_MS = 1500
const UNREACHABLE = 'Nightdesk is not answering. Check that it is still running.'
export const TOKEN_REFUSED =
  'Nightdesk has been started again, so this tab is out of date. Open the new address that it printed, and this tab will carry on.'

const answerSchema = z.union([
  z.object({ ok: z.literal(true), value: z.unknown().default(null) }),
  z.object({ ok: z.literal(false), message: z.string() }),
])
const noticeSchema = z.custom<Notice>()

const isRefusal = ({ status }: Response): boolean => status === 401 || status === 403

async function* linesOf(body: NonNullable<Response['body']>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader()
  let rest = ''
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split('\n')
    rest = lines.pop() ?? ''
    yield* lines.filter((line) => line.trim() !== '')
  }
}

export function createHttpBridge(onConnection: (connection: Connection) => void): Bridge {
  let token = takeToken()
  const authorised = () => ({ Authorization: `Bearer ${encodeURIComponent(token)}` })

  async function call(method: string, input: unknown): Promise<Answer> {
    const response = await fetch(`/api/${method}`, {
      method: 'POST',
      headers: { ...authorised(), 'Content-Type': 'application/json' },
      body: JSON.stringify(input),
    }).catch(() => null)
    if (!response) return { ok: false, message: UNREACHABLE }
    if (isRefusal(response)) return { ok: false, message: TOKEN_REFUSED }
    const answer = answerSchema.safeParse(await response.json().catch(() => null))
    return answer.data ?? { ok: false, message: `Nightdesk gave no answer (HTTP ${response.status}).` }
  }

  async function listen(listener: (notice: Notice) => void, signal: AbortSignal): Promise<Connection> {
    const response = await fetch('/api/notices', { headers: authorised(), signal })
    if (isRefusal(response)) return 'refused'
    if (!response.ok || !response.body) return 'lost'
    keepToken(token)
    onConnection('connected')
    for await (const line of linesOf(response.body)) listener(noticeSchema.parse(JSON.parse(line)))
    return 'lost'
  }

  async function keepListening(listener: (notice: Notice) => void, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const outcome = await listen(listener, signal).catch(() => 'lost' as const)
      onConnection(outcome)
      if (outcome === 'refused') token = await tokenAfter(token)
      else await sleep(RECONNECT_MS)
    }
  }

  return {
    call,
    subscribe(listener) {
      const controller = new AbortController()
      void keepListening(listener, controller.signal)
      return () => controller.abort()
    },
  }
}
