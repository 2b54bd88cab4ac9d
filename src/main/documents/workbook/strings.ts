import { childOf, type XmlElement } from '../xml.ts'
import { elementsIn, rawXml, spansOf } from './spans.ts'

export interface RichText {
  text: string
  /** The runs of it that are struck out. */
  struck: string[]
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
  const textOf = (run: XmlElement) => unescaped((run.name === 't' ? run : childOf(run, 't'))?.text ?? '')
  return {
    text: runs.map(textOf).join(''),
    struck: runs.filter((run) => isStruck(childOf(run, 'rPr'))).map(textOf),
  }
}

export function isStruck(font: XmlElement | undefined): boolean {
  const strike = childOf(font, 'strike')
  return strike !== undefined && !['0', 'false'].includes(strike.attributes.val ?? '')
}

export function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/gi, (_whole, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .toWellFormed()
}
