import { APIConnectionError, APIError } from '@anthropic-ai/sdk'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { clip } from '../../shared/format.ts'
import type { ModelFailure } from '../engine/model.ts'
import { retryAfterMs } from '../guards/retries.ts'

/** The request never reached a server. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/
const BAD_CERTIFICATE = /CERT|^ERR_SSL_|^UNABLE_TO_VERIFY/
/** A 429 that no wait will cure. */
const SPEND_LIMITS = new Set(['enforced_spend_limit_reached', 'contract_spend_limit_reached'])
/** An error inside a 200 has a type and no status. */
const PASSING_TYPES = new Set(['overloaded_error', 'api_error', 'rate_limit_error', 'timeout_error'])
const TOO_LONG = /prompt is too long|exceeds? (the )?(available )?context|context (length|window|limit)/i

const CURES: Record<number, string> = {
  401: 'Check the API key.',
  402: "Check the account's billing.",
  403: 'Check that the key may use this model.',
  404: 'Check the model name and the endpoint.',
}

function isAnswer(error: unknown): error is APIError {
  return error instanceof APIError && !(error instanceof APIConnectionError)
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error
}

export function failureOf(
  error: unknown,
  streamHadOpened: boolean,
  endpoint: { url: string; key: string },
): ModelFailure {
  const failure = classify(error, streamHadOpened, new URL(endpoint.url).origin)
  // Some servers quote the key that they reject. A short one is a placeholder, and may be any word.
  return endpoint.key.length < 12
    ? failure
    : { ...failure, message: failure.message.replaceAll(endpoint.key, '[the key]') }
}

function classify(error: unknown, streamHadOpened: boolean, origin: string): ModelFailure {
  if (isAnswer(error) && (error.status || streamHadOpened)) {
    const { status, headers } = error
    const said = clip(error.apiMessage ?? error.message, 400).replace(/\.?$/, '.')
    const waitMs = Number(headers?.get('retry-after-ms') ?? NaN)
    return {
      kind: 'failure',
      nature: natureOf(error),
      message:
        `The API answered ${status ?? error.type ?? 'with an error'}: ${said} ${CURES[status ?? 0] ?? ''}`.trim(),
      // A gateway that timed out has usually left the model working.
      mayBeBilled: streamHadOpened || status === 504 || status === 524,
      retryAfterMs: waitMs >= 0 ? waitMs : retryAfterMs(headers?.get('retry-after'), Date.now()),
    }
  }
  const root = rootOf(error)
  const code = codeOf(root) ?? ''
  const isUntrusted = BAD_CERTIFICATE.test(code)
  return {
    kind: 'failure',
    nature: isUntrusted ? 'permanent' : 'passing',
    message: `${streamHadOpened ? 'The reply broke off from' : 'Could not reach'} ${origin}: ${clip(messageOf(root) || code, 300)}.`,
    mayBeBilled: streamHadOpened || !(isUntrusted || NEVER_CONNECTED.test(code)),
  }
}

function natureOf({ status, type, errorCode, apiMessage, headers }: APIError): ModelFailure['nature'] {
  if (status === 413 || ((status ?? 400) === 400 && TOO_LONG.test(apiMessage ?? ''))) return 'too_long'
  if (SPEND_LIMITS.has(errorCode ?? '') || SPEND_LIMITS.has(type ?? '')) return 'permanent'
  if (status === undefined) return PASSING_TYPES.has(type ?? 'api_error') ? 'passing' : 'permanent'
  if (headers?.get('x-should-retry') === 'false') return 'permanent'
  if ([400, 401, 402, 403, 404].includes(status)) return 'permanent'
  const isPassing =
    [408, 409, 429].includes(status) || status >= 500 || headers?.get('x-should-retry') === 'true'
  return isPassing ? 'passing' : 'permanent'
}
