import iconv from 'iconv-lite'
import { usualLineEnd, withLf, withLineEndsOf } from './line-ends.ts'
import { bomOf, decodePart, encodePart, UnencodableText, type DecodedText, type TextForm } from './text.ts'

/** The longest character in any supported encoding. */
const MAX_CHARACTER_BYTES = 4
/** How many characters after a place have to decode as they did, for it to lie between two of them. */
const LOOK_AHEAD = 32

/** A stretch of a text whose line ends are all read as `\n`. */
export interface Match {
  start: number
  text: string
  /** Set when the file stores its accents otherwise than they were typed. */
  accents: 'NFC' | 'NFD' | undefined
}

/** Up to `most` places in each spelling, overlapping ones included. The spelling that was typed comes first. */
function matchesBySpelling(text: string, sought: string, most: number): Match[][] {
  const flat = withLf(text)
  const typed = withLf(sought)
  return ([undefined, 'NFC', 'NFD'] as const).map((accents) => {
    const spelling = accents ? typed.normalize(accents) : typed
    const matches: Match[] = []
    let start = accents && spelling === typed ? -1 : flat.indexOf(spelling)
    while (start >= 0 && matches.length < most) {
      matches.push({ start, text: spelling, accents })
      start = flat.indexOf(spelling, start + 1)
    }
    return matches
  })
}

/** Up to `most` places, overlapping ones included. Accents match whether or not they are composed. */
export const findMatches = (text: string, sought: string, most: number): Match[] =>
  matchesBySpelling(text, sought, most).find((matches) => matches.length > 0) ?? []

/** Every place in order, however its accents are stored, with none overlapping. Nothing if there are over `most`. */
export function findAll(text: string, sought: string, most: number): Match[] | undefined {
  const found = matchesBySpelling(text, sought, most + 1).flat()
  if (found.length > most) return undefined
  let free = 0
  return found
    .toSorted((a, b) => a.start - b.start)
    .filter((match) => {
      if (match.start < free) return false
      free = match.start + match.text.length
      return true
    })
}

/** Splices the bytes, so that even those that do not decode stay as they are. `matches` are in order. */
export function replaceMatches(
  bytes: Buffer,
  decoded: DecodedText,
  matches: Match[],
  replacement: string,
): Buffer {
  const { text, form } = decoded
  const [originalIndex, lineEndAfter] = [indexFinder(text), lineEndFinder(text)]
  const byteOffset = offsetFinder(bytes, decoded)
  const parts: Buffer[] = []
  let copied = 0
  for (const match of matches) {
    const wanted = withLf(match.accents ? replacement.normalize(match.accents) : replacement)
    const { head, tail } = sharedEdges(match.text, wanted)
    const start = originalIndex(match.start + head)
    const end = originalIndex(match.start + match.text.length - tail)
    const changed = withLineEndsOf(
      text.slice(start, end),
      wanted.slice(head, wanted.length - tail),
      lineEndAfter(end),
    )
    parts.push(bytes.subarray(copied, byteOffset(start)), encodePart(changed, form))
    copied = byteOffset(end)
  }
  return Buffer.concat([...parts, bytes.subarray(copied)])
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

// Each finder is asked about places in rising order and goes on from the last, so many matches take one pass.

/** From an index in the text with `\n` line ends to the same place in the text itself. */
function indexFinder(text: string): (flatIndex: number) => number {
  let passed = 0
  let at = text.indexOf('\r\n')
  return (flatIndex) => {
    for (; at >= 0 && at < flatIndex + passed; at = text.indexOf('\r\n', at + 2)) passed++
    return flatIndex + passed
  }
}

function lineEndFinder(text: string): (index: number) => string | undefined {
  const usual = usualLineEnd(text)
  const ends = text.matchAll(/\r\n?|\n/g)
  let next = ends.next().value
  return (index) => {
    while (next && next.index < index) next = ends.next().value
    return next?.[0] ?? usual
  }
}

function offsetFinder(bytes: Buffer, { text, form }: DecodedText): (index: number) => number {
  let [lastIndex, lastOffset] = [0, bomOf(form).length]
  return (index) => {
    const [passed, coming] = [text.slice(lastIndex, index), text.slice(index, index + LOOK_AHEAD)]
    lastOffset += byteLength(bytes.subarray(lastOffset), passed, coming, form)
    lastIndex = index
    return lastOffset
  }
}

/** How many of the first `bytes` decode to `passed`, and leave what decodes to `coming`. */
function byteLength(bytes: Buffer, passed: string, coming: string, form: TextForm): number {
  const upTo = (offset: number) => decodePart(bytes.subarray(0, offset), form)
  const isBoundary = (offset: number) =>
    upTo(offset) === passed &&
    decodePart(bytes.subarray(offset, offset + (LOOK_AHEAD + 1) * MAX_CHARACTER_BYTES), form).startsWith(
      coming,
    )
  const expected = iconv.encode(passed, form.encoding).length
  if (isBoundary(expected)) return expected
  // Bytes that do not decode have shifted the place, so it has to be searched for.
  let low = 0
  let high = Math.min(bytes.length, passed.length * MAX_CHARACTER_BYTES)
  while (low < high) {
    const middle = (low + high) >>> 1
    if (upTo(middle).length < passed.length) low = middle + 1
    else high = middle
  }
  for (let offset = low; offset < low + MAX_CHARACTER_BYTES; offset++) {
    if (isBoundary(offset)) return offset
  }
  throw new UnencodableText(`it has bytes at that place that are not valid ${form.encoding}`)
}
