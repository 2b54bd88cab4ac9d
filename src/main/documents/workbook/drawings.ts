// What lies over the cells: text boxes, tick boxes, charts and pictures.
import type { CellPlace } from '../../../shared/text/cells.ts'
import type { Archive, Link } from '../archive.ts'
import { box } from '../marked-text.ts'
import { childOf, descendantsOf, elementsOf, type XmlElement } from '../xml.ts'
import { noteAt, type Note } from './book.ts'

const ANCHORS = ['twoCellAnchor', 'oneCellAnchor', 'absoluteAnchor']
const TICKED: Record<string, string> = { CheckBox: 'Tick box', Radio: 'Option' }

export async function drawingNotes(archive: Archive, links: Link[], controls: XmlElement[]): Promise<Note[]> {
  const elementsAt = async (link: Link | undefined, ...names: string[]) =>
    link && archive.has(link.part) ? [...elementsOf(await archive.read(link.part), ...names)] : []
  const drawing = links.find(({ type }) => type === 'drawing')
  const drawn = drawing ? await archive.linksOf(drawing.part) : []
  const notes: Note[] = []
  const captions = new Map<string | undefined, string>()
  const controlIds = new Set(controls.map(({ attributes }) => attributes.shapeId))

  for (const anchor of preferred(await elementsAt(drawing, 'wsDr'), ...ANCHORS)) {
    const place = placeOf(anchor)
    for (const shape of preferred([anchor], 'sp', 'pic', 'graphicFrame')) {
      const { id, name = '', descr = '' } = descendantsOf(shape, 'cNvPr')[0]?.attributes ?? {}
      const [chart] = descendantsOf(shape, 'chart')
      const [diagram] = descendantsOf(shape, 'relIds')
      const linked = drawn.find((link) => link.id === (chart?.attributes.id ?? diagram?.attributes.dm))
      if (shape.name === 'pic') notes.push(noteAt('Picture (not shown)', place, descr))
      else if (chart) notes.push(noteAt('Chart', place, chartText(await elementsAt(linked, 'chart'))))
      else if (diagram)
        notes.push(noteAt('Diagram', place, (await elementsAt(linked, 'ptLst')).map(textOf).join('')))
      else if (shape.name === 'graphicFrame') notes.push(noteAt('Slicer or other object', place, name))
      else if (controlIds.has(id)) captions.set(id, textOf(shape))
      else if (textOf(shape) !== '') notes.push(noteAt('Text box', place, textOf(shape)))
    }
  }
  for (const control of controls.filter((each) => childOf(each, 'controlPr'))) {
    const { id, shapeId } = control.attributes
    const link = links.find((each) => each.id === id && each.type === 'ctrlProp')
    const { objectType = '', checked } = (await elementsAt(link, 'formControlPr'))[0]?.attributes ?? {}
    const caption = captions.get(shapeId) ?? ''
    const state = TICKED[objectType] ? `${box(checked === 'Checked')} ` : ''
    notes.push(noteAt(TICKED[objectType] ?? 'Control', placeOf(control), state + caption))
  }
  return notes
}

function placeOf(anchor: XmlElement): CellPlace | undefined {
  const [from] = descendantsOf(anchor, 'from')
  const at = (name: string) => Number(childOf(from, name)?.text ?? 0) + 1
  return from && { row: at('row'), column: at('col') }
}

function textOf(element: XmlElement | undefined): string {
  const lineOf = (paragraph: XmlElement) =>
    descendantsOf(paragraph, 't', 'br')
      .map(({ name, text }) => (name === 'br' ? '\n' : text))
      .join('')
  return descendantsOf(element, 'p').map(lineOf).filter(Boolean).join('\n').trim()
}

/** Its numbers are in the cells that it names. */
function chartText([chart]: XmlElement[]): string {
  const title = childOf(chart, 'title')
  const sources = descendantsOf(chart, 'val', 'yVal').flatMap((values) => descendantsOf(values, 'f'))
  const name = textOf(title) || descendantsOf(title, 'v')[0]?.text
  return [name, ...sources.map(({ text }) => `[=${text}]`)].filter(Boolean).join(' ')
}

/** Leaves out the stand-ins that are kept for older editions. */
function preferred(parents: XmlElement[], ...names: string[]): XmlElement[] {
  return parents
    .flatMap((parent) => descendantsOf(parent, 'Fallback', ...names))
    .filter(({ name }) => name !== 'Fallback')
}
