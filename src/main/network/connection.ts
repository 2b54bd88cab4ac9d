// What an error says about a connection. A request counts as sent unless the error proves that it was not.
import { codeOf } from '../../shared/text/errors.ts'

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/
/** Any other TLS error can come in the middle of a connection. */
const NO_HANDSHAKE =
  /CERT|^UNABLE_TO_VERIFY|^ERR_SSL_.*(HANDSHAKE|PROTOCOL|WRONG_VERSION|LENGTH_TOO_LONG|UNRECOGNIZED_NAME|RENEGOTIATION|KEY_TOO_SMALL)/

export const rootCauseOf = (error: unknown): unknown =>
  error instanceof Error && error.cause ? rootCauseOf(error.cause) : error

export const failedHandshake = (error: unknown): boolean =>
  NO_HANDSHAKE.test(codeOf(rootCauseOf(error)) ?? '')

export function neverConnected(error: unknown): boolean {
  const cause = rootCauseOf(error)
  // A network that goes away under an open connection gives the same codes.
  const wasOpen = cause instanceof Error && 'syscall' in cause && /^(read|write)/.test(String(cause.syscall))
  return failedHandshake(cause) || (!wasOpen && NO_CONNECTION.test(codeOf(cause) ?? ''))
}
