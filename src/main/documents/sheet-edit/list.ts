// A workbook as lists of records: reading their rows, and making a new row like the one above it.
import { openArchive } from '../archive.ts'
import { shiftFormula } from '../workbook/formula.ts'
import type { CellValue } from '../workbook/values.ts'
import { openWorkbook } from '../workbook/workbook.ts'
import { precedentsOf } from './formulas/precedents.ts'
import { tableAt } from './formulas/references.ts'
import { loadBook } from './load.ts'
import type { Lists, ListsRequest, NewRow } from './messages.ts'
import { type Book, Computed, keyOf, type Sheet, type Site, type Write } from './model.ts'

const SUMS = /\b(SUM|SUBTOTAL|AGGREGATE)\w*\(/i

function textOf(held: CellValue): string {
  if (held.type === 'date') return held.iso
  if (held.type === 'number') return String(Number(held.value.toPrecision(15)))
  return 'value' in held ? String(held.value) : ''
}

/** The last row that a formula adds up, of those above it in its own column. */
function sumsDownTo(cell: Computed, book: Book): number {
  const areas = SUMS.test(cell.formula) ? precedentsOf(cell, book).areas : []
  const above = areas.filter(
    ({ sheet, left, right, bottom }) =>
      sheet === cell.sheet && left <= cell.column && cell.column <= right && bottom < cell.row,
  )
  return Math.max(0, ...above.map(({ bottom }) => bottom))
}

export async function listsIn({ bytes }: ListsRequest): Promise<Lists> {
  const archive = await openArchive(bytes)
  const workbook = await openWorkbook(archive)
  const book = await loadBook(archive, workbook)
  const lists: Lists = []
  for (const [index, listed] of workbook.sheets.entries()) {
    const sheet = book.sheets[index]
    if (!sheet || listed.type !== 'worksheet' || listed.state !== 'visible') continue
    const lines: Lists[number]['lines'] = []
    for (const row of await workbook.rowsOf(listed)) {
      if (!row.isFilled) continue
      const cells: (string | undefined)[] = []
      let sumsTo = 0
      for (const { column, value } of row.cells()) {
        const entry = sheet.at(row.number, column)
        if (entry instanceof Computed) sumsTo = Math.max(sumsTo, sumsDownTo(entry, book))
        if (entry !== null) cells[column - 1] = entry instanceof Computed ? ' ' : textOf(value)
      }
      lines.push({ row: row.number, cells: Array.from(cells, (text = '') => text), sumsTo })
    }
    const tables = book.tables
      .filter(({ area }) => area.sheet === sheet)
      .map(({ area, totalsRows }) => ({ top: area.top, last: area.bottom - totalsRows }))
    lists.push({ sheet: sheet.name, lines, tables })
  }
  return lists
}

/** What an Excel table fills the column with; or else the formula above, if that works on its own row. */
function formulaFor(site: Site, first: number, book: Book): string | undefined {
  const { sheet, row, column } = site
  const table = tableAt(book, site)
  const filling = table?.columns[column - table.area.left]?.formula
  if (filling) return shiftFormula(filling, row - first, 0)
  const above = sheet.at(row - 1, column)
  if (row === first || !(above instanceof Computed) || above.array) return undefined
  const isOfItsRow = precedentsOf(above, book).areas.some(
    (area) => area.sheet === sheet && area.bottom === row - 1,
  )
  return isOfItsRow ? shiftFormula(above.formula, 1, 0) : undefined
}

/** The new row's empty cells get the look and the formulas of the row above. */
export function likeRowAbove(
  writes: Map<number, Write>,
  { row, first, width }: NewRow,
  sheet: Sheet,
  book: Book,
): void {
  for (let column = 1; column <= width; column++) {
    const site = { sheet, row, column }
    if (sheet.at(row, column) !== null) continue
    const formula = formulaFor(site, first, book)
    const entry = formula ? new Computed(site, formula) : null
    const styledAs = row > first ? row - 1 : undefined
    writes.set(keyOf(site), { row, column, entry, styledAs, ...writes.get(keyOf(site)) })
  }
}
