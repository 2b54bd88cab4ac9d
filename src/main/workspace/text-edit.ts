import { usualLineEnd, withLf, withLineEndsOf } from './line-ends.ts'
import { bomOf, decodePart, encodePart, UnencodableText, type DecodedText } from './text.ts'

/** The longest character in any supported encoding. */
const MAX_CHARACTER_BYTES = 4

/** A stretch of a text whose line ends are all read as `\n`. */
export interface Match {
  start: number
  text: string
}

/** Up to `most` places, overlapping ones included. Accents match whether or not they are composed. */
export function findMatches(text: string, sought: string, most: number): Match[] {
  const flat = withLf(text)
  const typed = withLf(sought)
  const matches: Match[] = []
  for (const spelling of new Set([typed, typed.normalize('NFC'), typed.normalize('NFD')])) {
    let start = flat.indexOf(spelling)
    while (start >= 0 && matches.length < most) {
      matches.push({ start, text: spelling })
      start = flat.indexOf(spelling, start + 1)
    }
    if (matches.length > 0) break
  }
  return matches
}

/** Splices the bytes, so that even those that do not decode stay as they are. */
export function replaceMatch(bytes: Buffer, decoded: DecodedText, match: Match, replacement: string): Buffer {
  const { text, form } = decoded
  const wanted = withLf(replacement)
  const { head, tail } = sharedEdges(match.text, wanted)
  const start = originalIndex(text, match.start + head)
  const end = originalIndex(text, match.start + match.text.length - tail)
  const lineEnd = /\r\n?|\n/.exec(text.slice(end))?.[0] ?? usualLineEnd(text)
  const changed =
    head + tail === 0 && lineEnd === undefined ? replacement : wanted.slice(head, wanted.length - tail)
  return Buffer.concat([
    bytes.subarray(0, byteOffset(bytes, decoded, start)),
    encodePart(withLineEndsOf(text.slice(start, end), changed, lineEnd), form),
    bytes.subarray(byteOffset(bytes, decoded, end)),
  ])
}

/** How much at each end is only there to find the place. No character is split, nor parted from its accent. */
function sharedEdges(before: string, after: string): { head: number; tail: number } {
  const continues = (index: number) => /[\udc00-\udfff\u0300-\u036f]/.test(after.charAt(index))
  const shorter = Math.min(before.length, after.length)
  let head = 0
  while (head < shorter && before[head] === after[head]) head++
  while (head > 0 && continues(head)) head--
  let tail = 0
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  while (tail > 0 && continues(after.length - tail)) tail--
  return { head, tail }
}

function originalIndex(text: string, flatIndex: number): number {
  let index = flatIndex
  for (let at = text.indexOf('\r\n'); at >= 0 && at < index; at = text.indexOf('\r\n', at + 2)) index++
  return index
}

function byteOffset(bytes: Buffer, { text, form }: DecodedText, index: number): number {
  const body = bomOf(form).length
  const upTo = (offset: number) => decodePart(bytes.subarray(body, offset), form)
  let low = body
  let high = bytes.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (upTo(middle).length < index) low = middle + 1
    else high = middle
  }
  for (let offset = low; offset < low + MAX_CHARACTER_BYTES; offset++) {
    const rest = decodePart(bytes.subarray(offset), form)
    if (rest === text.slice(index) && upTo(offset) === text.slice(0, index)) return offset
  }
  throw new UnencodableText(`it has bytes at that place that are not valid ${form.encoding}`)
}
