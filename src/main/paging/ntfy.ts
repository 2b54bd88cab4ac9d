// ntfy's protocol: publishing a message with buttons, and reading a topic as it grows.
import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { TooMuch, metered } from '../../shared/text/stream-meter.ts'
import { serviceAt } from './bodies.ts'
import { type Failure, failureOf, request, resolveAddress, unreachable } from './webhook.ts'

/** A message is at most 4,096 bytes, and JSON can take six for each. */
const STREAM_LIMITS = { messageBytes: 64_000, bytes: 2_000_000 }

export interface Topic {
  name: string
  /** The server's root, with the login. */
  server: URL
  /** An access token that the operator has set aside for buttons to carry. */
  buttonLogin: string | null
}

export interface Message {
  title: string
  message: string
  priority?: number
  /** A later message with the same one takes its place on the phone. */
  sequence_id?: string
  actions?: ReturnType<typeof buttonFor>[]
}

/** Fills in variables. Throws a Refusal if that gives no topic. */
export function resolveTopic(written: string, key: 'webhook' | 'replies'): Topic {
  const url = resolveAddress(written, key)
  const [, root, name] = /^(.*\/)([\w-]{1,64})\/?$/.exec(url.pathname) ?? []
  const service = serviceAt(url)
  if (!root || !name || service) {
    const found = service ? `, and this is an address of ${service.name}` : ''
    throw new Refusal(
      `To decide from a phone, notify.${key} must be an ntfy topic, such as https://ntfy.sh/TOPIC${found}.`,
    )
  }
  const server = new URL(url)
  const auth = url.searchParams.get('auth')
  server.pathname = root
  server.search = auth ? new URLSearchParams({ auth }).toString() : ''
  return { name, server, buttonLogin: url.searchParams.get('button') }
}

/** Its address without any login. */
export const placeOfTopic = ({ server, name }: Topic): string => server.origin + server.pathname + name

/** Whoever can read a page can read its buttons, so they never carry Nightdesk's own login. */
export function buttonFor(replies: Topic, label: string, token: string) {
  const headers = replies.buttonLogin ? { Authorization: `Bearer ${replies.buttonLogin}` } : undefined
  return {
    action: 'http',
    label,
    url: placeOfTopic(replies),
    method: 'POST',
    headers,
    body: token,
    clear: true,
  }
}

/** As JSON, which alone leaves a message as it is: a header or a template turns `\n` into a line end. */
export function publish({ server, name }: Topic, message: Message): Promise<Failure | null> {
  // A title that looks like an encoded mail header is decoded even so.
  const body = JSON.stringify({ ...message, topic: name, title: message.title.replaceAll('=?', '= ?') })
  return request(server, { method: 'POST', headers: { 'content-type': 'application/json' }, body: [body] })
}

const lineSchema = z.object({ id: z.string().max(64), event: z.string(), message: z.string().default('') })
type Line = z.output<typeof lineSchema>

function parseLine(line: string): Line | undefined {
  try {
    return lineSchema.parse(JSON.parse(line))
  } catch {
    return undefined
  }
}

/**
 * Hands over what the topic holds after the message `since`, and then each line as it comes, the server's
 * keepalives too. Resolves, with the cause, when the connection ends. Never throws.
 */
export async function subscribe(
  { server, name }: Topic,
  since: string,
  signal: AbortSignal,
  onLine: (line: Line) => void,
): Promise<Failure> {
  const url = new URL(server)
  url.pathname += `${name}/json`
  url.searchParams.set('since', since)
  try {
    const { sendOnce } = await import('../network/http.ts')
    const response = await sendOnce({ url, method: 'GET', signal })
    const failure = failureOf(url, response)
    if (failure) {
      response.destroy()
      return failure
    }
    let rest = ''
    const decoder = new TextDecoder()
    for await (const chunk of metered(response, STREAM_LIMITS, 'lines')) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split('\n')
      rest = lines.pop() ?? ''
      for (const line of lines.filter((one) => one.trim())) {
        const parsed = parseLine(line)
        if (!parsed) return { error: `${url.host} does not answer as ntfy does.` }
        onLine(parsed)
      }
    }
    return { error: `${url.host} closed the connection.` }
  } catch (error) {
    return error instanceof TooMuch ? { error: `${url.host} sent ${error.amount}.` } : unreachable(url, error)
  }
}
