// One request to a webhook or a heartbeat address. No message from here shows more of it than its host.
import type { IncomingMessage } from 'node:http'
import { Refusal, codeOf } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import type { NOTIFY_ADDRESSES } from '../../shared/task/task.ts'
import { SECOND } from '../../shared/text/units.ts'
import { expandVariables } from '../config/variables.ts'
import { NotSent } from '../network/connection.ts'
import type { Outgoing } from '../network/http.ts'
import { type Content, serviceAt } from './bodies.ts'

export const ANSWER_WAIT_MS = 10 * SECOND

/** ntfy shows a JSON body as it stands unless it is told which field to show. Other services ignore these. */
const NTFY_HEADERS = { 'x-template': 'yes', 'x-message': '{{.text}}' }
const NTFY_TEMPLATE_KEYS = ['template', 'tpl', 'x-template']

const CAUSES: Record<string, string> = {
  ABORT_ERR: `no answer in ${formatDuration(ANSWER_WAIT_MS)}`,
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: 'its name could not be looked up',
}

export interface Failure {
  error: string
  retryAfter?: string
}

/** Fills in variables. Throws a Refusal if that gives no address. */
export function resolveAddress(written: string, key: (typeof NOTIFY_ADDRESSES)[number]): URL {
  const url = URL.parse(expandVariables(written, `notify.${key}`).trim())
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new Refusal(`notify.${key} does not give an http or https address.`)
}

/** Null for a success. No redirect is followed. */
export function failureOf(
  { host }: URL,
  { statusCode: status = 0, headers }: IncomingMessage,
): Failure | null {
  if (status >= 200 && status < 300) return null
  const hint = status >= 300 && status < 400 ? ', a redirect, which is not followed' : ''
  return { error: `${host} answered ${status}${hint}.`, retryAfter: headers['retry-after'] }
}

export function unreachable(url: URL, error: unknown): Failure {
  const code = codeOf(error) ?? 'no answer'
  const cause = error instanceof NotSent ? error.message : (CAUSES[code] ?? code)
  return { error: `${url.host} could not be reached: ${cause}.` }
}

/** Reads only the head of the answer, or with `failureText` its start too. Never throws. */
export async function request(
  url: URL,
  outgoing: Omit<Outgoing, 'url' | 'signal'>,
  failureText?: RegExp,
): Promise<Failure | null> {
  try {
    const { sendOnce } = await import('../network/http.ts')
    const response = await sendOnce({ ...outgoing, url, signal: AbortSignal.timeout(ANSWER_WAIT_MS) })
    const start = failureText ? await response.take(1).toArray() : []
    response.destroy()
    const said = failureText?.exec(start.join(''))?.[0]
    return failureOf(url, response) ?? (said ? { error: `${url.host} answered: ${said}.` } : null)
  } catch (error) {
    return unreachable(url, error)
  }
}

export function post(url: URL, { event, text, summary }: Content): Promise<Failure | null> {
  const service = serviceAt(url)
  const content = { event, text, summary }
  const mayBeNtfy = !service && !NTFY_TEMPLATE_KEYS.some((key) => url.searchParams.has(key))
  const headers = { 'content-type': 'application/json', ...(mayBeNtfy && NTFY_HEADERS) }
  const body = [JSON.stringify(service?.body(content) ?? content)]
  return request(url, { method: 'POST', headers, body }, service?.failure)
}

export const ping = (url: URL): Promise<Failure | null> => request(url, { method: 'GET' })
