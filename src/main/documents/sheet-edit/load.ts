// Reads into the model all that a formula could refer to.
import { type CellRange, parseRange } from '../../../shared/text/cells.ts'
import type { Archive } from '../archive.ts'
import type { Cell, Row } from '../workbook/rows.ts'
import { unescaped } from '../workbook/strings.ts'
import type { Workbook } from '../workbook/workbook.ts'
import { childOf, elementsOf, type XmlElement, isOn } from '../xml.ts'
import {
  type Book,
  CellError,
  Computed,
  placesIn,
  refuse,
  Sheet,
  sizeOf,
  type Table,
  type Value,
} from './model.ts'

const MAX_ARRAY_CELLS = 2_000_000

export async function loadBook(archive: Archive, workbook: Workbook): Promise<Book> {
  const [settings] = elementsOf(await archive.read(workbook.part), 'calcPr')
  const { calcMode, fullCalcOnLoad, fullPrecision = '1' } = settings?.attributes ?? {}
  const book: Book = {
    sheets: [],
    tables: [],
    names: new Map(),
    countsFrom1904: workbook.countsFrom1904,
    roundsToShown: !isOn(fullPrecision),
    // Programs that cannot calculate write 0 for every formula, and ask Excel to do it on opening.
    distrusts: calcMode === 'manual' ? 'all' : isOn(fullCalcOnLoad) ? 'zeros' : 'none',
  }
  for (const listed of workbook.sheets) {
    const sheet = new Sheet(listed.name, listed.part ?? '')
    book.sheets.push(sheet)
    if (listed.type !== 'worksheet') continue
    fill(sheet, await workbook.rowsOf(listed))
    for (const { type, part } of await archive.linksOf(sheet.part)) {
      if (type !== 'table' || !archive.has(part)) continue
      for (const table of elementsOf(await archive.read(part), 'table'))
        book.tables.push(tableOf(table, part, sheet))
    }
  }
  for (const { name, formula, sheet } of workbook.names)
    (sheet === undefined ? book : book.sheets[sheet])?.names.set(name.toLowerCase(), formula)
  return book
}

function valueOf({ value: held }: Cell): Value | undefined {
  if (held.type === 'not calculated') return undefined
  if (held.type === 'empty') return null
  return held.type === 'error' ? new CellError(held.value) : held.value
}

function fill(sheet: Sheet, rows: Iterable<Row>): void {
  const arrays: Computed[] = []
  for (const row of rows) {
    if (row.isHidden) sheet.hiddenRows.add(row.number)
    if (!row.isFilled) continue
    for (const cell of row.cells()) {
      const { formula } = cell
      const value = valueOf(cell)
      if (!formula && value === null) continue
      if (!formula && value !== undefined) sheet.put(cell, value)
      else {
        const computed = new Computed(
          { sheet, row: cell.row, column: cell.column },
          formula?.text ?? '',
          value,
        )
        sheet.put(cell, computed)
        if (!formula?.array) continue
        const kind = formula.text.startsWith('TABLE(') ? 'what-if' : formula.spills ? 'spill' : 'fixed'
        computed.array = { area: rangeIn(formula.array), kind }
        arrays.push(computed)
      }
    }
  }
  arrays.forEach(fillArray)
}

/** The file gives an array's other cells only their values. */
function fillArray({ sheet, formula, array }: Computed): void {
  if (!array) return
  if (sizeOf(array.area) > MAX_ARRAY_CELLS) refuse(`an array formula on ${sheet.name} is too large`)
  for (const place of placesIn(array.area)) {
    const entry = sheet.at(place.row, place.column)
    if (entry instanceof Computed && entry.formula !== '') continue
    const member = new Computed(
      { sheet, ...place },
      formula,
      entry instanceof Computed ? undefined : (entry ?? undefined),
    )
    member.array = array
    sheet.put(place, member)
  }
}

export function rangeIn(text = ''): CellRange {
  const range = parseRange(text)
  if (!range) throw new Error(`"${text}" is not a range`)
  return range
}

function tableOf(table: XmlElement, part: string, sheet: Sheet): Table {
  const {
    name = '',
    displayName = name,
    ref,
    headerRowCount = 1,
    totalsRowCount = 0,
    tableType = 'worksheet',
  } = table.attributes
  return {
    name: displayName,
    part,
    area: { sheet, ...rangeIn(ref) },
    headerRows: Number(headerRowCount),
    totalsRows: Number(totalsRowCount),
    isLinked: tableType !== 'worksheet',
    columns: (childOf(table, 'tableColumns')?.children ?? []).map((column) => {
      const filling = childOf(column, 'calculatedColumnFormula')
      return {
        name: unescaped(column.attributes.name ?? ''),
        formula: filling?.text,
        isArray: isOn(filling?.attributes.array),
      }
    }),
  }
}
