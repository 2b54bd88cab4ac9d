// Splices cells into a sheet's XML. Rows and cells that are not named keep their bytes.
import {
  addressOf,
  type CellPlace,
  type CellRange,
  columnNumber,
  parseRange,
  rangeText,
  areaAt,
} from '../../../shared/text/cells.ts'
import { type Span, spansOf } from '../workbook/spans.ts'
import { isOn } from '../xml.ts'
import { rangeIn } from './load.ts'
import { coded, Element, elementAt, escaped, updated } from './markup.ts'
import { around, CellError, Computed, type Entry, type Sheet, type Value } from './model.ts'

/** A cell's new content, or only the new value of its formula. */
export type Patch = CellPlace & ({ entry: Entry; style: number } | { value: Value | undefined })

export class SheetXml {
  readonly #raw: string
  readonly #data: Span
  readonly #body: Element
  readonly #rows = new Map<number, Span>()
  readonly #columns: Element[]
  readonly merged: CellRange[]
  readonly isProtected: boolean
  #parsed: { row: number; cells: Map<number, Element> } | undefined

  constructor(raw: string) {
    const [data] = spansOf(raw, 'sheetData')
    if (!data) throw new Error('a sheet has no cells')
    this.#raw = raw
    this.#data = data
    this.#body = elementAt(raw, data)
    let number = 0
    for (const span of spansOf(this.#body.inner, 'row')) {
      number = Number(REFERENCE.exec(this.#body.inner.slice(span.start, span.inside))?.[1] ?? number + 1)
      if (this.#rows.has(number)) throw new Error(`row ${number} is there twice`)
      this.#rows.set(number, span)
    }
    const rest = this.#body.make('rest', raw.slice(0, data.start) + raw.slice(data.end))
    this.#columns = rest.all('col')
    this.merged = rest.all('mergeCell').map((merge) => rangeIn(merge.get('ref')))
    this.isProtected = isOn(rest.first('sheetProtection')?.get('sheet'))
  }

  /** Its own, or else that of its row or its column. */
  styleAt({ row, column }: CellPlace): number {
    const cell = this.#cellsOf(row).get(column)
    if (cell) return Number(cell.get('s') ?? 0)
    const whole = this.#row(row)
    if (isOn(whole?.get('customFormat'))) return Number(whole?.get('s') ?? 0)
    const columns = this.#columns.find(
      (each) => column >= Number(each.get('min')) && column <= Number(each.get('max')),
    )
    return Number(columns?.get('style') ?? 0)
  }

  #row(number: number): Element | undefined {
    const span = this.#rows.get(number)
    return span && elementAt(this.#body.inner, span)
  }

  #cellsOf(row: number): Map<number, Element> {
    if (this.#parsed?.row !== row) {
      const whole = this.#row(row)
      const cells = whole ? cellsIn(whole) : []
      this.#parsed = { row, cells: new Map(cells.map(({ column, raw }) => [column, new Element(raw)])) }
    }
    return this.#parsed.cells
  }

  /** `sheet` has the formulas as they are after the edit. */
  spliced(patches: Patch[], sheet: Sheet): string {
    const byRow = Map.groupBy(patches, ({ row }) => row)
    const written = patches.filter((patch) => 'entry' in patch)
    // The other cells of a shared formula only point to the first, so without it each needs its own.
    const orphaned = new Set(
      written.flatMap(({ row, column }) => {
        const formula = this.#cellsOf(row).get(column)?.first('f')
        return formula?.get('t') === 'shared' && formula.inner !== '' ? [formula.get('si')] : []
      }),
    )
    const { inner } = this.#body
    const added = [...byRow.keys()].filter((row) => !this.#rows.has(row)).toSorted((a, b) => b - a)
    const pieces: string[] = []
    let done = 0
    const put = (row: Element, number: number) =>
      pieces.push(splicedRow(row, number, byRow.get(number) ?? [], orphaned, sheet))
    const addBefore = (limit: number) => {
      for (let next = added.at(-1); next !== undefined && next < limit; added.pop(), next = added.at(-1))
        put(this.#body.make('row'), next)
    }
    for (const [number, span] of this.#rows) {
      const isTouched =
        byRow.has(number) || (orphaned.size > 0 && inner.slice(span.start, span.end).includes('shared'))
      if (!isTouched && (added.at(-1) ?? Infinity) > number) continue
      pieces.push(inner.slice(done, span.start))
      addBefore(number)
      if (isTouched) put(elementAt(inner, span), number)
      done = isTouched ? span.end : span.start
    }
    pieces.push(inner.slice(done))
    addBefore(Infinity)
    const body = new Element(`${this.#raw.slice(this.#data.start, this.#data.inside).replace(/\/?>$/, '')}/>`)
    body.inner = pieces.join('')
    const head = updated(this.#raw.slice(0, this.#data.start), 'dimension', (dimension) => {
      const used = written.filter(({ entry }) => entry !== null).map(areaAt)
      const stated = parseRange(dimension.get('ref') ?? '')
      if (stated) dimension.set('ref', rangeText(used.reduce(around, stated)))
    })
    return head + body.toString() + this.#raw.slice(this.#data.end)
  }
}

const REFERENCE = /\sr\s*=\s*["']([^"']*)/

/** A cell that gives no address is the one after the last. */
function cellsIn({ inner }: Element): { column: number; raw: string; end: number }[] {
  let column = 0
  return Array.from(spansOf(inner, 'c'), ({ start, inside, end }) => {
    const letters = REFERENCE.exec(inner.slice(start, inside))?.[1]?.replace(/[$\d]/g, '')
    column = letters ? columnNumber(letters) : column + 1
    return { column, raw: inner.slice(start, end), end }
  })
}

function splicedRow(
  row: Element,
  number: number,
  patches: Patch[],
  orphaned: Set<string | undefined>,
  sheet: Sheet,
): string {
  const waiting = new Map(patches.map((patch) => [patch.column, patch]))
  const old = cellsIn(row)
  const cells = old.map(({ column, raw }) => {
    const patch = waiting.get(column)
    if (!patch && orphaned.size === 0) return { column, raw }
    const [cell, entry] = [new Element(raw), sheet.at(number, column)]
    const isOrphan = entry instanceof Computed && unshare(cell, entry, orphaned)
    waiting.delete(column)
    if (patch) apply(cell, patch)
    return { column, raw: patch || isOrphan ? cell.toString() : raw }
  })
  for (const patch of waiting.values()) {
    if ('entry' in patch ? patch.entry === null && patch.style === 0 : patch.value === undefined) continue
    const cell = row.make('c').set('r', addressOf(patch))
    apply(cell, patch)
    cells.push({ column: patch.column, raw: cell.toString() })
    // It says which columns the row has, and is only a hint.
    row.set('spans', undefined)
  }
  const after = row.inner.slice(old.at(-1)?.end ?? 0)
  row.inner =
    cells
      .toSorted((a, b) => a.column - b.column)
      .map(({ raw }) => raw)
      .join('') + after
  return row.set('r', number).toString()
}

function unshare(cell: Element, { formula: text }: Computed, orphaned: Set<string | undefined>): boolean {
  const formula = cell.first('f')
  if (formula?.get('t') !== 'shared' || !orphaned.has(formula.get('si'))) return false
  cell.update(
    'f',
    (each) => (each.set('t', undefined).set('si', undefined).set('ref', undefined).inner = escaped(text)),
  )
  return true
}

function apply(cell: Element, patch: Patch): void {
  const extensions = cell.inner.includes('extLst') ? (cell.first('extLst')?.toString() ?? '') : ''
  // `vm` points to a picture or a linked value that went with the old one.
  cell.set('t', undefined).set('vm', undefined)
  if ('value' in patch) {
    cell.inner = cell.first('f')?.toString() ?? ''
    putValue(cell, patch.value)
  } else {
    const { entry, style } = patch
    cell.set('s', style || undefined).set('cm', undefined).inner = ''
    if (entry instanceof Computed) putFormula(cell, entry)
    else if (typeof entry !== 'string') putValue(cell, entry)
    else
      cell
        .set('t', 'inlineStr')
        .append(cell.make('is').append(cell.make('t', coded(entry)).set('xml:space', 'preserve')))
  }
  cell.inner += extensions
}

function putFormula(cell: Element, { formula: text, array, value }: Computed): void {
  const formula = cell.make('f', escaped(text))
  if (array) formula.set('t', 'array').set('ref', rangeText(array.area))
  if (array?.kind === 'spill') cell.set('cm', 1)
  putValue(cell.append(formula), value)
}

function putValue(cell: Element, value: Value | undefined): void {
  if (value === undefined || value === null) return
  if (value instanceof CellError) cell.set('t', 'e').append(cell.make('v', escaped(value.message)))
  else if (typeof value !== 'string')
    cell.set('t', typeof value === 'boolean' ? 'b' : undefined).append(cell.make('v', String(Number(value))))
  else
    cell
      .set('t', 'str')
      .append(cell.make('v', coded(value)).set('xml:space', value.trim() === value ? undefined : 'preserve'))
}
