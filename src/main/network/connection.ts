// What an error says about a connection. A request counts as sent unless the error proves that it was not.
import { codeOf } from '../../shared/text/errors.ts'

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/
/** Any other TLS error can come in the middle of a connection. */
const NO_HANDSHAKE =
  /CERT|^UNABLE_TO_VERIFY|^ERR_SSL_.*(HANDSHAKE|PROTOCOL|WRONG_VERSION|LENGTH_TOO_LONG|UNRECOGNIZED_NAME|RENEGOTIATION|KEY_TOO_SMALL)/

/** A proxy or a certificate stopped the request before it reached its server. The message holds the cure. */
export class NotSent extends Error {
  readonly isPermanent: boolean

  constructor(message: string, { isPermanent }: { isPermanent: boolean }) {
    super(message)
    this.isPermanent = isPermanent
  }
}

export const rootCauseOf = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCauseOf(error.cause) : error

/** Whether the way to the server is barred until a person changes something. */
export function isBarred(error: unknown): boolean {
  const cause = rootCauseOf(error)
  return cause instanceof NotSent ? cause.isPermanent : NO_HANDSHAKE.test(codeOf(cause) ?? '')
}

export function neverConnected(error: unknown): boolean {
  const cause = rootCauseOf(error)
  if (cause instanceof NotSent) return true
  // A network that goes away under an open connection gives the same codes.
  const wasOpen = cause instanceof Error && 'syscall' in cause && /^(read|write)/.test(String(cause.syscall))
  return isBarred(cause) || (!wasOpen && NO_CONNECTION.test(codeOf(cause) ?? ''))
}
