import { SaxesParser } from 'saxes'
import { MAX_XML_DEPTH } from './limits.ts'
import { Unreadable } from './messages.ts'

const CHUNK_BYTES = 64 * 1024

/** Names have no prefix, since each program that writes these files chooses its own. */
export interface XmlElement {
  name: string
  attributes: Record<string, string | undefined>
  children: XmlElement[]
  text: string
  /** How much of its parent's text comes before it. */
  at?: number
}

const unprefixed = (name: string) => name.slice(name.indexOf(':') + 1)

/** Nothing for UTF-8. */
export const wideEncodingOf = ([first]: Uint8Array): string | undefined =>
  first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : undefined

/** Each outermost element with one of these names, as it is reached: a sheet is never in memory as a tree. */
export function* elementsOf(xml: Uint8Array | undefined, ...names: string[]): Generator<XmlElement> {
  if (!xml) return
  const parser = new SaxesParser()
  const open: XmlElement[] = []
  const finished: XmlElement[] = []
  const addText = (text: string) => {
    const element = open.at(-1)
    if (element) element.text += text
  }
  parser.on('opentag', (tag) => {
    const name = unprefixed(tag.name)
    if (open.length === 0 && !names.includes(name)) return
    const element: XmlElement = {
      name,
      attributes: {},
      children: [],
      text: '',
      at: open.at(-1)?.text.length ?? 0,
    }
    for (const [key, value] of Object.entries(tag.attributes)) {
      // A slide has both `id` and `r:id`, in either order, and the second is its link.
      if (!key.includes(':')) element.attributes[key] ??= value
      else if (!key.startsWith('xmlns:')) element.attributes[unprefixed(key)] = value
    }
    open.at(-1)?.children.push(element)
    if (open.push(element) > MAX_XML_DEPTH) throw new Unreadable(`it is nested over ${MAX_XML_DEPTH} deep`)
  })
  parser.on('text', addText)
  parser.on('cdata', addText)
  parser.on('closetag', () => {
    const element = open.pop()
    if (element && open.length === 0) finished.push(element)
  })
  const decoder = new TextDecoder(wideEncodingOf(xml))
  for (let at = 0; at < xml.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(xml.subarray(at, at + CHUNK_BYTES), { stream: true }))
    yield* finished.splice(0)
  }
  parser.close()
}

export function childOf(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.find((child) => child.name === name)
}

export function childrenOf(element: XmlElement | undefined, name: string): XmlElement[] {
  return element?.children.filter((child) => child.name === name) ?? []
}

/** The outermost elements with one of these names, at any depth. */
export function descendantsOf(element: XmlElement | undefined, ...names: string[]): XmlElement[] {
  return (element?.children ?? []).flatMap((child) =>
    names.includes(child.name) ? child : descendantsOf(child, ...names),
  )
}

/** Office keeps most settings as `<name val="…"/>`. */
export function settingOf(element: XmlElement | undefined, name: string): string | undefined {
  return childOf(element, name)?.attributes.val
}

export const isOn = (attribute = ''): boolean => ['1', 'true', 'on'].includes(attribute)
export const isOff = (attribute = ''): boolean => ['0', 'false', 'off'].includes(attribute)

/** A switch that is there is on, unless it says otherwise. */
export function switchOf(element: XmlElement | undefined, name: string): boolean | undefined {
  const found = childOf(element, name)
  return found && !isOff(found.attributes.val)
}
