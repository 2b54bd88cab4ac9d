import type { Archive } from './archive.ts'
import { tableRow } from './table-row.ts'
import { childOf, elementsOf, type XmlElement } from './xml.ts'

/** Word's own limit. */
const MAX_COLUMNS = 63
const SIDE_PARTS = ['header', 'footer', 'footnotes', 'endnotes', 'comments']
/** Tracked deletions, the second copy of a text box, and settings, whose tab stops are no tabs. */
const UNSEEN = new Set(['del', 'moveFrom', 'Fallback', 'pPr', 'rPr'])
const SIGNS = new Map([
  ['tab', '\t'],
  ['ptab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
  ['blip', '[picture]'],
  ['imagedata', '[picture]'],
])

export async function* documentLines(archive: Archive, main: string): AsyncGenerator<string> {
  yield* partLines(await archive.read(main))
  for (const { type, part } of await archive.linksOf(main)) {
    if (!SIDE_PARTS.includes(type)) continue
    const text = [...partLines(await archive.read(part))].join('').trim()
    if (text !== '') yield `[The ${type}]\n${text}\n`
  }
}

function* partLines(part: Uint8Array): Generator<string> {
  for (const block of elementsOf(part, 'p', 'tr')) yield textOf(block)
}

function textOf(element: XmlElement): string {
  const { name, children } = element
  if (UNSEEN.has(name)) return ''
  if (name === 't') return element.text
  if (name === 'tr') return rowText(element)
  const inner = SIGNS.get(name) ?? children.map(textOf).join('')
  if (name === 'txbxContent') return `\n${inner}`
  if (name !== 'p') return inner
  const list = childOf(childOf(childOf(element, 'pPr'), 'numPr'), 'numId')
  return `${list && list.attributes.val !== '0' ? '- ' : ''}${inner}\n`
}

function rowText(row: XmlElement): string {
  const settings = childOf(row, 'trPr')
  if (childOf(settings, 'del')) return ''
  const cells = cellsOf(row).flatMap((cell) => [
    textOf(cell).trim(),
    ...blanks(childOf(childOf(cell, 'tcPr'), 'gridSpan')).slice(1),
  ])
  return `${tableRow([...blanks(childOf(settings, 'gridBefore')), ...cells])}\n`
}

/** A form wraps its cells in other elements. */
function cellsOf(element: XmlElement): XmlElement[] {
  return element.name === 'tc' ? [element] : element.children.flatMap(cellsOf)
}

function blanks(span: XmlElement | undefined): string[] {
  return Array.from({ length: Math.min(Number(span?.attributes.val ?? 0), MAX_COLUMNS) }, () => '')
}
