// Finds elements without parsing them, which is many times faster, so that a page parses only its own.
import { elementsOf, type XmlElement, wideEncodingOf } from '../xml.ts'

export interface Span {
  start: number
  /** Where the opening tag ends. */
  inside: number
  end: number
}

/** UTF-8 with one character a byte: quick to make, and every tag can still be found. */
export function rawXml(xml: Uint8Array): string {
  const wide = wideEncodingOf(xml)
  const bytes = wide ? Buffer.from(new TextDecoder(wide).decode(xml)) : xml
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1')
}

/** The pattern of an opening tag's start, whatever its prefix. */
export const opening = (names: string): string => `<(?:[\\w.-]+:)?(?:${names})(?=[\\s/>])`

/** Each element of this name, which must be one that never holds another of its own. */
export function* spansOf(raw: string, name: string): Generator<Span> {
  // Looking for the name, then behind it, is four times as fast as stopping at every tag.
  const tags = new RegExp(
    `!(?<=<!)(?:--[^]*?(?:-->|$)|\\[CDATA\\[[^]*?(?:\\]\\]>|$))|${name}(?=[\\s/>])(?<=<(/?)(?:[\\w.-]+:)?${name})[^>]*>`,
    'g',
  )
  let open: Span | undefined
  for (const { 0: tag, 1: slash, index } of raw.matchAll(tags)) {
    if (slash === undefined) continue
    const end = index + tag.length
    if ((slash === '/') !== (open !== undefined)) throw new Error(`a ${name} tag has no partner`)
    open ??= { start: raw.lastIndexOf('<', index), inside: end, end }
    if (slash === '' && !tag.endsWith('/>')) continue
    yield { ...open, end }
    open = undefined
  }
  if (open) throw new Error(`a ${name} tag has no partner`)
}

export const elementsIn = (raw: string, ...names: string[]): XmlElement[] => [
  ...elementsOf(Buffer.from(raw, 'latin1'), ...names),
]
