import { format } from 'numfmt'
import type { Archive } from './archive.ts'
import { tableRow } from './table-row.ts'
import { childOf, elementsOf, type XmlElement } from './xml.ts'

const MAX_COLUMNS = 16_384
const DAYS_FROM_1900_TO_1904 = 1462

/** Formats that a file gives only by number. Excel shows 14 and 22 in the reader's own order, so ours is ISO. */
const BUILT_IN_FORMATS: Record<string, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  5: '#,##0;(#,##0)',
  6: '#,##0;(#,##0)',
  7: '#,##0.00;(#,##0.00)',
  8: '#,##0.00;(#,##0.00)',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: 'yyyy-mm-dd',
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: 'yyyy-mm-dd h:mm',
  37: '#,##0;(#,##0)',
  38: '#,##0;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
  // East Asian editions
  ...Object.fromEntries([27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58].map((id) => [id, 'yyyy-mm-dd'])),
  32: 'h:mm',
  33: 'h:mm:ss',
}

interface Workbook {
  strings: string[]
  /** By the number of a cell's style. */
  formats: (string | undefined)[]
  countsFrom1904: boolean
}

export async function* workbookLines(archive: Archive, main: string): AsyncGenerator<string> {
  const links = await archive.linksOf(main)
  const linked = async (type: string) => {
    const link = links.find((each) => each.type === type)
    return link && archive.read(link.part)
  }
  const contents = await archive.read(main)
  const [properties] = elementsOf(contents, 'workbookPr')
  const workbook = {
    strings: Array.from(elementsOf(await linked('sharedStrings'), 'si'), richText),
    formats: formatsOf(await linked('styles')),
    countsFrom1904: ['1', 'true'].includes(properties?.attributes.date1904 ?? ''),
  }
  const sheets = [...elementsOf(contents, 'sheet')]
  for (const [index, { attributes }] of sheets.entries()) {
    const link = links.find(({ id }) => id === attributes.id)
    const hidden = (attributes.state ?? 'visible') === 'visible' ? '' : ', hidden'
    yield `[Sheet ${index + 1} of ${sheets.length}${hidden}: ${attributes.name}]\n`
    if (link) yield* sheetLines(await archive.read(link.part), workbook)
  }
}

function formatsOf(styles: Uint8Array | undefined): Workbook['formats'] {
  const lists = [...elementsOf(styles, 'numFmts', 'cellXfs')]
  const listed = (list: string) => lists.find(({ name }) => name === list)?.children ?? []
  const own = new Map(listed('numFmts').map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]))
  return listed('cellXfs').map(
    ({ attributes: { numFmtId = '' } }) => own.get(numFmtId) ?? BUILT_IN_FORMATS[numFmtId],
  )
}

function* sheetLines(sheet: Uint8Array, workbook: Workbook): Generator<string> {
  let number = 0
  let lastShown = 0
  for (const row of elementsOf(sheet, 'row')) {
    number = Number(row.attributes.r ?? number + 1)
    const cells: string[] = []
    let column = 0
    for (const cell of row.children.filter(({ name }) => name === 'c')) {
      column = columnOf(cell.attributes.r) || column + 1
      if (column > MAX_COLUMNS) throw new Error('a cell is beyond the last column')
      cells[column - 1] = cellText(cell, workbook)
    }
    const line = tableRow(cells)
    if (line === '') continue
    if (number > lastShown + 1) yield number > lastShown + 2 ? `[Empty until row ${number}]\n` : '\n'
    lastShown = number
    yield `${line}\n`
  }
}

/** From 1, or 0 for a cell that does not say. */
function columnOf(reference = ''): number {
  const letters = reference.toUpperCase().match(/[A-Z]/g) ?? []
  return [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0)
}

function cellText(cell: XmlElement, workbook: Workbook): string {
  const { t: type = 'n', s: style = '0' } = cell.attributes
  const inline = childOf(cell, 'is')
  if (inline) return richText(inline)
  const value = childOf(cell, 'v')?.text ?? ''
  if (value === '') {
    const formula = childOf(cell, 'f')
    return formula && type !== 'str' ? `[not calculated: =${formula.text}]` : ''
  }
  if (type === 'b') return ['1', 'true'].includes(value) ? 'TRUE' : 'FALSE'
  if (type === 'n') return numberText(Number(value), workbook.formats[Number(style)], workbook.countsFrom1904)
  if (type !== 's') return unescaped(value)
  const shared = workbook.strings[Number(value)]
  if (shared === undefined) throw new Error("a cell's text is missing")
  return shared
}

function numberText(value: number, pattern = 'General', countsFrom1904 = false): string {
  // Excel keeps 15 digits. Its General would also turn a long order number into 1.23457E+12.
  const plain = String(Number(value.toPrecision(15)))
  if (/^(general|@)$/i.test(pattern)) return plain
  const isDay = /[dy]/i.test(pattern.replace(/"[^"]*"|\[[^\]]*\]|\\./g, ''))
  const serial = countsFrom1904 && isDay ? value + DAYS_FROM_1900_TO_1904 : value
  return format(pattern, serial, { throws: false, invalid: plain, overflow: plain, nbsp: false }).trim()
}

/** `rPh` is a guide to pronunciation, not part of the text. */
function richText({ children }: XmlElement): string {
  const texts = children.map((child) => (child.name === 'r' ? childOf(child, 't') : child))
  return unescaped(texts.map((text) => (text?.name === 't' ? text.text : '')).join(''))
}

function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/gi, (_whole, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .toWellFormed()
}
