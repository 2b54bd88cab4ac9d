// Credentials written out in an MCP server's entry. Its instructions put them anywhere, under any name.
import { CREDENTIAL_SHAPES } from '../redaction/shapes.ts'
import { findShapes, merged, type Shape, type Span } from '../redaction/spans.ts'

const NAME = String.raw`(?:key|token|secret|password|passwd|pwd|credentials?|authorization|cookie|\bpat)`
const CREDENTIAL_FLAG = new RegExp(String.raw`^--?[\w-]*${NAME}$`, 'i')
/** A variable, a path, a flag or a marker. */
const NO_VALUE = /^(?:[-~]|\.{0,2}\/[\w.-]+\/|\.\/|\[REDACTED|(?:true|false)$)|\$\{/

const isValue = (found: string) => !NO_VALUE.test(found)
/** No word mixes twenty letters and digits. */
const isOpaque = (word: string) =>
  word.split(/[_+-]/).some((part) => part.length >= 20 && /\d/.test(part) && /[a-z]/i.test(part))

const SHAPES: Shape[] = [
  ...CREDENTIAL_SHAPES,
  {
    kind: 'named',
    pattern: new RegExp(
      String.raw`${NAME}\\?["']?\s?[=:]\s?\\?["']?(?:(?:bearer|basic|token) )?([^\s"'&;\\]+)`,
      'dgi',
    ),
    accepts: isValue,
  },
  { kind: 'bearer', pattern: /\bbearer ([^\s"'\\]+)/dgi, accepts: isValue },
  { kind: 'opaque', pattern: /[\w+-]{20,}/g, accepts: isOpaque },
]

/** `before` is the argument before the text. The name in a `${VARIABLE}` is no secret. */
export function secretSpansIn(text: string, before: string): Span[] {
  if (text && CREDENTIAL_FLAG.test(before) && isValue(text))
    return [{ start: 0, end: text.length, kind: 'named' }]
  const blanked = text.replace(/\$\{\w+(?::-|\})/g, (variable) => '${'.padEnd(variable.length))
  return merged(findShapes(blanked, SHAPES)).filter(
    ({ start, end }) => !/\$\{|\[REDACTED/.test(text.slice(start, end)),
  )
}
