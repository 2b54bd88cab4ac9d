// What a failed request means: whether to try again, whether it may have cost money, and what to tell a person.
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { TooMuch } from '../../shared/text/stream-meter.ts'
import type { ModelFailure } from '../engine/model.ts'
import { retryAfterMs } from '../guards/retries.ts'
import { isBarred, neverConnected, rootCauseOf } from '../network/connection.ts'
import type { ErrorAnswer, Protocol, Server } from './protocol.ts'
import { SHORTEST_KEY } from './providers.ts'

/** A gateway that lost the model's answer, or gave up on it, has usually left the model working. */
const LOST_BY_GATEWAY = new Set([502, 504, 520, 524])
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

const REDIRECTED = "A redirect to another server is not followed. Check the provider's address."

/** Some servers quote the key that they reject. It goes first, since a part of it would not be recognised. */
export const keyless = ({ key = '' }: Server, text: string, instead = '[the key]'): string =>
  key.length < SHORTEST_KEY ? text : text.replaceAll(key, instead)

export function failureOf(
  protocol: Protocol,
  server: Server,
  error: unknown,
  hadOpened = false,
): ModelFailure {
  const answer = protocol.answerIn(error)
  if (answer && (answer.status || hadOpened))
    return answered({ ...answer, message: keyless(server, answer.message) }, hadOpened)
  const cause = rootCauseOf(error)
  const { origin } = new URL(server.url)
  // Another try would forfeit as much, to a server that is broken and not away.
  if (cause instanceof TooMuch)
    return {
      kind: 'failure',
      nature: 'permanent',
      message: `The reply from ${origin} was refused: ${cause.message}.`,
      mayBeBilled: true,
    }
  const said = clip(keyless(server, messageOf(cause)) || (codeOf(cause) ?? ''), 300)
  return {
    kind: 'failure',
    nature: isBarred(cause) ? 'permanent' : 'passing',
    message: `${hadOpened ? 'The reply broke off from' : 'Could not reach'} ${origin}: ${said}.`,
    mayBeBilled: hadOpened || !neverConnected(cause),
  }
}

function answered(answer: ErrorAnswer, hadOpened: boolean): ModelFailure {
  const { status, message, headers } = answer
  const said = clip(message, 400).replace(/\.?$/, '.')
  const waitMs = Number(headers?.get('retry-after-ms') ?? NaN)
  const nature = natureOf(answer)
  const cure = status && status >= 300 && status < 400 ? REDIRECTED : (CURES[status ?? 0] ?? '')
  const window = answer.window ?? (Number(WINDOW_IN_WORDS.exec(message)?.[1]) || undefined)
  return {
    kind: 'failure',
    nature,
    message: `The API answered ${status ?? 'with an error'}: ${said} ${cure}`.trim(),
    mayBeBilled: hadOpened || LOST_BY_GATEWAY.has(status ?? 0),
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
