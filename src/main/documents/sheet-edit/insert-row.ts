// Inserts a row at the end of a list, as Excel does: what is below moves down, and references follow.
import { isRange, tokenize } from '@borgar/fx/xlsx'
import { MAX_ROWS, parseAddress, parseRange, splitReference } from '../../../shared/text/cells.ts'
import type { Archive } from '../archive.ts'
import { type Element, escaped, unescapedRaw, updated } from './markup.ts'
import { type Book, Computed, refuse, sameName, type Sheet } from './model.ts'
import type { Parts } from './parts.ts'

export interface Insertion {
  sheet: Sheet
  row: number
  /** The list's first row. A range that covers the list from here to its end takes in the new row. */
  first: number
}

const FORMULAS = ['f', 'formula', 'formula1', 'formula2', 'calculatedColumnFormula', 'totalsRowFormula']
const RANGE_ATTRIBUTE = /(<[^<>]*?\s(?:sqref|ref)=["'])([^"']*)/g
/** The parts that a sheet links to, and that name its cells with no sheet. */
const OWN_PARTS = new Set(['table', 'comments', 'threadedComment', 'pivotTable'])

/** What holds the row, from 0, of a picture or a chart, and of a comment's box. */
const ANCHORS: Record<string, string> = { drawing: 'row', vmlDrawing: 'Row' }

/** A range that ends just above the new row takes it in, if it begins no lower than `stretchesFrom`. */
function movedRange(text: string, { row }: Insertion, stretchesFrom = 0): string {
  const range = parseRange(text)
  if (!range || range.bottom === MAX_ROWS) return text
  const stretches = text.includes(':') && range.top <= stretchesFrom && range.bottom === row - 1
  return text.replace(/\d+/g, (digits, at: number) =>
    String(Number(digits) + Number(Number(digits) >= row || (stretches && at > text.indexOf(':')))),
  )
}

/** `home` is the sheet that a reference with none means. */
function movedFormula(
  formula: string,
  home: Sheet | undefined,
  insertion: Insertion,
  stretchesFrom = insertion.first,
): string {
  const pieces = tokenize(formula).map((token) => {
    if (!isRange(token)) return token.value
    const { sheet = home?.name ?? '', cells } = splitReference(token.value)
    if (!sameName(sheet, insertion.sheet.name)) return token.value
    return token.value.slice(0, -cells.length) + movedRange(cells, insertion, stretchesFrom)
  })
  return pieces.join('')
}

function rewrite(element: Element, change: (text: string) => string): void {
  const text = unescapedRaw(element.inner)
  const changed = element.inner.includes('<') ? text : change(text)
  if (changed !== text) element.inner = escaped(changed)
}

/** The formulas of the cells, and on the list's own sheet their places too. */
function movedCells(raw: string, sheet: Sheet, insertion: Insertion): string {
  const isOwn = sheet === insertion.sheet
  const moved = ({ formula, row }: Computed): string => {
    if (!isOwn || row < insertion.first) return movedFormula(formula, sheet, insertion)
    // A running total in one of the list's own rows ends where it should. One below the list wants the new row.
    if (row < insertion.row) return movedFormula(formula, sheet, insertion, 0)
    const ofLastRow = new RegExp(String.raw`(?<=\bSUM\()\$?[A-Z]+\$?${insertion.row - 1}(?=\))`, 'g')
    return movedFormula(formula.replace(ofLastRow, '$&:$&'), sheet, insertion, insertion.row)
  }
  const affected = new Set(
    sheet.computed().filter((cell) => (isOwn && cell.row >= insertion.row) || moved(cell) !== cell.formula),
  )
  const affectedRows = new Set([...affected].map(({ row }) => row))
  const hasShared = affected.size > 0 && /\st=["']shared/.test(raw)
  let number = 0
  return updated(raw, 'row', (row) => {
    number = Number(row.get('r') ?? number + 1)
    const moves = isOwn && number >= insertion.row
    if (!moves && !hasShared && !affectedRows.has(number)) return
    if (moves) row.set('r', number + 1)
    let column = 0
    row.update('c', (cell) => {
      const address = cell.get('r')
      column = parseAddress(address ?? '')?.column ?? column + 1
      if (moves && address) cell.set('r', movedRange(address, insertion))
      const entry = sheet.at(number, column)
      if (!(entry instanceof Computed)) return
      cell.update('f', (formula) => {
        const [kind, area] = [formula.get('t'), formula.get('ref')]
        if (kind === 'dataTable' && affected.has(entry)) refuse('a what-if table would have to move')
        // Cells that share a formula may each need it changed in their own way.
        if (kind === 'shared' && hasShared)
          formula.set('t', undefined).set('si', undefined).set('ref', undefined)
        else if (!affected.has(entry)) return
        else if (area && isOwn) formula.set('ref', movedRange(area, insertion))
        formula.inner = escaped(moved(entry))
      })
    })
  })
}

/** Whatever is not a cell: rules, filters, merged cells, a table's area. */
function movedAround(raw: string, home: Sheet | undefined, insertion: Insertion): string {
  let text = raw
  for (const name of [...FORMULAS, 'definedName'])
    text = updated(text, name, (element) =>
      rewrite(element, (formula) => movedFormula(formula, home, insertion)),
    )
  if (home !== insertion.sheet) return text
  const movedAll = (ranges: string, stretches: boolean): string =>
    ranges.replace(/\S+/g, (range) => movedRange(range, insertion, stretches ? insertion.first : 0))
  text = updated(text, 'sqref', (element) => rewrite(element, (ranges) => movedAll(ranges, true)))
  return text.replace(
    RANGE_ATTRIBUTE,
    (_whole, opening: string, ranges: string) =>
      opening + movedAll(ranges, !/mergeCell|location/.test(opening)),
  )
}

const movedAnchors = (raw: string, name: string, { row }: Insertion): string =>
  updated(raw, name, (anchor) =>
    rewrite(anchor, (at) => (Number(at) + 1 >= row ? String(Number(at) + 1) : at)),
  )

export async function insertRow(archive: Archive, parts: Parts, book: Book, insertion: Insertion) {
  const change = async (part: string, how: (raw: string) => string): Promise<void> => {
    if (!archive.has(part)) return
    const before = await parts.read(part)
    const after = how(before)
    if (after !== before) parts.write(part, after)
  }
  for (const sheet of book.sheets) {
    await change(sheet.part, (raw) => {
      const [, head = raw, cells = '', tail = ''] =
        /^(.*?)(<(?:\w+:)?sheetData.*sheetData>)(.*)$/s.exec(raw) ?? []
      return (
        movedAround(head, sheet, insertion) +
        movedCells(cells, sheet, insertion) +
        movedAround(tail, sheet, insertion)
      )
    })
    for (const { type, part } of await archive.linksOf(sheet.part)) {
      if (OWN_PARTS.has(type)) await change(part, (raw) => movedAround(raw, sheet, insertion))
      const anchor = sheet === insertion.sheet && ANCHORS[type]
      if (anchor) await change(part, (raw) => movedAnchors(raw, anchor, insertion))
      const charts = type === 'drawing' ? await archive.linksOf(part) : []
      for (const chart of charts.filter((link) => link.type === 'chart'))
        await change(chart.part, (raw) => movedAround(raw, undefined, insertion))
    }
  }
  await change(parts.main, (raw) => movedAround(raw, undefined, insertion))
  for (const { type, part } of await archive.linksOf(parts.main)) {
    if (type !== 'pivotCacheDefinition') continue
    await parts.update(part, 'worksheetSource', (source) => {
      if (sameName(unescapedRaw(source.get('sheet') ?? ''), insertion.sheet.name))
        source.set('ref', movedRange(source.get('ref') ?? '', insertion, insertion.first))
    })
  }
  await parts.remove('calcChain')
}
