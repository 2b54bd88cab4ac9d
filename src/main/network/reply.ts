// What an answer means for the model: a failure, a dead letter or a body that it may see.
import { STATUS_CODES } from 'node:http'
import iconv from 'iconv-lite'
import { formatBytes } from '../../shared/text/format.ts'
import { excessIn } from '../../shared/text/json-size.ts'
import type { SchemaCheck } from '../config/json-schema.ts'
import { SetAside, ToolFailure, UnknownOutcome } from '../engine/tool.ts'
import { decodeText } from '../workspace/text.ts'
import { startOf } from './excerpt.ts'
import { isRead, isRefusal, OUTCOME_UNKNOWN, type Reply } from './send.ts'

const MAX_TEXT_LENGTH = 1_000_000
const MAX_ERROR_LENGTH = 1000
/** Headers that a next request may need, and that do not change from one answer to the next. */
const SHOWN_HEADERS = ['content-type', 'location', 'link']

/** The server's own reason phrase is left out: it would be a way round the schema. */
export const statusOf = ({ status }: Reply): string => `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim()

/** Keeps the model from repeating a change because something went wrong after it. */
export const acceptedNote = (reply: Reply): string =>
  isRead(reply.to) ? '' : ' The server accepted the request, so do not send it again.'

/** Throws unless the answer is a success whose body fits the schema. */
export function assertUsable(reply: Reply, check: SchemaCheck | undefined): void {
  if (reply.status < 200 || reply.status > 299) throw failureOf(reply)
  const needsNoBody = reply.to.method !== 'GET' && reply.body.length === 0
  if (!check || needsNoBody) return
  const text = textOf(reply)
  const problem = problemWith(text ?? '', check)
  if (problem === undefined) return
  throw new SetAside(
    `${statusOf(reply)}, but the response failed its schema: ${problem}. It was set aside for the operator and not saved.${acceptedNote(reply)}`,
    { problem, body: startOf(text ?? `base64:${reply.body.toString('base64')}`, MAX_TEXT_LENGTH) },
  )
}

export function shownReply(reply: Reply): string {
  if (reply.body.length === 0) return headOf(reply)
  const text = textOf(reply)
  const size = formatBytes(reply.body.length)
  if (text === undefined)
    return `${headOf(reply)}\n\nThe body is ${size} of binary data. Only save_to can keep it.`
  const rest =
    text.length > MAX_TEXT_LENGTH ? `\nThe whole body is ${size}. Only save_to can keep it all.` : ''
  return `${headOf(reply)}\n\n${startOf(text, MAX_TEXT_LENGTH)}${rest}`
}

export function headOf(reply: Reply, names = SHOWN_HEADERS): string {
  const lines = names.flatMap((name) => {
    const value = reply.headers[name]
    return value === undefined ? [] : [`${name}: ${startOf(String(value), MAX_ERROR_LENGTH)}`]
  })
  return [statusOf(reply), ...lines].join('\n')
}

function failureOf(reply: Reply): ToolFailure {
  const mayHaveActed = !isRead(reply.to) && !isRefusal(reply.status)
  const parts = [
    headOf(reply, ['location', 'retry-after']),
    mayHaveActed ? OUTCOME_UNKNOWN : '',
    startOf(textOf(reply)?.trim() ?? '', MAX_ERROR_LENGTH),
  ]
  return new (mayHaveActed ? UnknownOutcome : ToolFailure)(parts.filter(Boolean).join('\n\n'))
}

function problemWith(text: string, check: SchemaCheck): string | undefined {
  const excess = excessIn(text)
  if (excess) return excess
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    // The parser's own message quotes the text.
    return 'the body is not JSON'
  }
  return check(value)
}

/** By its byte order mark, then its declared charset, then a guess. Nothing for binary data. */
function textOf({ body, headers }: Reply): string | undefined {
  const charset = /;\s*charset\s*=\s*["']?([\w:.-]+)/i.exec(headers['content-type'] ?? '')?.[1] ?? ''
  const isDeclared = iconv.encodingExists(charset) && !/^((us-)?ascii|binary|hex|base64)$/i.test(charset)
  return decodeText(body, isDeclared ? charset : undefined)?.text
}
