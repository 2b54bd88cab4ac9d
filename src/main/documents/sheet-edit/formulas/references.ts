// What a reference in a formula stands for: `B2:B9`, `Jan:Mar!C4`, `Sales[Total]` or a defined name.
import { parseA1Ref, parseStructRef, type ReferenceIdentifier, tokenize } from '@borgar/fx/xlsx'
import { isInRange, MAX_COLUMNS, MAX_ROWS } from '../../../../shared/text/cells.ts'
import { type Book, sameName, type SheetArea, type Site, type Table } from '../model.ts'

type Span = [top: number, bottom: number]

export type Target =
  /** There are several if it runs across sheets. */
  | { kind: 'cells'; areas: SheetArea[]; table?: Table }
  /** `isRelative`: it names other cells from each cell that uses it. */
  | { kind: 'name'; formula: string; isRelative: boolean }
  | { kind: 'other workbook' }
  | { kind: 'missing'; what: string; table?: Table; isName?: true }

export function targetOf({ value, kind }: ReferenceIdentifier, site: Site, book: Book): Target {
  if (kind === 'table') return tableTarget(value, site, book)
  const reference = parseA1Ref(value)
  if (!reference) return { kind: 'missing', what: value }
  // A file calls itself workbook 0.
  if (reference.workbookName && reference.workbookName !== '0') return { kind: 'other workbook' }
  const ends = (reference.sheetName || site.sheet.name)
    .split(':')
    .map((name) => book.sheets.findIndex((sheet) => sameName(sheet.name, name)))
  if (ends.includes(-1)) return { kind: 'missing', what: `sheet ${reference.sheetName}` }
  const sheets = book.sheets.slice(Math.min(...ends), Math.max(...ends) + 1)
  if ('name' in reference) {
    const key = reference.name.toLowerCase()
    const formula = sheets[0]?.names.get(key) ?? book.names.get(key)
    if (formula !== undefined) return { kind: 'name', formula, isRelative: isRelative(formula) }
    const isTable = book.tables.some(({ name }) => sameName(name, key))
    return isTable
      ? tableTarget(`${key}[]`, site, book)
      : { kind: 'missing', what: reference.name, isName: true }
  }
  const { top, left, bottom, right } = reference.range
  const areas = sheets.map((sheet) => ({
    sheet,
    top: (top ?? 0) + 1,
    left: (left ?? 0) + 1,
    bottom: (bottom ?? top ?? MAX_ROWS - 1) + 1,
    right: (right ?? left ?? MAX_COLUMNS - 1) + 1,
  }))
  return { kind: 'cells', areas }
}

const isRelative = (formula: string): boolean =>
  tokenize(formula).some(
    ({ type, value }) =>
      (type === 'range' || type === 'range_beam') &&
      !/^(\$([A-Z]+|\d+):?)+$/i.test(value.slice(value.lastIndexOf('!') + 1)),
  )

export const tableAt = (book: Book, site: Site): Table | undefined =>
  book.tables.find(({ area }) => area.sheet === site.sheet && isInRange(site, area))

function tableTarget(text: string, site: Site, book: Book): Target {
  const { workbookName, table: name, columns = [], sections = [] } = parseStructRef(text) ?? {}
  if (workbookName) return { kind: 'other workbook' }
  const table = name ? book.tables.find((each) => sameName(each.name, name)) : tableAt(book, site)
  if (!table) return { kind: 'missing', what: `table for ${text}` }
  const missing: Target = { kind: 'missing', what: `cells for ${text}`, table }
  const { area, headerRows, totalsRows } = table
  const places = columns.map((column) => table.columns.findIndex((each) => sameName(each.name, column)))
  if (places.includes(-1)) return missing
  const [first, last] = [area.top + headerRows, area.bottom - totalsRows]
  const spans: Record<string, Span> = {
    all: [area.top, area.bottom],
    headers: [area.top, first - 1],
    data: [first, last],
    totals: [last + 1, area.bottom],
    'this row': [Math.max(first, site.row), Math.min(last, site.row)],
  }
  const chosen = (sections.length > 0 ? sections : ['data']).map((section): Span => spans[section] ?? [1, 0])
  const [top, bottom] = [Math.min(...chosen.map(([row]) => row)), Math.max(...chosen.map(([, row]) => row))]
  if (top > bottom) return missing
  const [left, right] =
    places.length > 0
      ? [area.left + Math.min(...places), area.left + Math.max(...places)]
      : [area.left, area.right]
  return { kind: 'cells', areas: [{ sheet: area.sheet, top, left, bottom, right }], table }
}
