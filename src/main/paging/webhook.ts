// One request to a webhook or a heartbeat address. No message from here shows more of it than its host.
import { Refusal, codeOf } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { SECOND } from '../../shared/text/units.ts'
import { expandVariables } from '../config/variables.ts'
import { NotSent } from '../network/connection.ts'
import type { Outgoing } from '../network/http.ts'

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
export function resolveAddress(written: string, key: 'webhook' | 'heartbeat'): URL {
  const url = URL.parse(expandVariables(written, `notify.${key}`).trim())
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new Refusal(`notify.${key} does not give an http or https address.`)
}

/** Reads only the head of the answer, and follows no redirect. Never throws. */
async function request(url: URL, outgoing: Omit<Outgoing, 'url' | 'signal'>): Promise<Failure | null> {
  try {
    const { sendOnce } = await import('../network/http.ts')
    const response = await sendOnce({ ...outgoing, url, signal: AbortSignal.timeout(ANSWER_WAIT_MS) })
    response.destroy()
    const { statusCode: status = 0, headers } = response
    if (status >= 200 && status < 300) return null
    const hint = status >= 300 && status < 400 ? ', a redirect, which is not followed' : ''
    return { error: `${url.host} answered ${status}${hint}.`, retryAfter: headers['retry-after'] }
  } catch (error) {
    const code = codeOf(error) ?? 'no answer'
    const cause = error instanceof NotSent ? error.message : (CAUSES[code] ?? code)
    return { error: `${url.host} could not be reached: ${cause}.` }
  }
}

export function post(
  url: URL,
  { event, text, summary }: { event: string; text: string; summary: Summary | null },
): Promise<Failure | null> {
  const hasOwnTemplate = NTFY_TEMPLATE_KEYS.some((key) => url.searchParams.has(key))
  const headers = { 'content-type': 'application/json', ...(!hasOwnTemplate && NTFY_HEADERS) }
  return request(url, { method: 'POST', headers, body: [JSON.stringify({ event, text, summary })] })
}

export const ping = (url: URL): Promise<Failure | null> => request(url, { method: 'GET' })

/** Throws a Refusal with the cause if it is not delivered. Returns the host that took it. */
export async function sendTestPage(webhook: string): Promise<string> {
  const url = resolveAddress(webhook, 'webhook')
  const text = 'This is a test page from Nightdesk. Halts and approvals will arrive here.'
  const failure = await post(url, { event: 'test', text, summary: null })
  if (failure) throw new Refusal(`The test page was not delivered. ${failure.error}`)
  return url.host
}
