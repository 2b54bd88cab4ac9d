// Prose set in columns is read one column after another. A table is not, so the signs of prose must all be there.
import { isRightToLeft, median, type Cell, type Line } from './lines.ts'

const MIN_LINES = 4
const MIN_LINE_LENGTH = 16
/** A page with more edges than this is a table or a map. */
const MAX_GUTTERS = 12

/** The parts of a page in the order of reading. */
export function blocksOf(lines: Line[]): Line[][] {
  for (const gutter of guttersOf(lines)) {
    const isLeft = ({ left }: Cell) => left < gutter
    const beside = (line: Line) => [line.cells.findLast(isLeft), line.cells.find((cell) => !isLeft(cell))]
    let start = 0
    for (let end = 0; end <= lines.length; end++) {
      if (end < lines.length && !crosses(lines[end]?.cells ?? [], gutter)) continue
      const [from, to] = proseIn(lines, start, end, beside)
      const band = lines.slice(from, to)
      const [left = [], right = []] = [0, 1].map((side) => band.flatMap((line) => beside(line)[side] ?? []))
      const rows = band.filter(({ cells }) => cells.length > 2 && !cells.every(isWordy))
      if (rows.length < band.length / 3 && areColumns(left, right)) {
        const sides = [only(band, isLeft), only(band, (cell) => !isLeft(cell))]
        if (isRightToLeft(left.map(({ text }) => text).join(''))) sides.reverse()
        return [lines.slice(0, from), ...sides, lines.slice(to)].flatMap(blocksOf)
      }
      start = end + 1
    }
  }
  return lines.length > 0 ? [lines] : []
}

/** A cell may lie across the gutter, and so may the row of a table. */
function crosses(cells: Cell[], gutter: number): boolean {
  const sides = new Set(cells.filter((cell) => !isWordy(cell)).map(({ left }) => left < gutter))
  return (
    (cells.length > 2 && sides.size > 1) || cells.some(({ left, right }) => left < gutter && right > gutter)
  )
}

const only = (lines: Line[], isWanted: (cell: Cell) => boolean): Line[] =>
  lines
    .map((line) => ({ ...line, cells: line.cells.filter(isWanted) }))
    .filter(({ cells }) => cells.length > 0)

const isWordy = (cell: Cell | undefined): boolean =>
  cell !== undefined && (cell.text.match(/\p{L}/gu)?.length ?? 0) >= MIN_LINE_LENGTH

/** Places just left of where several long cells begin, other than the margin. */
function guttersOf(lines: Line[]): number[] {
  const edges = lines.flatMap(({ cells }) => cells.filter(isWordy).map(({ left }) => Math.floor(left) - 2))
  const margin = edges.reduce((least, edge) => Math.min(least, edge), Infinity)
  return [...Map.groupBy(edges, (edge) => Math.round(edge / 12)).values()]
    .filter((near) => near.length >= MIN_LINES - 1)
    .map((near) => near.reduce((least, edge) => Math.min(least, edge)))
    .filter((edge) => edge > margin + 50)
    .toSorted((a, b) => a - b)
    .slice(0, MAX_GUTTERS)
}

/** Leaves out a heading, a footer or a table that stands above or below the columns. */
function proseIn(
  lines: Line[],
  start: number,
  end: number,
  beside: (line: Line) => (Cell | undefined)[],
): [number, number] {
  const band = lines.slice(start, end)
  const isProse = (line: Line) =>
    beside(line).some(isWordy) && line.cells.filter((cell) => !isWordy(cell)).length < 2
  let [from, to] = [band.findIndex(isProse), band.findLastIndex(isProse) + 1]
  if (from < 0) return [start, start]
  const belongs = (line: Line | undefined, next: Line | undefined) =>
    line && next && line.cells.length <= 3 && Math.abs(line.y - next.y) < 2.2 * line.size
  while (belongs(band[from - 1], band[from])) from--
  while (belongs(band[to], band[to - 1])) to++
  return [start + from, start + to]
}

function areColumns(left: Cell[], right: Cell[]): boolean {
  const [a = 0, b = 0] = [left, right].map(proseWidth)
  return Math.min(a, b) > 0.6 * Math.max(a, b)
}

/** Zero unless most lines are long, fill the column, and go on with a sentence from the line before. */
function proseWidth(cells: Cell[]): number {
  const wordy = cells.filter(isWordy)
  const width = median(wordy.map(({ left, right }) => right - left))
  const full = wordy.filter(({ left, right }) => Math.abs(right - left - width) < 0.2 * width)
  const carried = full.filter(({ text }) => /^[^\p{L}\d]*[\p{Ll}\p{Lo}]/u.test(text))
  const isProse =
    full.length >= Math.max(MIN_LINES - 1, cells.length / 2) && carried.length >= full.length / 3
  return isProse ? width : 0
}
