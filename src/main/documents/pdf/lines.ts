// From characters that run one way to lines of cells, whatever the order of drawing. Distances are in ems.
import type { Glyph } from './glyphs.ts'

const MIN_SPACE = 0.14
/** Between words that were not drawn one after the other. */
const MIN_SEAM = 0.05
const MAX_KERN = 0.35
const MAX_LETTER_SPACING = 0.6
const MAX_DIGIT_SPACING = 0.24
const MIN_SPACED_LETTERS = 4
const MIN_CELL_GAP = 1
/** For a gap with no space drawn in it, on a page that draws its spaces. */
const MIN_BARE_CELL_GAP = 0.45
const MAX_BASELINE_SHIFT = 0.5
const MAX_WOBBLE = 0.12
const MIN_SCRIPT_SHIFT = 0.06
const MAX_SCRIPT_SIZE = 0.9

const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff]/u
/** Over one sign for each character: L and R for letters, 0 for a digit, % for a unit, and . inside a number. */
const LEFT_TO_RIGHT_RUN = /L(?:[^R]*[L0])?%*|%*0+(?:\.0+)*%*/g
const OTHER_BRACKET: Record<string, string> = { '(': ')', ')': '(', '[': ']', ']': '[' }
const ACCENTS: Record<string, string> = {
  '´': '\u0301',
  '`': '\u0300',
  '¨': '\u0308',
  ˆ: '\u0302',
  '˜': '\u0303',
  ˇ: '\u030c',
  '¸': '\u0327',
  '˚': '\u030a',
}

interface Word {
  glyphs: Glyph[]
  left: number
  right: number
  y: number
  size: number
  /** Whether a space was drawn before it, and after it. */
  isOpened: boolean
  isClosed: boolean
}

export interface Cell {
  text: string
  left: number
  right: number
  /** The edges of each word, and where it is in `text`. */
  words: { left: number; right: number; start: number; end: number }[]
}

export interface Line {
  y: number
  size: number
  cells: Cell[]
}

export const median = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0

export function linesOf(glyphs: Glyph[]): Line[] {
  const words = wordsOf(glyphs)
  const drawsSpaces = words.filter(({ isOpened }) => isOpened).length > words.length / 20
  return rowsOf(words).map(({ y, size, row }) => ({
    y,
    size,
    cells: cellsOf(
      row.toSorted((a, b) => a.left - b.left),
      drawsSpaces,
    ),
  }))
}

/** Following the order of drawing keeps apart two texts that overlap. */
function wordsOf(glyphs: Glyph[]): Word[] {
  const words: Word[] = []
  let space: Glyph | undefined
  for (const glyph of glyphs) {
    const { text, x, y, width, size } = glyph
    if (text.trim() === '') {
      space = text === '' ? space : glyph
      continue
    }
    const word = words.at(-1)
    const isBeside = word !== undefined && Math.abs(y - word.y) < size * MAX_BASELINE_SHIFT
    if (word && isBeside && joinsAccent(word, glyph)) continue
    const gap = word ? (x - word.right) / size : Infinity
    const isScaled = word && Math.min(size, word.size) < Math.max(size, word.size) * MAX_SCRIPT_SIZE
    const isLevel = word && Math.abs(y - word.y) < size * (isScaled ? MIN_SCRIPT_SHIFT : MAX_WOBBLE)
    const isAlone = glyph.isWhole || word?.glyphs[0]?.isWhole
    if (word && isLevel && !isAlone && !space && gap > -Math.min(MAX_KERN, width / size) && gap < MIN_SPACE) {
      word.glyphs.push(glyph)
      word.right = x + width
      word.size = Math.max(word.size, size)
    } else {
      const isOpened = space !== undefined && space.x < x && x - space.x < size * 1.5
      if (word && space) word.isClosed = space.x > word.left && Math.abs(space.x - word.right) < size / 2
      words.push({ glyphs: [glyph], left: x, right: x + width, y, size, isOpened, isClosed: false })
    }
    space = undefined
  }
  return words
}

/** An accent may be drawn by itself, before or after its letter. */
function joinsAccent(word: Word, glyph: Glyph): boolean {
  const last = word.glyphs.at(-1)
  if (!last) return false
  const [letter, accent] = last.text in ACCENTS ? [glyph, last] : [last, glyph]
  const sign = ACCENTS[accent.text]
  const middle = accent.x + accent.width / 2
  if (!sign || !/^\p{L}$/u.test(letter.text) || middle < letter.x || middle > letter.x + letter.width)
    return false
  word.glyphs.splice(-1, 1, { ...letter, text: (letter.text.replace('ı', 'i') + sign).normalize('NFC') })
  Object.assign(word, { right: letter.x + letter.width, y: letter.y })
  return true
}

function rowsOf(words: Word[]): { y: number; size: number; row: Word[] }[] {
  const rows: { y: number; size: number; row: Word[] }[] = []
  for (const word of words.toSorted((a, b) => a.y - b.y)) {
    const last = rows.at(-1)
    const [small, large] = [Math.min(word.size, last?.size ?? 0), Math.max(word.size, last?.size ?? 0)]
    if (!last || word.y - last.y > Math.min(large * MAX_BASELINE_SHIFT, small * 0.9)) {
      rows.push({ y: word.y, size: word.size, row: [word] })
      continue
    }
    last.row.push(word)
    // A line that began with raised text finds its baseline. A huge word must not draw the next line in.
    if (word.size * MAX_SCRIPT_SIZE > last.size && word.size < last.size * 2.2)
      Object.assign(last, { y: word.y, size: word.size })
  }
  return rows
}

const gapBetween = (a: Word, b: Word) => (2 * (b.left - a.right)) / (a.size + b.size)
const isSpaced = (a: Word, b: Word) => a.isClosed || b.isOpened

/** For each word of one character among others like it, the gap that is usual there: `I N V O I C E`. */
function letterSpacings(row: Word[], drawsSpaces: boolean): Map<Word, number> {
  const spacings = new Map<Word, number>()
  let stretch: Word[] = []
  const close = () => {
    const gaps = stretch.flatMap((word, at) => {
      const before = stretch[at - 1]
      return before && !isSpaced(before, word) ? gapBetween(before, word) : []
    })
    const letters = stretch.filter(({ glyphs }) => /\p{L}/u.test(glyphs[0]?.text ?? '')).length
    // The cells of a tight table look the same, and are each drawn as a block of their own.
    const isOneBlock = new Set(stretch.map(({ glyphs }) => glyphs[0]?.block)).size === 1
    const digitSpacing = drawsSpaces ? MIN_BARE_CELL_GAP : MAX_DIGIT_SPACING
    const isWord = letters >= (isOneBlock ? 2 : MIN_SPACED_LETTERS)
    const most = isWord ? MAX_LETTER_SPACING : isOneBlock ? digitSpacing : 0
    const usual = median(gaps)
    if (gaps.length > 1 && usual < most) for (const word of stretch.slice(1)) spacings.set(word, usual)
    stretch = []
  }
  for (const word of row) {
    const before = stretch.at(-1)
    if (word.glyphs.length > 1 || (before && gapBetween(before, word) > 2 * MIN_CELL_GAP)) close()
    if (word.glyphs.length === 1) stretch.push(word)
  }
  close()
  return spacings
}

function cellsOf(row: Word[], drawsSpaces: boolean): Cell[] {
  const spacings = letterSpacings(row, drawsSpaces)
  // Cells, of words, of characters.
  const cells: Glyph[][][] = []
  let before: Word | undefined
  let base: Word | undefined
  for (const [at, word] of row.entries()) {
    const gap = before ? gapBetween(before, word) - Math.max(0, spacings.get(word) ?? 0) : Infinity
    const hasSpace = before !== undefined && isSpaced(before, word)
    const next = row[at + 1]
    const script = scriptOf(
      word,
      gap < MIN_BARE_CELL_GAP ? base : next && gapBetween(word, next) < MIN_SPACE ? next : undefined,
    )
    const hasShifted = script !== undefined || before !== base
    const isSeam = !hasShifted && word.glyphs.length > 1 && (before?.glyphs.length ?? 0) > 1
    const glyphs = script
      ? word.glyphs.map((glyph) => ({ ...glyph, mark: glyph.mark ?? script }))
      : word.glyphs
    const cell = cells.at(-1)
    const isOver = (isSeam && gap < -MAX_KERN) || word.glyphs[0]?.isWhole || before?.glyphs[0]?.isWhole
    if (!cell || isOver || gap > (drawsSpaces && !hasSpace ? MIN_BARE_CELL_GAP : MIN_CELL_GAP))
      cells.push([glyphs])
    else if (hasSpace && gap > -MAX_KERN && (gap > MIN_SEAM || !hasShifted)) cell.push(glyphs)
    else if (isSeam ? Math.abs(gap) > MIN_SEAM : gap >= MIN_SPACE) cell.push(glyphs)
    else cell.at(-1)?.push(...glyphs)
    // An accent has no width, and the next letter follows the one that bears it.
    if (!before || word.right > word.left) before = word
    if (!script && before === word) base = word
  }
  return cells.map(cellOf)
}

/** `^` or `_` for small text above or below the line of its neighbour. */
function scriptOf(word: Word, neighbour: Word | undefined): string | undefined {
  if (!neighbour || word.size > neighbour.size * MAX_SCRIPT_SIZE) return undefined
  const shift = (word.y - neighbour.y) / neighbour.size
  if (Math.abs(shift) < MIN_SCRIPT_SHIFT) return undefined
  return shift < 0 ? '^' : '_'
}

function cellOf(words: Glyph[][]): Cell {
  const spaced = words.flatMap((word, at) => {
    const [before, first] = [words[at - 1]?.at(-1), word[0]]
    if (!before || !first) return word
    return [{ ...first, text: ' ', mark: before.mark === first.mark ? first.mark : undefined }, ...word]
  })
  const text = marked(inReadingOrder(spaced))
  let end = -1
  const placed = words.map((word) => {
    const start = end + 1
    end = start + word.reduce((sum, glyph) => sum + glyph.text.length, 0)
    const right = word.reduce((most, { x, width }) => Math.max(most, x + width), -Infinity)
    return { left: word[0]?.x ?? 0, right, start, end }
  })
  const last = placed.at(-1)
  if (last) last.end = text.length
  return { text, left: placed[0]?.left ?? 0, right: last?.right ?? 0, words: placed }
}

export const isRightToLeft = (text: string): boolean => {
  const letters = text.match(/\p{L}/gu) ?? []
  return letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length * 3 > letters.length
}

/** Hebrew and Arabic are stored from their end, and the numbers and Latin words among them are not. */
function inReadingOrder(glyphs: Glyph[]): Glyph[] {
  if (!glyphs.some(({ text }) => RIGHT_TO_LEFT.test(text))) return glyphs
  const kindsOf = (some: Glyph[]) =>
    some
      .map(({ text }) => {
        if (RIGHT_TO_LEFT.test(text)) return 'R'
        if (/\p{L}/u.test(text)) return 'L'
        if (/\p{Nd}/u.test(text)) return '0'
        return /[%\u066a\p{Sc}]/u.test(text) ? '%' : /[-.,:/\u066b\u066c]/.test(text) ? '.' : ' '
      })
      .join('')
  const turned = (some: Glyph[], runs: RegExp, turn: (run: Glyph[]) => Glyph[]) => {
    const result = [...some]
    for (const { index, 0: run } of kindsOf(some).matchAll(runs))
      result.splice(index, run.length, ...turn(some.slice(index, index + run.length)))
    return result
  }
  const backwards = (run: Glyph[]) => turned(run, LEFT_TO_RIGHT_RUN, (part) => part.toReversed()).toReversed()
  const isWhole = isRightToLeft(glyphs.map(({ text }) => text).join(''))
  const ordered = isWhole ? backwards(glyphs) : turned(glyphs, /R(?:[^L]*R)?/g, backwards)
  // Some programs store a bracket by its shape, and others by its meaning.
  const brackets = ordered.map(({ text }) => text).filter((text) => text in OTHER_BRACKET)
  if (!/^[)\]].*[([]$/.test(brackets.join(''))) return ordered
  return ordered.map((glyph) => ({ ...glyph, text: OTHER_BRACKET[glyph.text] ?? glyph.text }))
}

function marked(glyphs: Glyph[]): string {
  const stretches: { text: string; mark: string | undefined }[] = []
  for (const { text, mark } of glyphs) {
    const last = stretches.at(-1)
    if (last && last.mark === mark) last.text += text
    else stretches.push({ text, mark })
  }
  return stretches
    .map(({ text, mark }) => {
      if (mark === '^' || mark === '_') return /^[®™©*†‡°]+$/.test(text) ? text : `${mark}(${text})`
      return mark ? `[${mark}: ${text}]` : text
    })
    .join('')
}
