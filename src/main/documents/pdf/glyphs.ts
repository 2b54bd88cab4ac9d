// Where each character of a page is drawn. The library's own text comes joined in the order of drawing,
// with spaces guessed, and cannot be taken apart again.
import { getResolvedPDFJS, type getDocumentProxy } from 'unpdf'

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>
export type PdfPage = Awaited<ReturnType<Pdf['getPage']>>

/** In points, on the page as it is shown, with y growing downwards. */
export interface Glyph {
  text: string
  /** The start of its baseline. */
  x: number
  y: number
  width: number
  size: number
  /** The way that the writing runs, clockwise from rightwards, in radians. */
  angle: number
  isMirrored?: boolean
  /** Which of the page's blocks of text it was drawn in. */
  block?: number
  /** What was done to it, such as `struck out`. */
  mark?: string
  /** It stands for a whole cell, such as the answer in a form's field. */
  isWhole?: boolean
}

export interface Box {
  left: number
  top: number
  right: number
  bottom: number
}

export interface Drawing {
  /** In the order of drawing, spaces included. */
  glyphs: Glyph[]
  /** Thin level lines. */
  rules: Box[]
  /** What each annotation draws, by its id. */
  annotated: Map<string, Glyph[]>
  isEmpty: boolean
}

type Matrix = [number, number, number, number, number, number]
interface Font {
  fontMatrix?: Matrix
  bbox?: number[]
  vertical?: boolean
  isType3Font?: boolean
}
/** A number moves the pen back, in thousandths of the font's size. */
type Shown = number | { unicode: string; width: number; isSpace: boolean; vmetric?: number[] }

const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0]
const MAX_RULE_THICKNESS = 2.5
/** How far a copy that makes text bold, or gives it a shadow, lies from the first, in ems. */
const MAX_OVERPRINT_SHIFT = 0.3
/** Ligatures and the joined forms of Arabic letters, which no search would find. */
const PRESENTATION_FORMS = /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]/g

const times = (m: Matrix, n: Matrix): Matrix => [
  m[0] * n[0] + m[2] * n[1],
  m[1] * n[0] + m[3] * n[1],
  m[0] * n[2] + m[2] * n[3],
  m[1] * n[2] + m[3] * n[3],
  ...pointAt(m, n[4], n[5]),
]
const pointAt = (m: Matrix, x: number, y: number): [number, number] => [
  m[0] * x + m[2] * y + m[4],
  m[1] * x + m[3] * y + m[5],
]

function boxAt(matrix: Matrix, [x1 = 0, y1 = 0, x2 = 0, y2 = 0]: Iterable<number>): Box {
  const [[a, b], [c, d]] = [pointAt(matrix, x1, y1), pointAt(matrix, x2, y2)]
  return { left: Math.min(a, c), top: Math.min(b, d), right: Math.max(a, c), bottom: Math.max(b, d) }
}

const viewOf = (page: PdfPage): Matrix => {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = page.getViewport({ scale: 1 }).transform
  return [a, b, c, d, e, f]
}

/** Two opposite corners in the file's own coordinates, as they are shown. */
export const boxOn = (page: PdfPage, corners: Iterable<number>): Box => boxAt(viewOf(page), corners)

const stateAt = (matrix: Matrix) => ({
  matrix,
  line: IDENTITY,
  /** How far the pen has gone since the start of `line`. */
  pen: 0,
  block: 0,
  font: {} as Font,
  size: 0,
  letterGap: 0,
  wordGap: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
})
type State = ReturnType<typeof stateAt>

export async function drawingOf(page: PdfPage): Promise<Drawing> {
  const { OPS } = await getResolvedPDFJS()
  const { fnArray, argsArray } = await page.getOperatorList()
  const view = viewOf(page)
  const printed: Glyph[][] = []
  const annotated = new Map<string, Glyph[][]>()
  const rules: Box[] = []
  const saved: State[] = []
  let [state, pieces] = [stateAt(view), printed]

  const transform = (by: Matrix | null) => (state.matrix = times(state.matrix, by ?? IDENTITY))
  const save = () => saved.push({ ...state })
  const restore = () => (state = saved.pop() ?? state)
  const startLine = (line: Matrix) => Object.assign(state, { line, pen: 0 })
  const move = (x: number, y: number) => startLine(times(state.line, [1, 0, 0, 1, x, y]))
  const setFont = async (name: string, size: number) => {
    const font: unknown = await new Promise((resolve) => void page.commonObjs.get(name, resolve))
    // A font that could not be loaded is the text of its error.
    Object.assign(state, { size, font: typeof font === 'object' ? font : {} })
  }
  const steps: Record<number, CallableFunction> = {
    [OPS.save]: save,
    [OPS.restore]: restore,
    [OPS.transform]: (...by: Matrix) => transform(by),
    [OPS.paintFormXObjectBegin]: (by: Matrix | null) => [save(), transform(by)],
    [OPS.paintFormXObjectEnd]: restore,
    [OPS.beginAnnotation]: (id: string, _box: unknown, place: Matrix, own: Matrix) => {
      state = stateAt(times(times(view, place), own))
      annotated.set(id, (pieces = []))
    },
    [OPS.beginText]: () => [(state.block = pieces.length), startLine(IDENTITY)],
    [OPS.setTextMatrix]: startLine,
    [OPS.moveText]: move,
    [OPS.setLeadingMoveText]: (x: number, y: number) => [(state.leading = -y), move(x, y)],
    [OPS.nextLine]: () => move(0, -state.leading),
    [OPS.setLeading]: (leading: number) => (state.leading = leading),
    [OPS.setCharSpacing]: (gap: number) => (state.letterGap = gap),
    [OPS.setWordSpacing]: (gap: number) => (state.wordGap = gap),
    [OPS.setHScale]: (percent: number) => (state.stretch = percent / 100),
    [OPS.setTextRise]: (rise: number) => (state.rise = rise),
    [OPS.setFont]: setFont,
    [OPS.setGState]: (entries: [string, [string, number]][]) => {
      const font = entries.find(([key]) => key === 'Font')?.[1]
      return font && setFont(...font)
    },
    [OPS.showText]: (shown: Shown[]) => pieces.push(show(state, shown)),
    [OPS.constructPath]: (paint: number, _path: unknown, bounds: Iterable<number> | null) => {
      if (!bounds || paint === OPS.endPath || pieces !== printed) return
      const box = boxAt(state.matrix, bounds)
      if (box.bottom - box.top < Math.min(MAX_RULE_THICKNESS, box.right - box.left)) rules.push(box)
    },
  }
  for (const [index, operation] of fnArray.entries()) {
    const step = steps[operation]
    const values: unknown = argsArray[index]
    const done: unknown = step && Reflect.apply(step, undefined, Array.isArray(values) ? values : [])
    if (done instanceof Promise) await done
  }

  const { width, height } = page.getViewport({ scale: 1 })
  const isOnPage = ({ x, y, size }: Glyph) =>
    size > 0 && x > -size && x < width + size && y > -size && y < height + size
  return {
    glyphs: withoutOverprint(printed).filter(isOnPage),
    rules,
    annotated: new Map([...annotated].map(([id, drawn]) => [id, withoutOverprint(drawn).filter(isOnPage)])),
    isEmpty: fnArray.length === 0,
  }
}

/** Moves the pen. */
function show(state: State, shown: Shown[]): Glyph[] {
  const { font, size, letterGap, wordGap, stretch, rise, block } = state
  const matrix = times(state.matrix, state.line)
  const [a, b, c, d] = matrix
  const unit = size * (font.fontMatrix?.[0] ?? 0.001)
  // One step of the pen, on the page.
  const [dx, dy] = font.vertical ? [-c, -d] : [a * stretch, b * stretch]
  const angle = Math.atan2(dy * Math.sign(size), dx * Math.sign(size))
  const height = Math.abs((size * emOf(font) * (a * d - b * c)) / Math.hypot(a, b))
  // The letters of a Type 3 font may be drawn upside down to begin with.
  const isMirrored = !font.isType3Font && (a * d - b * c) * stretch > 0
  const [x, y] = font.vertical ? pointAt(matrix, 0, rise - state.pen) : pointAt(matrix, state.pen, rise)
  let pen = 0
  const glyphs: Glyph[] = []
  for (const glyph of shown) {
    if (typeof glyph === 'number') {
      pen += ((font.vertical ? glyph : -glyph) * size) / 1000
      continue
    }
    const advance = (font.vertical ? -(glyph.vmetric?.[0] ?? -glyph.width) : glyph.width) * unit
    glyphs.push({
      text: glyph.unicode
        .replace(PRESENTATION_FORMS, (form) => form.normalize('NFKC'))
        .replace(/^\s+(?=\S)|(?<=\S)\s+$/g, '')
        .replace(/\s/g, ' ')
        .replace(/\p{Cc}/gu, '\ufffd'),
      x: x + pen * dx,
      y: y + pen * dy,
      width: Math.abs(advance) * Math.hypot(dx, dy),
      size: height,
      angle,
      isMirrored,
      block,
    })
    pen += advance + (letterGap + (glyph.isSpace ? wordGap : 0)) * (font.vertical ? -1 : 1)
  }
  state.pen += font.vertical ? pen : pen * stretch
  // Some programs draw a space and then go back over it.
  return glyphs.filter((glyph, at) => {
    const next = glyph.text === ' ' && glyph.width > height / 9 && glyphs[at + 1]
    return !next || Math.hypot(next.x - glyph.x, next.y - glyph.y) > height / 20
  })
}

/** A font drawn by the file itself (Type 3) may use any scale, which only the height of its letters gives away. */
function emOf({ fontMatrix, bbox: [, low = 0, , high = 0] = [] }: Font): number {
  const scale = Math.abs(fontMatrix?.[3] ?? 0)
  return (scale > 0.002 && Math.abs(high - low) * scale) || 1
}

/** Only a whole piece counts as a copy: 150 printed over 100 shares two of its characters. */
function withoutOverprint(pieces: Glyph[][]): Glyph[] {
  const seen = new Map<string, Glyph[]>()
  return pieces.flatMap((piece) => {
    const first = piece.find(({ text }) => text !== ' ')
    if (!first) return piece
    const text = piece.map((glyph) => glyph.text).join('')
    const width = piece.reduce((sum, glyph) => sum + glyph.width, 0)
    const reach = Math.min(width / 2, first.size * MAX_OVERPRINT_SHIFT)
    const keyOf = (shift: number) => `${Math.round(first.y / Math.ceil(first.size)) + shift} ${text.trim()}`
    const isTwin = ({ x, y, size }: Glyph) =>
      Math.abs(size - first.size) < size / 10 &&
      Math.max(Math.abs(x - first.x), Math.abs(y - first.y)) <= reach
    if ([0, -1, 1].some((shift) => seen.get(keyOf(shift))?.some(isTwin))) return []
    const others = seen.get(keyOf(0))
    if (others) others.push(first)
    else seen.set(keyOf(0), [first])
    return piece
  })
}
