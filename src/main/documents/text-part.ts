import { formatCount, plural } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { MAX_SEARCHED_LENGTH } from './limits.ts'
import { Unreadable } from './messages.ts'
import { PART_BYTES, partBytesIn } from './part.ts'

interface Range {
  offset: number
  column: number
  limit?: number | undefined
  resultBytes: number
}

interface TextPage {
  text: string
  /** How many lines it shows to their end. */
  lines: number
}

/** Takes no more of `pieces` than the page needs. */
export async function pageOfText(
  pieces: AsyncIterable<string>,
  range: Range,
  name: string,
): Promise<TextPage> {
  return pageOf(await textFrom(pieces, range, name), range)
}

/** With no bound on `resultBytes` it is the whole text, for a search. */
export async function partOfText(pieces: AsyncIterable<string>, range: Range, name: string): Promise<string> {
  if (range.resultBytes < Infinity) return (await pageOfText(pieces, range, name)).text
  let text = ''
  for await (const piece of pieces) {
    text += piece
    if (text.length > MAX_SEARCHED_LENGTH)
      throw new Unreadable(`it has over ${formatCount(MAX_SEARCHED_LENGTH)} characters`)
  }
  return text
}

/** The text from the first wanted character on: all of it, or more than a page can hold. */
async function textFrom(
  pieces: AsyncIterable<string>,
  { offset, column }: Range,
  name: string,
): Promise<string> {
  let line = 1
  let toSkip = column - 1
  let isLineBegun = false
  let text = ''
  for await (const piece of pieces) {
    let at = 0
    for (let end = piece.indexOf('\n'); line < offset && end >= 0; end = piece.indexOf('\n', at)) {
      at = end + 1
      line++
    }
    if (piece !== '') isLineBegun = at < piece.length
    if (line < offset) continue
    const skipped = piece.slice(at, at + toSkip)
    if (skipped.includes('\n'))
      throw new ToolFailure(`Line ${offset} of ${name} ends before column ${column}.`)
    toSkip -= skipped.length
    text += piece.slice(at + skipped.length)
    if (text.length > PART_BYTES) break
  }
  if (text !== '' || (offset === 1 && !isLineBegun)) return text
  const lines = plural(isLineBegun ? line : line - 1, 'line')
  throw new ToolFailure(`That is past the end of ${name}, which has ${lines}.`)
}

function pageOf(text: string, { offset, column, limit, resultBytes }: Range): TextPage {
  if (text === '') return { text: '[The file is empty.]', lines: 0 }
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(partBytesIn(resultBytes)))
  const fitting = text.slice(0, read).toWellFormed()
  const lines = fitting.split(/(?<=\n)/)
  if (read < text.length && !fitting.endsWith('\n')) lines.pop()
  if (lines.length === 0) {
    const note = `[Line ${offset} is cut here. Continue with offset=${offset}, column=${column + read}.]`
    return { text: `${fitting}\n${note}`, lines: 0 }
  }
  const shown = lines.slice(0, limit)
  const page = shown.join('')
  const next = offset + shown.length
  const more = `[Lines ${offset}-${next - 1}. More follow. Continue with offset=${next}.]`
  return { text: page.length === text.length ? page : page + more, lines: shown.length }
}
