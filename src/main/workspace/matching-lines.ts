// The lines of a text that a pattern matches, in memory that does not grow with the text or its lines.
import type { RE2JS } from 're2js'
import type { Pace } from './pace.ts'

/** A longer line is searched in overlapping parts. */
const MAX_LINE_LENGTH = 16_000
const OVERLAP = 1000
const EXCERPT_LENGTH = 300
/** They look like a space, so that is what is typed to find them. */
const SPECIAL_SPACES = /[\u00a0\u2000-\u200a\u202f]/g

type Pieces = AsyncIterable<string> | string[]

/** Each matching line once, as `number: text`, and the `context` lines on both sides of it, as `number- text`. */
export async function* matchingLines(
  pieces: Pieces,
  pattern: RE2JS,
  context: number,
  pace: Pace,
): AsyncGenerator<string> {
  let [matched, latest] = [-Infinity, 0]
  const waiting: { line: number; text: string }[] = []
  for await (const parts of lineParts(pieces)) {
    for (const { line, text } of parts) {
      if (pace.isDue()) await pace.rest()
      const composed = text.normalize('NFC')
      const isLineStart = line !== latest
      latest = line
      if (line === matched) continue
      const plain = composed.replace(SPECIAL_SPACES, ' ')
      if (pattern.test(composed) || (plain !== composed && pattern.test(plain))) {
        for (const near of waiting.splice(0))
          if (near.line < line && near.line >= line - context)
            yield `${near.line}- ${excerpt(near.text, pattern)}`
        matched = line
        yield `${line}: ${excerpt(composed, pattern)}`
      } else if (isLineStart && line <= matched + context) yield `${line}- ${excerpt(composed, pattern)}`
      else if (isLineStart && waiting.push({ line, text: composed }) > context + 1) waiting.shift()
    }
  }
}

async function* lineParts(pieces: Pieces): AsyncGenerator<{ line: number; text: string }[]> {
  let line = 1
  let unfinished = ''
  for await (const piece of pieces) {
    const parts = []
    const texts = (unfinished + piece).split('\n')
    for (const [index, whole] of texts.entries()) {
      let text = whole
      for (; text.length > MAX_LINE_LENGTH; text = text.slice(MAX_LINE_LENGTH - OVERLAP)) {
        parts.push({ line, text: text.slice(0, MAX_LINE_LENGTH) })
      }
      if (index < texts.length - 1) parts.push({ line: line++, text })
      else unfinished = text
    }
    yield parts
  }
  if (unfinished !== '') yield [{ line, text: unfinished }]
}

function excerpt(text: string, pattern: RE2JS): string {
  if (text.length <= EXCERPT_LENGTH) return text
  const matcher = pattern.matcher(pattern.test(text) ? text : text.replace(SPECIAL_SPACES, ' '))
  const start = matcher.find() ? Math.max(0, matcher.start() - EXCERPT_LENGTH / 3) : 0
  const end = start + EXCERPT_LENGTH
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`
}
