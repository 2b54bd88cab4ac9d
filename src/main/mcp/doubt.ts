import { InsufficientScopeError, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { neverConnected } from '../network/connection.ts'
import { isRefusal } from '../network/send.ts'

/** What a proxy answers when the server behind it closed the connection, or took too long. */
const NO_ANSWER_BEHIND = new Set([-32_000, -32_001])

/** Whether a call that failed so may have taken effect: it has, unless it never left or was turned down. */
export function leavesDoubt(error: unknown): boolean {
  if (error instanceof ProtocolError) return NO_ANSWER_BEHIND.has(error.code)
  if (error instanceof SdkHttpError) return !isRefusal(error.status)
  return !(error instanceof InsufficientScopeError || neverConnected(error))
}
