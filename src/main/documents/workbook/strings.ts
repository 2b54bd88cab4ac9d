import { textOfPieces, withMarks, PLAIN } from '../marked-text.ts'
import { childOf, settingOf, switchOf, type XmlElement } from '../xml.ts'
import { elementsIn, rawXml, spansOf } from './spans.ts'

export interface RichText {
  text: string
  /** With the parts that are struck out, raised or lowered marked, if it has any. */
  marked?: string
}

/** Each is parsed when it is first asked for, since a page needs few of them. */
export function sharedStrings(xml: Uint8Array | undefined): (index: number) => RichText {
  const raw = xml ? rawXml(xml) : ''
  const starts = Array.from(spansOf(raw, 'si'), ({ start, end }) => [start, end] as const)
  const parsed = new Map<number, RichText>()
  return (index) => {
    const known = parsed.get(index)
    if (known) return known
    const span = starts[index]
    const [element] = span ? elementsIn(raw.slice(...span), 'si') : []
    if (!element) throw new Error("a cell's text is missing")
    const text = richText(element)
    parsed.set(index, text)
    return text
  }
}

/** `rPh` is a guide to pronunciation, not part of the text. */
export function richText({ children }: XmlElement): RichText {
  const runs = children.filter(({ name }) => name === 'r' || name === 't')
  const pieces = runs.map((run) => {
    const font = childOf(run, 'rPr')
    const height = settingOf(font, 'vertAlign')
    const text = unescaped((run.name === 't' ? run : childOf(run, 't'))?.text ?? '')
    return withMarks(
      { ...PLAIN, text },
      switchOf(font, 'strike') && 'struck out',
      height === 'superscript' && 'raised',
      height === 'subscript' && 'lowered',
    )
  })
  const text = pieces.map((piece) => piece.text).join('')
  return pieces.some(({ marks }) => marks.length > 0) ? { text, marked: textOfPieces(pieces) } : { text }
}

export function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/gi, (_whole, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .toWellFormed()
}
