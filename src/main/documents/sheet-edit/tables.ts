// Keeps a table true to its cells: it grows to take in new rows and columns, and its headings name its columns.
import { parseStructRef, tokenize } from '@borgar/fx/xlsx'
import {
  addressOf,
  type CellRange,
  isInRange,
  MAX_ROWS,
  rangesOverlap,
  rangeText,
  areaAt,
} from '../../../shared/text/cells.ts'
import { shiftFormula } from '../workbook/formula.ts'
import { precedentsOf } from './formulas/precedents.ts'
import { typedFormula } from './formulas/typed.ts'
import { coded, type Element, escaped } from './markup.ts'
import {
  type Book,
  Computed,
  keyOf,
  placesIn,
  refuse,
  sameName,
  type SheetArea,
  type Table,
  type Write,
} from './model.ts'

const MAX_HEADING = 255
const MAX_TOLD = 10

/** The edit of one table. It changes `table`, and adds to `writes` the cells that the table fills by itself. */
export class TableEdit {
  readonly table: Table
  readonly notes: string[] = []
  readonly #book: Book
  readonly #writes: Map<number, Write>
  readonly #before: CellRange
  readonly #renamed = new Set<number>()
  readonly #retotalled = new Map<number, Write>()

  constructor(table: Table, book: Book, writes: Map<number, Write>) {
    this.table = table
    this.#book = book
    this.#writes = writes
    this.#before = { ...table.area }
  }

  get hasGrown(): boolean {
    return rangeText(this.table.area) !== rangeText(this.#before)
  }

  /** `taken` are the ranges that it may not grow into. */
  plan(taken: CellRange[]): void {
    const { table } = this
    const others = this.#book.tables.filter(
      (other) => other !== table && other.area.sheet === table.area.sheet,
    )
    const isFree = (range: CellRange) =>
      !table.isLinked &&
      ![...taken, ...others.map(({ area }) => area)].some((other) => rangesOverlap(other, range)) &&
      [...placesIn(range)].every(({ row, column }) => table.area.sheet.at(row, column) === null)
    this.#addColumns(isFree)
    this.#nameColumns()
    if (table.totalsRows > 0) this.#editTotals(isFree)
    else this.#addRows(table.area.bottom + 1, isFree)
    if (this.hasGrown) this.notes.push(`Table ${table.name} is now ${rangeText(table.area)}.`)
    if (table.area.bottom > this.#before.bottom) this.#noteShortRanges()
  }

  /** Excel would stretch a range that covers all of the table's rows. Here it stays, and a total would miss some. */
  #noteShortRanges(): void {
    const { area, headerRows, totalsRows } = this.table
    const isShort = (read: SheetArea) =>
      read.sheet === area.sheet &&
      rangesOverlap(read, area) &&
      read.top <= area.top + headerRows &&
      read.top < read.bottom &&
      read.bottom === this.#before.bottom - totalsRows
    const short = this.#book.sheets
      .flatMap((sheet) => sheet.computed())
      .filter(
        (cell) => cell.sheet !== area.sheet || !(isInRange(cell, area) || this.#writes.has(keyOf(cell))),
      )
      .filter((cell) => precedentsOf(cell, this.#book, true).addressed?.some(isShort))
      .map((cell) => `${cell.sheet.name}!${addressOf(cell)}`)
    const more = short.length > MAX_TOLD ? ` and ${short.length - MAX_TOLD} more` : ''
    if (short.length > 0)
      this.notes.push(
        `Warning, ranges that stop above the new rows: ${short.slice(0, MAX_TOLD).join(', ')}${more}`,
      )
  }

  #rowRange = (row: number): CellRange => ({ ...this.table.area, top: row, bottom: row })

  #writesIn(row: number): Write[] {
    return [...placesIn(this.#rowRange(row))].flatMap((place) => this.#writes.get(keyOf(place)) ?? [])
  }

  #addColumns(isFree: (range: CellRange) => boolean): void {
    const { area, columns, headerRows } = this.table
    if (headerRows === 0) return
    for (let column = area.right + 1; ; column++) {
      const { entry } = this.#writes.get(keyOf({ row: area.top, column })) ?? {}
      if (typeof entry !== 'string' || entry === '' || !isFree({ ...area, left: column, right: column }))
        return
      columns.push({ name: '' })
      area.right = column
    }
  }

  #nameColumns(): void {
    const { area, columns, headerRows, name: table } = this.table
    for (const write of headerRows > 0 ? this.#writesIn(area.top) : []) {
      const { entry: name } = write
      const index = write.column - area.left
      const column = columns[index]
      const heading = `${addressOf(write)} names a column of table ${table}`
      if (!column || name === column.name) continue
      if (typeof name !== 'string' || name.trim() === '' || name.length > MAX_HEADING)
        refuse(`${heading}, so it must be text of 1 to ${MAX_HEADING} characters`)
      if (
        column.name !== '' &&
        !sameName(name, column.name) &&
        (this.table.isLinked || this.#isUsed(column.name))
      )
        refuse(
          `${heading}, which formulas or a query use by that name. Leave it, or have a person rename it in Excel`,
        )
      column.name = name
      this.#renamed.add(index)
    }
    if (
      this.#renamed.size > 0 &&
      new Set(columns.map(({ name }) => name.toLowerCase())).size < columns.length
    )
      refuse(`two columns of table ${table} would have the same heading`)
  }

  #isUsed(column: string): boolean {
    const { sheets, tables, names } = this.#book
    const formulas = new Set([
      ...sheets.flatMap((sheet) => [
        ...sheet.computed().map(({ formula }) => formula),
        ...sheet.names.values(),
      ]),
      ...tables.flatMap(({ columns }) => columns.flatMap(({ formula }) => formula ?? [])),
      ...names.values(),
    ])
    const isUse = (text: string) => {
      const { table, columns = [] } = parseStructRef(text) ?? {}
      return (!table || sameName(table, this.table.name)) && columns.some((name) => sameName(name, column))
    }
    return [...formulas].some(
      (formula) => formula.includes('[') && tokenize(formula).some(({ value }) => isUse(value)),
    )
  }

  /** A formula that totals its own column is under the table, not in it. */
  #isRecord(row: number): boolean {
    const { area, headerRows, totalsRows } = this.table
    const writes = this.#writesIn(row).filter(({ entry }) => entry !== null)
    const totalsColumn = ({ entry, column }: Write) =>
      entry instanceof Computed &&
      precedentsOf(entry, this.#book).areas.some(
        (read) =>
          read.sheet === area.sheet &&
          [area.top + headerRows, area.bottom - totalsRows].every((end) =>
            isInRange({ row: end, column }, read),
          ) &&
          (read.bottom > read.top || /\[/.test(entry.formula)),
      )
    return writes.length > 0 && !writes.some(totalsColumn)
  }

  /** Takes in each row that is written, from `first` down to the first that is not. */
  #addRows(first: number, isFree: (range: CellRange) => boolean): void {
    const { area, columns, headerRows, totalsRows } = this.table
    const { sheet } = area
    for (
      let row = first;
      this.#isRecord(row) && (row <= this.#before.bottom || isFree(this.#rowRange(row)));
      row++
    ) {
      area.bottom = row + totalsRows
      for (const place of placesIn(this.#rowRange(row))) {
        const { formula, isArray } = columns[place.column - area.left] ?? {}
        const entry = formula
          ? new Computed({ sheet, ...place }, shiftFormula(formula, row - area.top - headerRows, 0))
          : null
        if (entry && isArray) entry.array = { area: areaAt(place), kind: 'fixed' }
        const styledAs = first - 1 >= area.top + headerRows ? first - 1 : undefined
        this.#writes.set(keyOf(place), { ...place, entry, styledAs, ...this.#writes.get(keyOf(place)) })
      }
    }
  }

  /** Several values written over the totals are a new row, and push the totals down. */
  #editTotals(isFree: (range: CellRange) => boolean): void {
    const { area, name } = this.table
    const row = area.bottom
    const writes = this.#writesIn(row)
    const values = writes.filter(({ entry }) => entry !== null && !(entry instanceof Computed))
    const howToAdd = `To add rows to table ${name}, write them from row ${row} down, and its totals will move.`
    if (values.length > 1 && this.#isRecord(row)) return this.#moveTotals(isFree)
    if (this.#isRecord(row + 1)) this.notes.push(`Row ${row + 1} is below the totals. ${howToAdd}`)
    for (const write of writes) {
      if (typeof write.entry === 'number' || typeof write.entry === 'boolean')
        refuse(`${addressOf(write)} is a table's total, which is text or a formula. ${howToAdd.slice(0, -1)}`)
      this.#retotalled.set(write.column - area.left, write)
    }
  }

  #moveTotals(isFree: (range: CellRange) => boolean): void {
    const { area, name } = this.table
    const { sheet, bottom: row } = area
    const stuck = (why: string) =>
      refuse(
        `the totals of table ${name} cannot move down from row ${row}: ${why}. A person would have to insert rows`,
      )
    const totals = this.#rowRange(row)
    for (const cell of this.#book.sheets.flatMap((each) => each.computed())) {
      const isTotal = cell.sheet === sheet && isInRange(cell, totals)
      const { addressed = [] } = precedentsOf(cell, this.#book, true)
      const reads = addressed.filter((read) => read.sheet === sheet && read.bottom < MAX_ROWS)
      if (reads.some((read) => rangesOverlap(read, isTotal ? area : totals)))
        stuck(`the formula in ${cell.sheet.name}!${addressOf(cell)} names cells by their addresses`)
    }
    this.#addRows(row, isFree)
    if (
      area.bottom > MAX_ROWS ||
      !isFree(this.#rowRange(area.bottom)) ||
      this.#writesIn(area.bottom).length > 0
    )
      stuck('the cells below are in use')
    for (const place of placesIn(this.#rowRange(area.bottom))) {
      const old = sheet.at(row, place.column)
      const entry = old instanceof Computed ? typedFormula(old.formula, { sheet, ...place }, this.#book) : old
      this.#writes.set(keyOf(place), { ...place, entry, styledAs: row })
    }
    for (const write of this.#writesIn(row)) write.losesNothing = true
    this.notes.push(`Its totals moved from row ${row} to row ${area.bottom}.`)
  }

  /** Changes the table's own part to match. */
  apply(element: Element): void {
    const { area, columns, totalsRows } = this.table
    if (this.#writesIn(area.top + this.table.headerRows).length > 0) element.set('insertRow', undefined)
    if (this.hasGrown) {
      element.set('ref', rangeText(area))
      element.update('autoFilter', (filter) =>
        filter.set('ref', rangeText({ ...area, bottom: area.bottom - totalsRows })),
      )
    }
    element.update('tableColumns', (list) => {
      const ids = list.all('tableColumn').map((column) => Number(column.get('id')))
      for (let n = 1; n <= columns.length - ids.length; n++)
        list.append(list.make('tableColumn').set('id', Math.max(...ids) + n)).set('count', columns.length)
      list.update('tableColumn', (column, index) => {
        if (this.#renamed.has(index)) column.set('name', coded(columns[index]?.name ?? '', true))
        const total = this.#retotalled.get(index)
        if (total) describeTotal(column, total)
      })
    })
  }
}

function describeTotal(column: Element, { entry }: Write): void {
  column.set('totalsRowLabel', typeof entry === 'string' ? coded(entry, true) : undefined)
  column
    .set('totalsRowFunction', entry instanceof Computed ? 'custom' : undefined)
    .update('totalsRowFormula', () => false)
  if (!(entry instanceof Computed)) return
  const formula = column.make('totalsRowFormula', escaped(entry.formula)).set('array', entry.array && 1)
  // The schema puts it first, but for the formula that fills the column.
  const filling = column.first('calculatedColumnFormula')?.toString() ?? ''
  column.update('calculatedColumnFormula', () => false)
  column.inner = filling + formula.toString() + column.inner
}
