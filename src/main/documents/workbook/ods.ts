// An OpenDocument spreadsheet. Its cells state their own kind, and a run of equal rows or cells is stored once.
import {
  MAX_COLUMNS,
  MAX_ROWS,
  rangeText,
  WHOLE_SHEET,
  type CellPlace,
  type CellRange,
} from '../../../shared/text/cells.ts'
import type { Archive } from '../archive.ts'
import { labelled } from '../marked-text.ts'
import { marksOf, OpenStyles } from '../odt/styles.ts'
import { OpenText } from '../odt/text.ts'
import { childOf, childrenOf, descendantsOf, elementsOf, type XmlElement } from '../xml.ts'
import { commentMark, mergedMark, noteAt } from './book.ts'
import type { Book, Grid, Mark, Note, ShownRow } from './book.ts'
import type { Cell } from './rows.ts'
import { elementsIn, opening, rawXml, spansOf } from './spans.ts'
import { cellText, numberValue, serialOf, type CellValue } from './values.ts'

const FILLED = new RegExp(`:(value-type|formula)=|table-cell[^<]*${opening('p')}`)
const MARKED = new RegExp(`-spanned=|z-index=|${opening('annotation')}`)
const FORMATS: Record<string, string> = { percentage: '0%', date: 'yyyy-mm-dd', time: '[h]:mm' }
/** A date that is formatted as a time is stored as all the hours since 1900. */
const LONGEST_DURATION_DAYS = 20_000
const DURATION = /^(-?)P(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?$/

interface Looks {
  styles: OpenStyles
  textOf(paragraphs: XmlElement[]): string
}

export async function openOds(archive: Archive): Promise<Book> {
  const raw = rawXml(await archive.read('content.xml'))
  const tables = [...spansOf(raw, 'table')]
  const outside = raw.slice(0, tables[0]?.start) + raw.slice(tables.at(-1)?.end ?? raw.length)
  const common = archive.has('styles.xml') ? await archive.read('styles.xml') : undefined
  const styles = new OpenStyles()
  for (const style of [...elementsOf(common, 'style'), ...elementsIn(outside, 'style')]) styles.add(style)
  const text = new OpenText(styles, new Map())
  const looks: Looks = {
    styles,
    textOf: (paragraphs) => paragraphs.map((paragraph) => text.of(paragraph).replace(/\n$/, '')).join('\n'),
  }
  const sheets = tables.map(({ start, inside, end }) => {
    const [table] = elementsIn(raw.slice(start, inside).replace(/\/?>$/, '/>'), 'table')
    const [style] = styles.chain('table', table?.attributes['style-name'])
    return {
      name: table?.attributes.name ?? '',
      isHidden: childOf(style, 'table-properties')?.attributes.display === 'false',
      grid: () => Promise.resolve(gridOf(raw.slice(start, end), looks)),
    }
  })
  return { sheets, notes: [] }
}

function gridOf(table: string, looks: Looks): Grid {
  const within = (name: string) =>
    Array.from(spansOf(table, name), ({ start, end }) => table.slice(start, end))
  const columns = placed(within('table-column').flatMap((xml) => elementsIn(xml, 'table-column')))
  const styleOf = (column: number) =>
    columns.find(({ right }) => column <= right)?.element.attributes['default-cell-style-name']
  const rows: ShownRow[] = []
  const marked: { row: number; xml: string }[] = []
  let number = 1
  for (const xml of within('table-row')) {
    const tag = xml.slice(0, xml.indexOf('>'))
    const next = number + Number(/number-rows-repeated=["'](\d+)/.exec(tag)?.[1] ?? 1)
    const isHidden = /visibility=["'](collapse|filter)/.test(tag)
    if (MARKED.test(xml)) marked.push({ row: number, xml })
    if (FILLED.test(xml)) {
      if (next > MAX_ROWS + 1) throw new Error('a cell is beyond the edge of its sheet')
      for (let row = number; row < next; row++)
        rows.push({ number: row, isHidden, cells: () => cellsOf(row, xml, styleOf, looks) })
    }
    number = next
  }
  const floating = within('shapes').flatMap((xml) => elementsIn(xml, 'shapes'))
  return {
    rows,
    hiddenColumns: columns
      .filter(({ element }) => (element.attributes.visibility ?? 'visible') !== 'visible')
      .map(({ left, right }) => ({ ...WHOLE_SHEET, left, right })),
    extras() {
      const cells = marked.flatMap(({ row, xml }) =>
        placedCells(xml).map(({ element, left }) => ({ element, place: { row, column: left } })),
      )
      return Promise.resolve({
        marks: cells.flatMap(({ element, place }) => marksOn(element, place, looks)),
        notes: [
          ...floating.flatMap((shapes) => shapeNotes(shapes, undefined, looks)),
          ...cells.flatMap(({ element, place }) => shapeNotes(element, place, looks)),
        ],
      })
    },
  }
}

/** The columns that each element stands for. */
function placed(elements: XmlElement[]): { element: XmlElement; left: number; right: number }[] {
  let last = 0
  return elements.map((element) => {
    const left = last + 1
    last += Number(element.attributes['number-columns-repeated'] ?? 1)
    return { element, left, right: Math.min(last, MAX_COLUMNS) }
  })
}

const placedCells = (row: string) => placed(elementsIn(row, 'table-cell', 'covered-table-cell'))

function cellsOf(row: number, xml: string, styleOf: (column: number) => string | undefined, looks: Looks) {
  return placedCells(xml).flatMap(({ element, left, right }): Cell[] => {
    const cell = cellOf(
      element,
      { row, column: left },
      element.attributes['style-name'] ?? styleOf(left),
      looks,
    )
    if (cell.value.type === 'empty') return []
    return Array.from({ length: right - left + 1 }, (_, at) => ({ ...cell, column: left + at }))
  })
}

function cellOf(element: XmlElement, place: CellPlace, style: string | undefined, looks: Looks): Cell {
  const { attributes } = element
  const paragraphs = childrenOf(element, 'p')
  const shown = looks.textOf(paragraphs)
  const format = attributes.currency ? `0" ${attributes.currency}"` : FORMATS[attributes['value-type'] ?? '']
  const cell: Cell = { ...place, format: format ?? 'General', value: valueOf(element, shown, format) }
  if (attributes.formula) {
    const array = spannedRange(element, place, 'matrix-')
    cell.formula = { text: formulaText(attributes.formula), ...(array && { array: rangeText(array) }) }
  }
  const isMarkedUp = descendantsOf({ ...element, children: paragraphs }, 'a', 'span').length > 0
  if (cell.value.type === 'text' && isMarkedUp && /\[|[\^_]\(/.test(shown)) cell.marked = shown
  // A unit or leading zeros, which only the shown text has.
  const addsMeaning = /^0\d|\d-\d|[\p{L}\p{Sc}%°]/u.test(shown.replace(/E[+-]?\d+$/, ''))
  if (cell.value.type === 'number' && !format && addsMeaning)
    cell.marked = `${cellText(cell)} [shown as ${shown.trim()}]`
  if (marksOf(looks.styles.over({}, 'table-cell', style)).includes('struck out'))
    cell.marked = labelled('struck out', cell.marked ?? cellText(cell))
  return cell
}

function valueOf({ attributes, children }: XmlElement, shown: string, format = 'General'): CellValue {
  const { 'value-type': type, value, 'date-value': date, 'time-value': time } = attributes
  if (type === 'error') return { type: 'error', value: shown }
  if (type === 'boolean') return { type: 'boolean', value: attributes['boolean-value'] === 'true' }
  // LibreOffice stores the truth values of a converted workbook as numbers.
  if (type === 'float' && /^(TRUE|FALSE)$/.test(shown)) return { type: 'boolean', value: shown === 'TRUE' }
  const number = date ? serialOf(date, true) : time ? daysOf(time) : Number(value)
  const isMoment = time !== undefined && number > LONGEST_DURATION_DAYS
  // Days counted from 1904 have no false leap day.
  if (type !== 'string' && !Number.isNaN(number))
    return numberValue(number, isMoment ? 'h:mm' : format, date !== undefined)
  const text = shown || attributes['string-value'] || date || time || value
  if (text) return { type: 'text', value: text }
  if (!attributes.formula) return { type: 'empty' }
  return type || children.length > 0 ? { type: 'text', value: '' } : { type: 'not calculated' }
}

function daysOf(duration: string): number {
  const [whole, sign, days = 0, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(duration) ?? []
  const length = Number(days) + Number(hours) / 24 + Number(minutes) / 1440 + Number(seconds) / 86_400
  return whole ? (sign ? -length : length) : Number.NaN
}

/** `of:=SUM([$Stock.B2:.B9];1)` as it would be typed: `SUM(Stock!B2:B9,1)`. */
function formulaText(stored: string): string {
  return stored.replace(/^(\w+:)?=/, '').replace(/"[^"]*"|\[([^\]]*)\]|;/g, (whole, reference?: string) => {
    if (reference === undefined) return whole === ';' ? ',' : whole
    return reference.replace(/(^|:)\$?('(?:[^']|'')*'|[^.:']*)\./g, (_, colon: string, sheet: string) =>
      sheet ? `${colon}${sheet}!` : colon,
    )
  })
}

function spannedRange(
  { attributes }: XmlElement,
  { row, column }: CellPlace,
  kind = '',
): CellRange | undefined {
  const [rows, columns] = ['rows', 'columns'].map((way) => attributes[`number-${kind}${way}-spanned`])
  if (!rows && !columns) return undefined
  return {
    top: row,
    left: column,
    bottom: row + Number(rows ?? 1) - 1,
    right: column + Number(columns ?? 1) - 1,
  }
}

function marksOn(cell: XmlElement, place: CellPlace, looks: Looks): Mark[] {
  const range = spannedRange(cell, place)
  const isMerged = range && (range.bottom > range.top || range.right > range.left)
  const comments = childrenOf(cell, 'annotation').map((comment) =>
    commentMark(place, childOf(comment, 'creator')?.text, looks.textOf(descendantsOf(comment, 'p'))),
  )
  return isMerged ? [mergedMark(range), ...comments] : comments
}

function shapeNotes(parent: XmlElement, place: CellPlace | undefined, looks: Looks): Note[] {
  return parent.children
    .filter(({ name }) => name !== 'p' && name !== 'annotation')
    .flatMap((shape) => {
      const text = looks.textOf(descendantsOf(shape, 'p')).trim()
      if (childOf(shape, 'object')) return [noteAt('Chart or other object', place, '')]
      if (childOf(shape, 'image'))
        return [noteAt('Picture (not shown)', place, childOf(shape, 'desc')?.text ?? '')]
      return text === '' ? [] : [noteAt('Text box', place, text)]
    })
}
