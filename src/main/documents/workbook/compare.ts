// Finds the cells in which two versions of a workbook differ. Formats, charts and the like are not compared.
import { clip } from '../../../shared/text/format.ts'
import type { CellChange, Grid, SheetChange } from '../../../shared/text/grid.ts'
import { openArchive } from '../archive.ts'
import type { CompareRequest } from '../messages.ts'
import { unmistakable } from './row-line.ts'
import type { Cell, Row } from './rows.ts'
import { type Workbook, openWorkbook } from './workbook.ts'

const MAX_RECALCULATED = 200
const MAX_LABEL_LENGTH = 40
/** A title and a blank line may stand above the headings. */
const HEADING_ROWS = 10

interface Version {
  workbook: Workbook
  strings: Uint8Array
}

async function open(bytes: Uint8Array | null): Promise<Version | undefined> {
  if (!bytes) return undefined
  const archive = await openArchive(bytes)
  const workbook = await openWorkbook(archive)
  const link = (await archive.linksOf(workbook.part)).find(({ type }) => type === 'sharedStrings')
  return { workbook, strings: link ? await archive.read(link.part) : new Uint8Array() }
}

async function rowsIn(version: Version | undefined, name: string): Promise<Map<number, Row> | undefined> {
  const sheet = version?.workbook.sheets.find((each) => each.name === name)
  if (!version || !sheet) return undefined
  const rows = new Map<number, Row>()
  for (const row of await version.workbook.rowsOf(sheet)) if (row.isFilled) rows.set(row.number, row)
  return rows
}

export async function compareWorkbooks({ before, after, most }: CompareRequest): Promise<Grid> {
  const [old, now] = [await open(before), await open(after)]
  // Rows that are the same XML need no parsing, if the numbers in them stand for the same strings.
  const hasSameStrings = old && now && Buffer.compare(old.strings, now.strings) === 0
  const left = { entered: most, recalculated: MAX_RECALCULATED }
  const fits = ({ isRecalculated }: CellChange): boolean =>
    left[isRecalculated ? 'recalculated' : 'entered']-- > 0
  const sheets: SheetChange[] = []

  for (const name of new Set(
    [now, old].flatMap((side) => side?.workbook.sheets.map((each) => each.name) ?? []),
  )) {
    const [oldRows, newRows] = [await rowsIn(old, name), await rowsIn(now, name)]
    const rows: SheetChange['rows'] = []
    for (const row of inOrder(oldRows?.keys(), newRows?.keys())) {
      const [oldRow, newRow] = [oldRows?.get(row), newRows?.get(row)]
      if (hasSameStrings && oldRow?.xml === newRow?.xml) continue
      const [oldCells, newCells] = [cellsOf(oldRow), cellsOf(newRow)]
      const cells = inOrder(oldCells.keys(), newCells.keys())
        .flatMap((column) => changeOf(column, oldCells.get(column), newCells.get(column)) ?? [])
        .filter(fits)
      if (cells.length === 0) continue
      const isKept = (cell: Cell): boolean => !cells.some(({ column }) => column === cell.column)
      rows.push({ row, label: [...newCells.values()].filter(isKept).map(wordsIn).find(Boolean), cells })
    }
    const what = oldRows ? (newRows ? 'changed' : 'removed') : 'added'
    if (rows.length > 0 || what !== 'changed')
      sheets.push({ name, what, columns: columnsOf(rows, oldRows), rows })
  }
  const more = { entered: Math.max(0, -left.entered), recalculated: Math.max(0, -left.recalculated) }
  return { sheets, more }
}

const inOrder = (a: Iterable<number> = [], b: Iterable<number> = []): number[] =>
  [...new Set([...a, ...b])].toSorted((first, second) => first - second)

const cellsOf = (row?: Row): Map<number, Cell> => new Map(row?.cells().map((cell) => [cell.column, cell]))

const wordsIn = (cell?: Cell): string | undefined =>
  (cell?.value.type === 'text' && clip(cell.value.value, MAX_LABEL_LENGTH)) || undefined

const valueOf = (cell?: Cell): string => (cell ? unmistakable(cell) : '')

const wholeOf = (cell?: Cell): string =>
  cell?.formula ? `=${cell.formula.text} [${valueOf(cell).replace(/^\[(.*)\]$/, '$1')}]` : valueOf(cell)

function changeOf(column: number, old?: Cell, now?: Cell): CellChange | undefined {
  const isRecalculated = old?.formula !== undefined && old.formula.text === now?.formula?.text
  const [before = '', after = ''] = [old, now].map((cell) => (isRecalculated ? valueOf(cell) : wholeOf(cell)))
  return before === after ? undefined : { column, before, after, ...(isRecalculated && { isRecalculated }) }
}

/** The headings are in the fullest row of words near the top. */
function columnsOf(changed: SheetChange['rows'], rows = new Map<number, Row>()): SheetChange['columns'] {
  const countWords = (cells: Map<number, Cell>): number => [...cells.values()].filter(wordsIn).length
  const above = [...rows.values()]
    .slice(0, HEADING_ROWS)
    .filter(({ number }) => number < (changed[0]?.row ?? 0))
  const [headings] = above.map(cellsOf).toSorted((a, b) => countWords(b) - countWords(a))
  return inOrder(changed.flatMap(({ cells }) => cells.map(({ column }) => column))).map((column) => ({
    column,
    heading: wordsIn(headings?.get(column)),
  }))
}
