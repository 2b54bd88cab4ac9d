import {
  addressOf,
  MAX_COLUMNS,
  isInRange,
  parseAddress,
  parseRange,
  type CellPlace,
} from '../../../shared/text/cells.ts'
import { labelled } from '../marked-text.ts'
import { childOf, type XmlElement, isOn } from '../xml.ts'
import { shiftFormula } from './formula.ts'
import { elementsIn, opening, rawXml, spansOf } from './spans.ts'
import { richText, unescaped, type RichText } from './strings.ts'
import { PLAIN, type Style } from './styles.ts'
import { cellText, numberValue, serialOf, type CellValue } from './values.ts'

export interface Formula {
  /** Without `=`. A shared formula is given as it reads in this cell. */
  text: string
  /** The range that an array formula or a data table fills. Its other cells hold only their values. */
  array?: string
  /** The array takes as many cells as its result needs. */
  spills?: true
}

export interface Cell extends CellPlace {
  format: string
  value: CellValue
  formula?: Formula
  /** Its text, with what is struck out, raised or lowered marked, if anything is. */
  marked?: string
}

export interface Row {
  number: number
  isHidden: boolean
  /** False when it has only styles. */
  isFilled: boolean
  xml: string
  /** Parses them, each time. Empty cells that have a style are among them. */
  cells(): Cell[]
}

/** What the sheets of a workbook share. */
export interface Shared {
  countsFrom1904: boolean
  /** Its writer calculates nothing, and may have stored 0 as the value of every formula. */
  mayHaveStandIns: boolean
  styles: Style[]
  stringAt(index: number): RichText
}

export interface SheetContents {
  /** It costs little to pass over a row. */
  rows(): Generator<Row>
  /** The elements with these names before and after the rows. */
  around(...names: string[]): XmlElement[]
}

const FILLED = new RegExp(`${opening('v|t')}[^>/]*>(?!</)|${opening('f')}`)
const RESULT = /<\/f><v>(?!0?<)/
const ARRAY = /<f t="array" ref="(\w+:\w+)"/g
const SHARED_ORIGIN = new RegExp(`${opening('f')}[^>]*?\\ssi\\s*=\\s*["'](\\d+)[^>]*(?<!/)>(?!<)`, 'g')

export function parseSheet(xml: Uint8Array, shared: Shared): SheetContents {
  const raw = rawXml(xml)
  const [data = { start: 0, inside: 0, end: 0 }] = spansOf(raw, 'sheetData')
  const body = raw.slice(data.inside, data.end)

  const isUncalculated = shared.mayHaveStandIns && !RESULT.test(body)
  const arrays = isUncalculated
    ? [...body.matchAll(ARRAY)].flatMap(([, ref = '']) => parseRange(ref) ?? [])
    : []
  const isStandIn = (cell: Cell) =>
    isUncalculated && (cell.formula !== undefined || arrays.some((array) => isInRange(cell, array)))

  function* rowTexts() {
    let number = 0
    for (const { start, inside, end } of spansOf(body, 'row')) {
      const tag = body.slice(start, inside)
      number = Number(/\sr\s*=\s*["'](\d+)/.exec(tag)?.[1] ?? number + 1)
      yield { number, tag, text: body.slice(start, end) }
    }
  }

  const origins = new Map<string, (CellPlace & { text: string }) | undefined>()
  let originRows: Map<string | undefined, { number: number; text: string }> | undefined
  /** A shared formula is written out only in its first cell, which may be many pages back. */
  function originOf(id: string) {
    if (origins.has(id)) return origins.get(id)
    if (!originRows) {
      originRows = new Map()
      for (const row of rowTexts())
        for (const [, found] of row.text.matchAll(SHARED_ORIGIN))
          if (!originRows.has(found)) originRows.set(found, row)
    }
    const row = originRows.get(id)
    const written = (row ? placedCells(row) : []).flatMap(({ element, place }) => {
      const { attributes, text } = childOf(element, 'f') ?? {}
      return attributes?.si === id && text ? [{ ...place, text }] : []
    })
    origins.set(id, written[0])
    return written[0]
  }

  function formulaOf({ element, place }: Placed): Formula | undefined {
    const formula = childOf(element, 'f')
    if (!formula) return undefined
    const { t: type, si = '', ref = addressOf(place), r1, r2 = '', dt2D, dtr } = formula.attributes
    if (type === 'array')
      return { text: formula.text, array: ref, ...(element.attributes.cm && { spills: true }) }
    if (type === 'dataTable')
      return { text: isOn(dt2D) || isOn(dtr) ? `TABLE(${r1},${r2})` : `TABLE(,${r1})`, array: ref }
    if (formula.text !== '') return { text: formula.text }
    const origin = type === 'shared' ? originOf(si) : undefined
    return origin && { text: shiftFormula(origin.text, place.row - origin.row, place.column - origin.column) }
  }

  return {
    *rows() {
      for (const row of rowTexts()) {
        yield {
          number: row.number,
          isHidden: /\s(hidden\s*=\s*["'](1|true)|ht\s*=\s*["']0(\.0+)?["'])/.test(row.tag),
          isFilled: FILLED.test(row.text),
          xml: row.text,
          cells: () =>
            placedCells(row).map((placed) => {
              const cell = cellOf(placed, formulaOf(placed), shared)
              if (isStandIn(cell)) cell.value = { type: 'not calculated' }
              return cell
            }),
        }
      }
    },
    around: (...names) => elementsIn(raw.slice(0, data.start) + raw.slice(data.end), ...names),
  }
}

interface Placed {
  element: XmlElement
  place: CellPlace
}

function placedCells({ number, text }: { number: number; text: string }): Placed[] {
  let column = 0
  return elementsIn(text, 'c').map((element) => {
    const { r: address } = element.attributes
    column = address ? (parseAddress(address)?.column ?? Infinity) : column + 1
    if (column > MAX_COLUMNS) throw new Error('a cell is beyond the edge of its sheet')
    return { element, place: { row: number, column } }
  })
}

function cellOf({ element, place }: Placed, formula: Formula | undefined, shared: Shared): Cell {
  const { format, isStruck } = shared.styles[Number(element.attributes.s ?? 0)] ?? PLAIN
  const text = textOf(element, shared)
  const held: CellValue = text ? { type: 'text', value: text.text } : valueOf(element, format, shared)
  const value: CellValue = held.type === 'empty' && childOf(element, 'f') ? { type: 'not calculated' } : held
  const cell: Cell = { row: place.row, column: place.column, format, value }
  if (formula) cell.formula = formula
  if (text?.marked) cell.marked = text.marked
  else if (isStruck && cellText(cell)) cell.marked = labelled('struck out', cellText(cell))
  return cell
}

function textOf(element: XmlElement, shared: Shared): RichText | undefined {
  const inline = childOf(element, 'is')
  if (inline) return richText(inline)
  const stored = childOf(element, 'v')?.text
  const { t: type } = element.attributes
  if (stored === undefined) return undefined
  if (type === 'str' || type === 'inlineStr') return { text: unescaped(stored) }
  return type === 's' && stored !== '' ? shared.stringAt(Number(stored)) : undefined
}

function valueOf(element: XmlElement, format: string, { countsFrom1904 }: Shared): CellValue {
  const stored = childOf(element, 'v')?.text.trim() ?? ''
  const { t: type } = element.attributes
  if (stored === '') return { type: 'empty' }
  if (type === 'b') return { type: 'boolean', value: isOn(stored) }
  if (type === 'e') return { type: 'error', value: stored }
  const number = type === 'd' ? serialOf(stored, countsFrom1904) : Number(stored)
  if (Number.isNaN(number)) return { type: 'text', value: stored }
  const isUndated = type === 'd' && format === PLAIN.format
  return numberValue(number, isUndated ? 'yyyy-mm-dd' : format, countsFrom1904)
}
