// Changes XML in place, so that all around a change keeps its bytes. Text is raw, as `rawXml` gives it.
import { type Span, spansOf } from '../workbook/spans.ts'

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }
const ATTRIBUTE = /\s+([^\s=/>]+)\s*=\s*("[^"]*"|'[^']*')/g
const OPENING_TAG = /^<([^\s/>]+)((?:\s+[^\s=/>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(\/?)>/

export const escaped = (text: string): string =>
  Buffer.from(text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? '')).toString('latin1')

export function unescapedRaw(raw: string): string {
  const named = new Map([...Object.entries(ENTITIES).map(([a, b]) => [b, a] as const), ['&apos;', "'"]])
  return Buffer.from(raw, 'latin1')
    .toString()
    .replace(/&#(x?[\da-f]+);|&\w+;/gi, (entity, code?: string) =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (named.get(entity) ?? entity),
    )
}

/** Excel's own way to hold what XML cannot. An attribute would also lose its tabs and line ends. */
export function coded(text: string, isAttribute = false): string {
  const code = (character: string) =>
    `_x${character.charCodeAt(0).toString(16).padStart(4, '0').toUpperCase()}_`
  const held = text.replace(/_(?=x[\dA-F]{4}_)|[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/giu, code)
  return isAttribute ? escaped(held.replace(/[\t\n]/g, code)).replaceAll('"', '&quot;') : escaped(held)
}

/** One element, which can be changed and written out again. Attribute values and `inner` are raw. */
export class Element {
  readonly tag: string
  #attributes: string
  inner: string

  constructor(raw: string) {
    const [opening, tag = '', attributes = '', slash] = OPENING_TAG.exec(raw) ?? []
    if (!opening) throw new Error('a tag is malformed')
    this.tag = tag
    this.#attributes = attributes
    this.inner = slash ? '' : raw.slice(opening.length, raw.lastIndexOf('</'))
  }

  /** With its colon, if there is one. */
  get prefix(): string {
    return this.tag.slice(0, this.tag.indexOf(':') + 1)
  }

  get(name: string): string | undefined {
    if (!this.#attributes.includes(name)) return undefined
    for (const [, key, value] of this.#attributes.matchAll(ATTRIBUTE))
      if (key === name) return value?.slice(1, -1)
    return undefined
  }

  /** Undefined takes it away. */
  set(name: string, value: string | number | undefined): this {
    const written = value === undefined ? '' : ` ${name}="${value}"`
    if (this.get(name) === undefined) this.#attributes += written
    else
      this.#attributes = this.#attributes.replace(ATTRIBUTE, (whole, key) => (key === name ? written : whole))
    return this
  }

  /** A new element in the same namespace. */
  make(name: string, inner = ''): Element {
    const made = new Element(`<${this.prefix}${name}/>`)
    made.inner = inner
    return made
  }

  all(name: string): Element[] {
    return Array.from(spansOf(this.inner, name), (span) => elementAt(this.inner, span))
  }

  first(name: string): Element | undefined {
    const [span] = spansOf(this.inner, name)
    return span && elementAt(this.inner, span)
  }

  /** Changes each element of that name within it. One for which `change` returns false is removed. */
  update(name: string, change: (element: Element, index: number) => unknown): this {
    this.inner = updated(this.inner, name, change)
    return this
  }

  append(child: Element): this {
    this.inner += child.toString()
    return this
  }

  toString(): string {
    const opening = `<${this.tag}${this.#attributes}`
    return this.inner === '' ? `${opening}/>` : `${opening}>${this.inner}</${this.tag}>`
  }
}

export const elementAt = (raw: string, { start, end }: Span): Element => new Element(raw.slice(start, end))

export function updated(
  raw: string,
  name: string,
  change: (element: Element, index: number) => unknown,
): string {
  let [result, done, index] = ['', 0, 0]
  for (const span of spansOf(raw, name)) {
    const element = elementAt(raw, span)
    const before = element.toString()
    const after = change(element, index++) === false ? '' : element.toString()
    if (after === before) continue
    result += raw.slice(done, span.start) + after
    done = span.end
  }
  return result + raw.slice(done)
}
