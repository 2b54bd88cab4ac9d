// One row as one line. Whatever is not a cell's own text stands in [ ].
import { columnLetters, isInRange, type CellRange } from '../../../shared/text/cells.ts'
import type { Grid, Mark, ShownRow } from './book.ts'
import type { Cell } from './rows.ts'
import { cellText } from './values.ts'

const SAMPLE_ROWS = 30
/** Cells past a wider gap, or past the last of so many columns, each carry their letter and have no tabs before them. */
const MAX_GAP = 26
const MAX_WIDTH = 104
/** In a row no wider than this, the column of a cell is plain at a glance. */
const GLANCE = 5
/** Text that would pass for a value of another kind, or for one of our marks, or that has an edge unseen. */
const MISLEADING =
  /[\t\r\n[]|^[\s"=#]|\s$|^(true|false)$|^[\s+(\p{Sc}-]*\d[\d\s.,:%/)\p{Sc}-]*(e[+-]?\d+)?$/iu

export interface Layout {
  range: CellRange
  /** The last column that has a place of its own in each line. */
  right: number
  hiddenColumns: CellRange[]
  /** The row that seems to name the columns. */
  headings: ShownRow | undefined
}

const isFilled = (cell: Cell) => cell.value.type !== 'empty'

export function layoutOf({ rows, hiddenColumns }: Grid, wanted: ShownRow[], range: CellRange): Layout {
  const sample = (some: ShownRow[]) =>
    some.slice(0, SAMPLE_ROWS).map((row) => ({ row, cells: row.cells().filter(isFilled) }))
  const first = sample(rows)
  const columns = [...first, ...sample(wanted)].flatMap(({ cells }) => cells.map(({ column }) => column))
  const last = Math.min(range.right, range.left + MAX_WIDTH - 1)
  let right = range.left
  for (const column of columns.toSorted((a, b) => a - b))
    if (column > right && column <= Math.min(last, right + MAX_GAP)) right = column

  const most = Math.max(...first.map(({ cells }) => cells.length))
  const at = first.findIndex(({ cells }) => cells.length > 1 && cells.length >= most - 1)
  const isWords = (index: number) => first[index]?.cells.every(({ value }) => value.type === 'text')
  const headings = isWords(at) && isWords(at + 1) === false ? first[at]?.row : undefined
  return { range, right, hiddenColumns, headings }
}

const isHiddenColumn = (column: number, { hiddenColumns }: Layout) =>
  hiddenColumns.some(({ left, right }) => column >= left && column <= right)

const letterOf = (column: number, layout: Layout) =>
  columnLetters(column) + (isHiddenColumn(column, layout) ? ' hidden' : '')

export function lettersLine(layout: Layout): string {
  const { range, right } = layout
  const letters = Array.from({ length: right - range.left + 1 }, (_, at) => letterOf(range.left + at, layout))
  return ['[Row]', ...letters].join('\t')
}

export function rowLine(row: ShownRow, marks: Mark[], layout: Layout): string {
  const label = `[${row.number}${row.isHidden ? ' hidden' : ''}]`
  return label + cellsText(row, marks, layout)
}

export function headingsLine(row: ShownRow, layout: Layout): string {
  return `[Headings in row ${row.number}]${cellsText(row, [], layout)}`
}

function cellsText(row: ShownRow, marks: Mark[], layout: Layout): string {
  const { range, right, headings } = layout
  const texts = new Map<number, string>()
  const add = (column: number, text: string) => {
    if (text === '' || !isInRange({ row: range.top, column }, range)) return
    texts.set(column, texts.has(column) ? `${texts.get(column)} ${text}` : text)
  }
  for (const cell of row.cells()) add(cell.column, markedText(cell))
  for (const { column, text } of marks) add(column, `[${oneLine(text)}]`)

  const isLettered = row.number === headings?.number && right - range.left >= GLANCE
  let line = ''
  let last = range.left - 1
  for (const [column, text] of [...texts].toSorted(([a], [b]) => a - b)) {
    const hasLetter = isLettered || column > last + 1 || column > right
    line += '\t'.repeat(Math.max(1, Math.min(column, right + 1) - last))
    line += hasLetter ? `[${letterOf(column, layout)}] ${text}` : text
    last = column
  }
  return line
}

export const oneLine = (text: string): string => text.replace(/\r\n?|\n/g, '\\n').replaceAll('\t', ' ')

export function unmistakable(cell: Pick<Cell, 'value' | 'format'>): string {
  const text = cellText(cell)
  return cell.value.type === 'text' && MISLEADING.test(text) ? JSON.stringify(text) : text
}

function markedText(cell: Cell): string {
  const { value, formula, marked } = cell
  const array = formula?.array ? `array ${formula.array} ` : ''
  const written = formula && `${array}=${oneLine(formula.text)}`
  if (value.type === 'not calculated') return written ? `[not calculated: ${written}]` : cellText(cell)
  return [marked ? oneLine(marked) : unmistakable(cell), written && `[${written}]`].filter(Boolean).join(' ')
}
