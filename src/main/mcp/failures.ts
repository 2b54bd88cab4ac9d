// What went wrong with a server, in words, and what that says about the call.
import { ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { neverConnected, rootCauseOf } from '../network/connection.ts'
import { isRefusal } from '../network/send.ts'

const MAX_QUOTE_LENGTH = 2000
const UNSUPPORTED_VERSION = -32_022
/** What a proxy answers when the server behind it closed the connection, or took too long. */
const NO_ANSWER_BEHIND = new Set([-32_000, -32_001])

/** Its message completes "The server …". */
export class Breakdown extends Error {}

/** It speaks no version of the protocol that is spoken here. */
export class OtherVersion extends Breakdown {}

/** The server did not act on the request. */
export class TurnedDown extends Breakdown {}

/** Turned down because the server no longer knows the session. */
export class SessionGone extends TurnedDown {}

/** Cut between words: the start of a secret is something that nothing would recognise. */
export const quoted = (text: string): string =>
  (text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH).replace(/\S*$/, '')}…` : text)
    .trim()
    .toWellFormed()

/** The specification asks for a 404. Many servers, the reference one among them, answer 400. */
export const saysSessionIsGone = (status: number, body: string): boolean =>
  status === 404 || (status === 400 && /session|not initiali[sz]ed/i.test(body))

/** For a 401 or a 403. `sent` are the names of the task's headers. */
export function denial(response: Response, body: string, sent: string[]): TurnedDown {
  const challenge = response.headers.get('www-authenticate') ?? ''
  const cure =
    sent.length === 0
      ? 'The task sends it no headers: give it a token under headers, such as Authorization: Bearer ${TOKEN}'
      : response.status === 401
        ? `It did not accept the task's headers (${sent.join(', ')}): check their names, and that the token is right and has not expired`
        : `The task's headers (${sent.join(', ')}) do not give enough access: check what the token may do`
  const oauth = challenge.includes('resource_metadata')
    ? 'It offers an OAuth sign-in, which Nightdesk does not do'
    : 'Nightdesk does not do OAuth sign-in'
  const said = quoted([challenge, body].join(' '))
  return new TurnedDown(
    `refused access (HTTP ${response.status}). ${cure}. ${oauth}${said && `. It said: ${said}`}`,
  )
}

const unsupportedSchema = z.object({
  code: z.literal(UNSUPPORTED_VERSION),
  data: z.object({ supported: z.array(z.string()) }),
})

/** The client leaves the body of a refused handshake unread. */
function errorInBody({ data }: SdkHttpError): unknown {
  try {
    return z.object({ error: z.unknown() }).parse(JSON.parse(String(data.text))).error
  } catch {
    return undefined
  }
}

/** The versions that a server named when it did not take the one offered. */
export function theirVersionsOf(error: unknown): string | undefined {
  const refusal = unsupportedSchema.safeParse(error instanceof SdkHttpError ? errorInBody(error) : error).data
  if (refusal) return refusal.data.supported.join(', ')
  // The client has no class for this one.
  return /^Server's protocol version is not supported: (.*)/.exec(messageOf(error))?.[1]
}

export function failureInWords(error: unknown): string {
  const root = rootCauseOf(error)
  if (root instanceof Breakdown) return root.message.replace(/\.$/, '')
  const detail =
    error instanceof SdkHttpError
      ? `HTTP ${error.status}`
      : error instanceof Error && error.cause && (codeOf(error.cause) ?? messageOf(error.cause))
  const said = quoted(messageOf(error)).replace(/\.$/, '')
  return `failed${said && `: ${said}`}${typeof detail === 'string' ? ` (${detail})` : ''}`
}

/** Whether a call that failed so may have taken effect: it has, unless it never left or was turned down. */
export function leavesDoubt(error: unknown): boolean {
  if (error instanceof ProtocolError) return NO_ANSWER_BEHIND.has(error.code)
  if (error instanceof SdkHttpError) return !isRefusal(error.status)
  return !(error instanceof TurnedDown || neverConnected(error))
}
