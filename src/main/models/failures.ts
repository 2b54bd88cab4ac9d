// What a failed request means: whether to try again, whether it may have cost money, and what to tell a person.
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import type { ModelFailure } from '../engine/model.ts'
import { retryAfterMs } from '../guards/retries.ts'
import type { ErrorAnswer, Protocol, Server } from './protocol.ts'
import { SHORTEST_KEY } from './providers.ts'

/** The request never reached a server. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/
const BAD_CERTIFICATE = /CERT|^ERR_SSL_|^UNABLE_TO_VERIFY/
const TOO_LONG = /prompt is too long|exceeds? (the )?(available )?context|context (length|window|limit)/i
/** As Anthropic, OpenAI, vLLM and llama.cpp put it. */
const WINDOW_IN_WORDS = /(?:> (?=\d+ maximum)|maximum context length is |context size \()(\d+)/
/** Servers that call this a 500 will say the same next time. */
const UNSUPPORTED = /is not supported|does not support/

const CURES: Record<number, string> = {
  401: 'Check the API key.',
  402: "Check the account's billing.",
  403: 'Check that the key may use this model.',
  404: "Check the model's name and the provider's address.",
}

const causeOf = (error: unknown): unknown =>
  error instanceof Error && error.cause ? causeOf(error.cause) : error

export function failureOf(
  protocol: Protocol,
  server: Server,
  error: unknown,
  hadOpened = false,
): ModelFailure {
  const answer = protocol.answerIn(error)
  const failure =
    answer && (answer.status || hadOpened)
      ? answered(answer, hadOpened)
      : unanswered(causeOf(error), hadOpened, new URL(server.url).origin)
  const { key = '' } = server
  // Some servers quote the key that they reject.
  return key.length < SHORTEST_KEY
    ? failure
    : { ...failure, message: failure.message.replaceAll(key, '[the key]') }
}

function answered(answer: ErrorAnswer, hadOpened: boolean): ModelFailure {
  const { status, message, headers } = answer
  const said = clip(message, 400).replace(/\.?$/, '.')
  const waitMs = Number(headers?.get('retry-after-ms') ?? NaN)
  const nature = natureOf(answer)
  const window = answer.window ?? (Number(WINDOW_IN_WORDS.exec(message)?.[1]) || undefined)
  return {
    kind: 'failure',
    nature,
    message: `The API answered ${status ?? 'with an error'}: ${said} ${CURES[status ?? 0] ?? ''}`.trim(),
    // A gateway that timed out has usually left the model working.
    mayBeBilled: hadOpened || status === 504 || status === 524,
    retryAfterMs: waitMs >= 0 ? waitMs : retryAfterMs(headers?.get('retry-after'), Date.now()),
    window: nature === 'too_long' ? window : undefined,
  }
}

function natureOf({ status, message, headers, nature }: ErrorAnswer): ModelFailure['nature'] {
  if (status === 413 || ((status ?? 400) === 400 && TOO_LONG.test(message))) return 'too_long'
  if (nature) return nature
  if (UNSUPPORTED.test(message)) return 'permanent'
  if (status === undefined) return 'passing'
  if (headers?.get('x-should-retry') === 'false' || [400, 401, 402, 403, 404].includes(status))
    return 'permanent'
  const isPassing =
    [408, 409, 429].includes(status) || status >= 500 || headers?.get('x-should-retry') === 'true'
  return isPassing ? 'passing' : 'permanent'
}

function unanswered(cause: unknown, hadOpened: boolean, origin: string): ModelFailure {
  const code = codeOf(cause) ?? ''
  const isUntrusted = BAD_CERTIFICATE.test(code)
  return {
    kind: 'failure',
    nature: isUntrusted ? 'permanent' : 'passing',
    message: `${hadOpened ? 'The reply broke off from' : 'Could not reach'} ${origin}: ${clip(messageOf(cause) || code, 300)}.`,
    mayBeBilled: hadOpened || !(isUntrusted || NEVER_CONNECTED.test(code)),
  }
}
