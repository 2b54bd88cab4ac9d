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
}

const unprefixed = (name: string) => name.slice(name.indexOf(':') + 1)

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
    const element: XmlElement = { name, attributes: {}, children: [], text: '' }
    for (const [key, value] of Object.entries(tag.attributes)) element.attributes[unprefixed(key)] = value
    open.at(-1)?.children.push(element)
    if (open.push(element) > MAX_XML_DEPTH) throw new Unreadable(`it is nested over ${MAX_XML_DEPTH} deep`)
  })
  parser.on('text', addText)
  parser.on('cdata', addText)
  parser.on('closetag', () => {
    const element = open.pop()
    if (element && open.length === 0) finished.push(element)
  })
  const decoder = new TextDecoder(xml[0] === 0xff ? 'utf-16le' : xml[0] === 0xfe ? 'utf-16be' : 'utf-8')
  for (let at = 0; at < xml.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(xml.subarray(at, at + CHUNK_BYTES), { stream: true }))
    yield* finished.splice(0)
  }
  parser.close()
}

export function childOf(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return element?.children.find((child) => child.name === name)
}
