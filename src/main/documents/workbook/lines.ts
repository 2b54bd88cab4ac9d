// A workbook as lines. Each row is one line, so a page is found by counting, and only its own rows are parsed.
import {
  parseRange,
  rangesOverlap,
  splitReference,
  WHOLE_SHEET,
  type CellRange,
} from '../../../shared/text/cells.ts'
import { clip, plural } from '../../../shared/text/format.ts'
import { ToolFailure } from '../../engine/tool.ts'
import { MAX_COUNTED_WORKBOOK_BYTES } from '../limits.ts'
import type { Decoded, DecodeRequest } from '../messages.ts'
import { partOfText } from '../text-part.ts'
import type { Book, BookSheet, Mark, Note, ShownRow } from './book.ts'
import { headingsLine, layoutOf, lettersLine, oneLine, rowLine } from './row-line.ts'

interface Choice {
  sheet?: string | undefined
  cells?: string | undefined
}

/** Lines that can be counted without being made. */
interface Block {
  count: number
  line(index: number): string | Promise<string>
  /** What a page that starts at this line needs above it. */
  heading?(index: number): string[]
}

export async function readBook(book: Book, request: DecodeRequest): Promise<Decoded> {
  const { range, name, bytes } = request
  const blocks = blocksOf(book, request, bytes.length <= MAX_COUNTED_WORKBOOK_BYTES)
  let passed = 0
  let next = await blocks.next()
  for (; !next.done && passed + next.value.count < range.offset; next = await blocks.next())
    passed += next.value.count
  const first = next.done ? undefined : next.value
  const start = first ? range.offset - 1 - passed : 0
  async function* pieces() {
    yield '\n'.repeat(passed + start)
    if (first) yield* linesOf(first, start)
    for await (const block of blocks) yield* linesOf(block, 0)
  }
  const heading = (first?.heading?.(start) ?? []).map((line) => `${line}\n`).join('')
  const room = range.resultBytes - Buffer.byteLength(heading)
  const fits = room > range.resultBytes / 2
  const text = await partOfText(pieces(), fits ? { ...range, resultBytes: room } : range, name)
  const isChosen = request.sheet !== undefined || request.cells !== undefined
  const told = isChosen ? text.replace(/Continue(?= with offset=[^\n]*\]$)/, 'Repeat this call') : text
  return { text: fits ? heading + told : told }
}

async function* linesOf(block: Block, from: number): AsyncGenerator<string> {
  for (let index = from; index < block.count; index++) yield `${await block.line(index)}\n`
}

const fixed = (lines: string[]): Block => ({ count: lines.length, line: (index) => lines[index] ?? '' })

const noteLine = ({ label, text }: Note) => `[${oneLine(label)}] ${oneLine(text)}`.trimEnd()

async function* blocksOf(book: Book, choice: Choice, isCounted: boolean): AsyncGenerator<Block> {
  const { sheets, range } = chosen(book, choice)
  const isWhole = sheets === book.sheets
  if (book.sheets.length > 1 && !range) yield { count: 1, line: () => listLine(book, isWhole && isCounted) }
  if (!range) yield fixed(book.notes.map(noteLine))
  for (const sheet of sheets) yield* sheetBlocks(book, sheet, range ?? WHOLE_SHEET)
}

function chosen(book: Book, choice: Choice): { sheets: BookSheet[]; range?: CellRange } {
  // A model may write the range as a formula would: 'Price list'!A1:D20.
  const { sheet: name = choice.sheet, cells } = splitReference(choice.cells ?? '')
  const sheet = name === undefined ? undefined : sheetNamed(book, name)
  if (!cells) return { sheets: sheet ? [sheet] : book.sheets }
  const range = parseRange(cells)
  if (!range) throw new ToolFailure(`${clip(cells, 60)} is not a range. Write it like A1:D20, B:D or 5:9.`)
  return { sheets: sheet ? [sheet] : book.sheets.slice(0, 1), range }
}

function sheetNamed({ sheets }: Book, name: string): BookSheet {
  const loosely = (text: string) => text.trim().normalize().toLowerCase()
  const sheet =
    sheets.find((each) => each.name === name) ??
    sheets.find((each) => loosely(each.name) === loosely(name)) ??
    sheets[Number(name) - 1]
  if (sheet) return sheet
  const names = clip(sheets.map((each) => JSON.stringify(each.name)).join(', '), 2000)
  throw new ToolFailure(`There is no sheet ${JSON.stringify(clip(name, 60))}. The sheets are ${names}.`)
}

async function listLine({ sheets }: Book, isCounted: boolean): Promise<string> {
  const entries: string[] = []
  for (const sheet of sheets) {
    const facts = sheet.isHidden ? ['hidden'] : []
    if (isCounted) facts.push(plural((await sheet.grid()).rows.length, 'row'))
    entries.push(JSON.stringify(sheet.name) + (facts.length > 0 ? ` [${facts.join(', ')}]` : ''))
  }
  return `[Sheets] ${entries.join(', ')}`
}

async function* sheetBlocks(book: Book, sheet: BookSheet, range: CellRange): AsyncGenerator<Block> {
  const grid = await sheet.grid()
  const { marks, notes } = await grid.extras()
  const place = `${book.sheets.indexOf(sheet) + 1} of ${book.sheets.length}${sheet.isHidden ? ', hidden' : ''}`
  const title = `[Sheet ${place}: ${oneLine(sheet.name)}] [${sizeOf(grid.rows)}]`
  const isWanted = ({ ranges }: Note) => ranges?.some((each) => rangesOverlap(each, range)) ?? true
  yield fixed([title])
  yield { ...fixed(notes.filter(isWanted).map(noteLine)), heading: () => [title] }

  const marksByRow = Map.groupBy(marks, ({ row }) => row)
  const rows = withMarkedRows(grid.rows, marksByRow).filter(
    ({ number }) => number >= range.top && number <= range.bottom,
  )
  if (rows.length === 0) {
    if (range !== WHOLE_SHEET) yield fixed(['[Those cells are empty.]'])
    return
  }
  const layout = layoutOf(grid, rows, range)
  const { headings } = layout
  const above = (index: number) => [
    lettersLine(layout),
    ...(headings && headings.number < (rows[index]?.number ?? 0) ? [headingsLine(headings, layout)] : []),
  ]
  yield { ...fixed(above(0)), heading: () => [title] }
  yield {
    count: rows.length,
    line(index) {
      const row = rows[index]
      return row ? rowLine(row, marksByRow.get(row.number) ?? [], layout) : ''
    },
    heading: (index) => [title, ...above(index)],
  }
}

function sizeOf(rows: ShownRow[]): string {
  const last = rows.at(-1)?.number
  if (last === undefined) return 'no rows'
  const hidden = rows.filter(({ isHidden }) => isHidden).length
  const facts = [plural(rows.length, 'row')]
  if (hidden > 0) facts.push(`${hidden} hidden`)
  if (last !== rows.length) facts.push(`the last is row ${last}`)
  return facts.join(', ')
}

/** An empty cell can have a comment. */
function withMarkedRows(rows: ShownRow[], marks: Map<number, Mark[]>): ShownRow[] {
  const unlisted = new Set(marks.keys())
  for (const { number } of rows) unlisted.delete(number)
  const empty = Array.from(unlisted, (number) => ({
    number,
    isHidden: false,
    cells: () => [],
  }))
  return [...rows, ...empty].toSorted((a, b) => a.number - b.number)
}
