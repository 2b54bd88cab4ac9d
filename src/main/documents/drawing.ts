// Pictures, charts and diagrams, which Word and PowerPoint store alike.
import type { Archive } from './archive.ts'
import { labelled } from './marked-text.ts'
import { innerRow } from './table-row.ts'
import { childOf, descendantsOf, elementsOf, type XmlElement } from './xml.ts'

/** By the id of a link: its address, or the text of the chart or diagram that it leads to. */
export type Linked = Map<string | undefined, string>

export async function linkedFrom(archive: Archive, from: string): Promise<Linked> {
  const linked: Linked = new Map()
  for (const { id, type, part, target } of await archive.linksOf(from)) {
    if (type === 'hyperlink') linked.set(id, target)
    if (!archive.has(part)) continue
    if (type === 'chart') linked.set(id, chartText(await archive.read(part)))
    if (type === 'diagramData') linked.set(id, diagramText(await archive.read(part)))
  }
  return linked
}

/** Of a drawing that is not text. `properties` holds its alternative text. */
export function drawingSign(drawing: XmlElement, properties: XmlElement | undefined, linked: Linked): string {
  const { title, descr, alt } = properties?.attributes ?? {}
  const description = [...new Set([title, descr, alt])].filter(Boolean).join(': ').replace(/\s+/g, ' ')
  const [content] = descendantsOf(drawing, 'chart', 'relIds')
  if (content) {
    const text = linked.get(content.attributes.id ?? content.attributes.dm)
    return labelled(content.name === 'chart' ? 'chart' : 'diagram', `${description}\n${text ?? ''}`)
  }
  const [object] = descendantsOf(drawing, 'OLEObject', 'oleObj')
  if (object)
    return labelled('embedded object, not read', object.attributes.ProgID ?? object.attributes.progId)
  if (descendantsOf(drawing, 'blip', 'imagedata').length > 0) return labelled('picture', description)
  return description && labelled('drawing', description)
}

const wordsOf = (element: XmlElement | undefined) =>
  descendantsOf(element, 'p', 'v')
    .map((line) => (line.name === 'v' ? [line] : descendantsOf(line, 't')).map(({ text }) => text).join(''))
    .join(' ')
    .trim()

const diagramText = (xml: Uint8Array) => Array.from(elementsOf(xml, 'pt'), wordsOf).filter(Boolean).join('\n')

/** The titles, and a row for each series. */
function chartText(xml: Uint8Array): string {
  const lines = Array.from(elementsOf(xml, 'title', 'ser'), (element) => {
    if (element.name === 'title') return wordsOf(element)
    const pointsOf = (...names: string[]) => descendantsOf(descendantsOf(element, ...names)[0], 'pt')
    const labels = Map.groupBy(pointsOf('cat', 'xVal'), ({ attributes }) => attributes.idx)
    const values = pointsOf('val', 'yVal').map((point) => {
      const label = labels.get(point.attributes.idx)?.map(wordsOf).join(' ')
      return label ? `${label}: ${wordsOf(point)}` : wordsOf(point)
    })
    return innerRow([wordsOf(childOf(element, 'tx')), ...values])
  })
  return lines.filter(Boolean).join('\n')
}
