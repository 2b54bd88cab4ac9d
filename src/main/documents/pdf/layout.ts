// A page's text by position. Columns line up, with as few spaces as keep them in their order.
import { blocksOf } from './columns.ts'
import type { Glyph } from './glyphs.ts'
import { linesOf, median, type Cell, type Line } from './lines.ts'

const CELL_GAP = 2
/** An empty stretch is given a space for each em, about half of what would fill it. */
const MIN_POINTS_TO_A_SPACE = 5
const MAX_INDENT = 200
/** In ems, from one baseline to the next. */
const MIN_PARAGRAPH_GAP = 1.9
/** A scan is never quite straight. */
const MAX_SKEW = Math.PI / 30
const MAX_HEADING_LENGTH = 40
const MAX_AMOUNT_LENGTH = 20
const AMOUNT = /^[^[\d]{0,5}\d[^[\p{L}]*\p{L}{0,3}$/u
const EDGE_POINTS = 1

export function layOut(glyphs: Glyph[]): string {
  const [main, ...others] = byDirection(glyphs)
  if (!main) return ''
  const upright = turned(main.glyphs, main.angle)
  const size = median(upright.map((glyph) => glyph.size))
  const [left, right] = extentOf(upright.map(({ x }) => x))
  const apart: string[] = []
  for (const { angle, glyphs: some } of others) {
    const lines = linesOf(turned(some, angle))
    // The headings of narrow columns are often turned, and mean nothing away from their place.
    const headings = lines.flatMap((line) =>
      line.cells.map((cell) => asGlyph(cell, line, angle - main.angle, size)),
    )
    const fit =
      headings.length > 1 &&
      lines.every((line) => line.size < size * 1.5) &&
      headings.every(
        ({ text, x }) => text.length <= MAX_HEADING_LENGTH && x > left - size && x < right + 3 * size,
      )
    if (fit) for (const heading of headings) upright.push(heading)
    else if (lines.length > 0) apart.push(textOf(lines))
  }
  const turnedText = apart.length > 0 ? [['[Text at another angle]', ...apart].join('\n')] : []
  return [textOf(linesOf(upright)), ...turnedText].filter((text) => text !== '').join('\n\n')
}

/** All on one line. */
export const wordsIn = (glyphs: Glyph[]): string =>
  byDirection(glyphs)
    .flatMap((group) => linesOf(turned(group.glyphs, group.angle)))
    .flatMap(({ cells }) => cells.map(({ text }) => text))
    .join(' ')

const extentOf = (values: number[]): [number, number] => [
  values.reduce((least, value) => Math.min(least, value), Infinity),
  values.reduce((most, value) => Math.max(most, value), -Infinity),
]

/** The direction with the most text comes first. */
function byDirection(glyphs: Glyph[]): { angle: number; glyphs: Glyph[] }[] {
  const groups: { angle: number; glyphs: Glyph[] }[] = []
  for (const glyph of glyphs) {
    const group = groups.find(
      ({ angle, glyphs: [first] }) =>
        !first?.isMirrored === !glyph.isMirrored && Math.cos(angle - glyph.angle) > Math.cos(MAX_SKEW),
    )
    if (group) group.glyphs.push(glyph)
    else groups.push({ angle: glyph.angle, glyphs: [glyph] })
  }
  for (const group of groups) group.angle = median(group.glyphs.map(({ angle }) => angle))
  return groups.toSorted((a, b) => b.glyphs.length - a.glyphs.length)
}

/** As seen with the head tilted by `angle`. */
function turned(glyphs: Glyph[], angle: number): Glyph[] {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
  return glyphs.map((glyph) => ({
    ...glyph,
    x: glyph.x * cos + glyph.y * sin,
    y: (glyph.y * cos - glyph.x * sin) * (glyph.isMirrored ? -1 : 1),
  }))
}

/** A turned cell as one narrow sign, standing where its lower end is. */
function asGlyph({ text, left, right }: Cell, { y }: Line, angle: number, size: number): Glyph {
  const foot = {
    text,
    x: Math.sin(angle) > 0 ? right : left,
    y,
    width: size / 4,
    size,
    angle: 0,
    isWhole: true,
  }
  const [placed = foot] = turned([foot], -angle)
  return { ...placed, x: placed.x - (Math.sin(angle) < 0 ? size / 2 : 0) }
}

const textOf = (lines: Line[]): string => blocksOf(lines).map(flushRight).map(aligned).join('\n\n')

/** Widens the numbers that end at one edge, as amounts do, to the widest of them. */
function flushRight(lines: Line[]): Line[] {
  const short = lines
    .flatMap(({ cells }) => cells.map((cell, at) => ({ cell, free: cells[at - 1]?.right ?? -Infinity })))
    .filter(({ cell }) => cell.text.length <= MAX_AMOUNT_LENGTH && AMOUNT.test(cell.text))
    .toSorted((a, b) => a.cell.right - b.cell.right)
  const columns: (typeof short)[] = []
  for (const one of short) {
    const column = columns.at(-1)
    if (column?.[0] && one.cell.right - column[0].cell.right < EDGE_POINTS) column.push(one)
    else columns.push([one])
  }
  const widened = new Map<Cell, Cell>()
  for (const column of columns) {
    const [, taken] = extentOf(column.map(({ free }) => free))
    const cells = column.map(({ cell }) => cell).filter(({ left }) => left > taken)
    if (cells.length < 2) continue
    const [left] = extentOf(cells.map((cell) => cell.left))
    const [, end] = extentOf(cells.map(({ text }) => text.length))
    for (const cell of cells) {
      const { text, right } = cell
      if (text.length < end || cell.left > left)
        widened.set(cell, { text: text.padStart(end), left, right, words: [{ left, right, start: 0, end }] })
    }
  }
  return lines.map((line) => ({ ...line, cells: line.cells.map((cell) => widened.get(cell) ?? cell) }))
}

/** Goes across from the left. A cell starts no sooner than what stands left of it in any row of several cells. */
function aligned(lines: Line[]): string {
  const em = Math.max(MIN_POINTS_TO_A_SPACE, median(lines.map(({ size }) => size)))
  const [margin] = extentOf(lines.flatMap(({ cells }) => cells[0]?.left ?? []))
  const rows = lines.map(() => '')
  const starts = new Map<Cell, number>()
  let reached = 0
  const steps = lines.flatMap(({ cells, size }, row) =>
    cells.flatMap((cell) => {
      const place = () => {
        const before = rows[row] ?? ''
        const indent = Math.min(MAX_INDENT, Math.round((cell.left - margin) / em))
        const start = Math.max(reached, indent, before === '' ? 0 : before.length + CELL_GAP)
        starts.set(cell, start)
        rows[row] = before.padEnd(start) + cell.text
      }
      const reach = (offset: number) => () => (reached = Math.max(reached, (starts.get(cell) ?? 0) + offset))
      const edges = (cells.length > 1 ? cell.words : []).flatMap(({ left, right, start, end }) => [
        { x: left, take: reach(start) },
        {
          x: Math.max(left, right - size / 20),
          take: reach(end + (end === cell.text.length ? CELL_GAP : 1)),
        },
      ])
      return [{ x: cell.left, take: place }, ...edges]
    }),
  )
  for (const { take } of steps.toSorted((a, b) => a.x - b.x)) take()
  return rows
    .map((row, at) => {
      const [above, line] = [lines[at - 1], lines[at]]
      const isApart = above && line && line.y - above.y > MIN_PARAGRAPH_GAP * Math.max(line.size, above.size)
      return isApart ? `\n${row}` : row
    })
    .join('\n')
}
