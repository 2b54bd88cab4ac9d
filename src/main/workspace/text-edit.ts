import iconv from 'iconv-lite'
import { usualLineEnd, withLf, withLineEndsOf } from './line-ends.ts'
import { bomOf, decodePart, encodePart, UnencodableText, type DecodedText } from './text.ts'

/** The longest character in any supported encoding. */
const MAX_CHARACTER_BYTES = 4

/** A stretch of a text whose line ends are all read as `\n`. */
export interface Match {
  start: number
  text: string
  /** Set when the file stores its accents otherwise than they were typed. */
  accents: 'NFC' | 'NFD' | undefined
}

/** Up to `most` places, overlapping ones included. Accents match whether or not they are composed. */
export function findMatches(text: string, sought: string, most: number): Match[] {
  const flat = withLf(text)
  const typed = withLf(sought)
  const matches: Match[] = []
  for (const accents of [undefined, 'NFC', 'NFD'] as const) {
    const spelling = accents ? typed.normalize(accents) : typed
    let start = flat.indexOf(spelling)
    while (start >= 0 && matches.length < most) {
      matches.push({ start, text: spelling, accents })
      start = flat.indexOf(spelling, start + 1)
    }
    if (matches.length > 0) break
  }
  return matches
}

/** Splices the bytes, so that even those that do not decode stay as they are. */
export function replaceMatch(bytes: Buffer, decoded: DecodedText, match: Match, replacement: string): Buffer {
  const { text, form } = decoded
  const wanted = withLf(match.accents ? replacement.normalize(match.accents) : replacement)
  const { head, tail } = sharedEdges(match.text, wanted)
  const start = originalIndex(text, match.start + head)
  const end = originalIndex(text, match.start + match.text.length - tail)
  const lineEnd = /\r\n?|\n/.exec(text.slice(end))?.[0] ?? usualLineEnd(text)
  const changed = wanted.slice(head, wanted.length - tail)
  return Buffer.concat([
    bytes.subarray(0, byteOffset(bytes, decoded, start)),
    encodePart(withLineEndsOf(text.slice(start, end), changed, lineEnd), form),
    bytes.subarray(byteOffset(bytes, decoded, end)),
  ])
}

/** How much at each end is only there to find the place. No character is split, nor parted from its accent. */
function sharedEdges(before: string, after: string): { head: number; tail: number } {
  const continues = (index: number) => /[\udc00-\udfff]|\p{M}/u.test(after.charAt(index))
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
  const isBoundary = (offset: number) =>
    upTo(offset) === text.slice(0, index) && decodePart(bytes.subarray(offset), form) === text.slice(index)
  const expected = body + iconv.encode(text.slice(0, index), form.encoding).length
  if (isBoundary(expected)) return expected
  // Bytes that do not decode have shifted the place, so it has to be searched for.
  let low = body
  let high = bytes.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (upTo(middle).length < index) low = middle + 1
    else high = middle
  }
  for (let offset = low; offset < low + MAX_CHARACTER_BYTES; offset++) {
    if (isBoundary(offset)) return offset
  }
  throw new UnencodableText(`it has bytes at that place that are not valid ${form.encoding}`)
}
