// A presentation, slide by slide in the order of the show.
import type { Archive } from './archive.ts'
import { drawingSign, linkedFrom, type Linked } from './drawing.ts'
import { officeEquation } from './equation.ts'
import { levelOf, listLabel, listNumber } from './list-number.ts'
import { commentLine, labelled, PLAIN, sign, textOfPieces, withMarks, type Piece } from './marked-text.ts'
import { bulletOf, inFont } from './symbol-fonts.ts'
import { MERGED_UP, tableRow } from './table-row.ts'
import { childOf, childrenOf, descendantsOf, elementsOf, type XmlElement, isOff, isOn } from './xml.ts'

const NUMBER_FORMATS = new Map([
  ['alphaLc', 'lowerLetter'],
  ['alphaUc', 'upperLetter'],
  ['romanLc', 'lowerRoman'],
  ['romanUc', 'upperRoman'],
])

const roleOf = (shape: XmlElement) => descendantsOf(shape.children[0], 'ph')[0]?.attributes.type ?? ''

export async function* presentationLines(archive: Archive, main: string): AsyncGenerator<string> {
  const links = await archive.linksOf(main)
  const authors = new Map<string | undefined, string | undefined>()
  for (const { part } of links.filter(
    (link) => /^(commentA|a)uthors$/.test(link.type) && archive.has(link.part),
  ))
    for (const { attributes } of elementsOf(await archive.read(part), 'cmAuthor', 'author'))
      authors.set(attributes.id, attributes.name)

  // Sections list the slides again, further on.
  const [order] = elementsOf(await archive.read(main), 'sldIdLst')
  const slides = childrenOf(order, 'sldId')
  for (const [at, { attributes }] of slides.entries()) {
    const part = links.find(({ id }) => id === attributes.id)?.part ?? `slide ${at + 1}`
    const [slide] = elementsOf(await archive.read(part), 'sld')
    const isHidden = isOff(slide?.attributes.show)
    yield `[Slide ${at + 1} of ${slides.length}${isHidden ? ', hidden' : ''}]\n`
    yield shapesText(descendantsOf(slide, 'spTree')[0]?.children ?? [], await linkedFrom(archive, part))
    for (const link of await archive.linksOf(part)) {
      if (!archive.has(link.part)) continue
      if (link.type === 'notesSlide') yield await notesText(archive, link.part)
      if (link.type === 'comments') yield commentsText(await archive.read(link.part), authors)
    }
  }
}

async function notesText(archive: Archive, part: string): Promise<string> {
  const shapes = [...elementsOf(await archive.read(part), 'sp')].filter(
    (shape) => !['sldImg', 'sldNum', 'hdr', 'ftr', 'dt'].includes(roleOf(shape)),
  )
  const text = shapesText(shapes, await linkedFrom(archive, part))
  return text && `${labelled('notes', text)}\n`
}

function commentsText(xml: Uint8Array, authors: Map<string | undefined, string | undefined>): string {
  return [...elementsOf(xml, 'cm')]
    .flatMap((comment) => [comment, ...descendantsOf(comment, 'reply')])
    .map((comment) => {
      const text = childOf(comment, 'text')?.text ?? bodyText(childOf(comment, 'txBody'), new Map())
      return `${commentLine('comment', authors.get(comment.attributes.authorId), text)}\n`
    })
    .join('')
}

/** The title, then the rest in the order that PowerPoint reads them aloud. */
function shapesText(shapes: XmlElement[], linked: Linked): string {
  const rank = (shape: XmlElement) => (['title', 'ctrTitle'].includes(roleOf(shape)) ? 0 : 1)
  return shapes
    .toSorted((a, b) => rank(a) - rank(b))
    .map((shape) => {
      if (shape.name === 'AlternateContent')
        return shape.children.map(({ children }) => shapesText(children, linked)).find(Boolean) ?? ''
      if (!['sp', 'cxnSp', 'pic', 'graphicFrame', 'grpSp'].includes(shape.name)) return ''
      const properties = childOf(shape.children[0], 'cNvPr')
      const text = shapeText(shape, properties, linked).trimEnd()
      const link = linked.get(childOf(properties, 'hlinkClick')?.attributes.id)
      return (
        text &&
        `${textOfPieces([{ text, link, marks: isOn(properties?.attributes.hidden) ? ['hidden'] : [] }])}\n`
      )
    })
    .join('')
}

function shapeText(shape: XmlElement, properties: XmlElement | undefined, linked: Linked): string {
  if (shape.name === 'grpSp') return shapesText(shape.children, linked)
  const [table] = descendantsOf(shape, 'tbl')
  if (!table)
    return bodyText(childOf(shape, 'txBody'), linked).trimEnd() || drawingSign(shape, properties, linked)
  const cellText = (cell: XmlElement) => {
    if (isOn(cell.attributes.hMerge)) return ''
    return isOn(cell.attributes.vMerge) ? MERGED_UP : bodyText(childOf(cell, 'txBody'), linked).trim()
  }
  return childrenOf(table, 'tr')
    .map((row) => tableRow(childrenOf(row, 'tc').map(cellText)))
    .join('\n')
}

function bodyText(body: XmlElement | undefined, linked: Linked): string {
  const counts: ({ scheme: string; n: number } | undefined)[] = []
  return childrenOf(body, 'p')
    .map((paragraph) => {
      const text = textOfPieces(paragraph.children.flatMap((child) => piecesOf(child, linked)))
      if (text.trim() === '') return ''
      const settings = childOf(paragraph, 'pPr')
      const level = levelOf(settings?.attributes.lvl)
      const { type, startAt = '1' } = childOf(settings, 'buAutoNum')?.attributes ?? {}
      const scheme = `${type} ${startAt}`
      const n = counts[level]?.scheme === scheme ? counts[level].n + 1 : Number(startAt)
      counts.length = level
      counts[level] = { scheme, n }
      const bullet = bulletOf(
        childOf(settings, 'buChar')?.attributes.char ?? '',
        childOf(settings, 'buFont')?.attributes.typeface,
      )
      return (listLabel(level, type ? numberText(n, type) : bullet) || '  '.repeat(level)) + text
    })
    .join('\n')
}

/** `type` is a format and its punctuation, such as `alphaLcParenR`. */
function numberText(n: number, type: string): string {
  const number = listNumber(n, NUMBER_FORMATS.get(type.slice(0, 'alphaLc'.length)))
  if (type.endsWith('ParenBoth')) return `(${number})`
  if (type.endsWith('ParenR')) return `${number})`
  return type.endsWith('Plain') ? number : `${number}.`
}

function piecesOf(element: XmlElement, linked: Linked): Piece[] {
  if (element.name === 'br') return [sign('\n', PLAIN)]
  if (element.name === 'oMath') return [sign(officeEquation(element), PLAIN)]
  if (element.name === 'AlternateContent')
    return element.children.slice(0, 1).flatMap((child) => piecesOf(child, linked))
  const words = childOf(element, 't')
  if (!words) return element.children.flatMap((child) => piecesOf(child, linked))
  const settings = childOf(element, 'rPr')
  const { strike = 'noStrike', baseline = '0' } = settings?.attributes ?? {}
  const fontOf = (name: string) => childOf(settings, name)?.attributes.typeface
  const text = inFont(words.text, fontOf('latin')).replace(/[\uf020-\uf0ff]/g, (symbol) =>
    inFont(symbol, fontOf('sym')),
  )
  const piece: Piece = { text, marks: [], link: linked.get(childOf(settings, 'hlinkClick')?.attributes.id) }
  const shift = parseFloat(baseline)
  return [
    withMarks(piece, strike !== 'noStrike' && 'struck out', shift > 0 && 'raised', shift < 0 && 'lowered'),
  ]
}
