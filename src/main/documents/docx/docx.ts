// The parts of a Word document: its body, with the notes where they are referred to, then headers and footers.
import { decodeText } from '../../workspace/text.ts'
import type { Archive, Link } from '../archive.ts'
import { Lists } from './lists.ts'
import { Styles } from './styles.ts'
import { WordText, type WordDocument } from './text.ts'
import { linkedFrom, type Linked } from '../drawing.ts'
import { listNumber } from '../list-number.ts'
import { commentLine, labelled } from '../marked-text.ts'
import { childOf, descendantsOf, elementsOf, settingOf, switchOf, type XmlElement, isOn } from '../xml.ts'

/** A table comes row by row, so that a long one is never in memory as a tree. */
const BLOCKS = [
  'p',
  'tr',
  'sdt',
  'ins',
  'del',
  'oMathPara',
  'oMath',
  'AlternateContent',
  'altChunk',
  'sectPr',
]
const PAGES = new Map([
  ['first', ' of the first page'],
  ['even', ' of even pages'],
])

type Notes = Map<string, { element: XmlElement; linked: Linked }>

export async function* documentLines(archive: Archive, main: string): AsyncGenerator<string> {
  const links = (await archive.linksOf(main)).filter(({ part }) => archive.has(part))
  const read = async (wanted: string) => {
    const link = links.find(({ type }) => type === wanted)
    return link && archive.read(link.part)
  }
  const styles = new Styles(await read('styles'))
  const [settings] = elementsOf(await read('settings'), 'settings')
  const lists = new Lists(await read('numbering'), styles)
  const document = documentOf(styles, lists, await notesIn(archive, links), settings)
  const body = new WordText(document, await linkedFrom(archive, main))
  const sections: XmlElement[] = []
  for (const block of elementsOf(await archive.read(main), ...BLOCKS)) {
    sections.push(...(block.name === 'sectPr' ? [block] : descendantsOf(block, 'sectPr')))
    if (block.name === 'altChunk')
      yield await importedText(
        archive,
        links.find(({ id }) => id === block.attributes.id),
      )
    else yield body.of(block)
  }

  // Word keeps the headers for first and even pages when they are switched off.
  const isOff = new Map([
    ['first', !sections.some((section) => switchOf(section, 'titlePg'))],
    ['even', !switchOf(settings, 'evenAndOddHeaders')],
  ])
  const references = sections.flatMap(({ children }) => children)
  const margins = new Set<string>()
  for (const wanted of ['header', 'footer']) {
    for (const { id, part } of links.filter(({ type }) => type === wanted)) {
      const pages = references.find(({ attributes }) => attributes.id === id)?.attributes.type ?? ''
      if (isOff.get(pages)) continue
      const reader = new WordText(document, await linkedFrom(archive, part))
      const text = Array.from(elementsOf(await archive.read(part), ...BLOCKS), (block) => reader.of(block))
        .join('')
        .trim()
      if (text !== '') margins.add(`[The ${wanted}${PAGES.get(pages) ?? ''}]\n${text}\n`)
    }
  }
  yield* margins
}

async function notesIn(archive: Archive, links: Link[]): Promise<Notes> {
  const notes: Notes = new Map()
  for (const { type, part } of links) {
    if (!['footnotes', 'endnotes', 'comments'].includes(type)) continue
    const linked = await linkedFrom(archive, part)
    for (const element of elementsOf(await archive.read(part), type.slice(0, -1)))
      notes.set(`${element.name} ${element.attributes.id}`, { element, linked })
  }
  return notes
}

function documentOf(
  styles: Styles,
  lists: Lists,
  notes: Notes,
  settings: XmlElement | undefined,
): WordDocument {
  const counts = new Map<string, number>()
  const document: WordDocument = {
    styles,
    lists,
    noteOf({ name, attributes }, about) {
      const kind = name.replace('Reference', '')
      // A note with a mark of its own, such as a star, takes no number.
      const isNumbered = !isOn(attributes.customMarkFollows)
      const numbering = childOf(settings, `${kind}Pr`)
      const n = counts.get(kind) ?? Number(settingOf(numbering, 'numStart') ?? 1)
      if (isNumbered) counts.set(kind, n + 1)
      const format = settingOf(numbering, 'numFmt') ?? (kind === 'endnote' ? 'lowerRoman' : 'decimal')
      const label = isNumbered ? `${kind} ${listNumber(n, format)}` : kind
      const note = notes.get(`${kind} ${attributes.id}`)
      // Taken out first, since a note could refer to itself.
      notes.delete(`${kind} ${attributes.id}`)
      if (!note) return { mark: labelled(label), line: '' }
      const text = new WordText(document, note.linked).of(note.element)
      const line =
        kind === 'comment'
          ? commentLine(label, note.element.attributes.author, text, about)
          : labelled(label, text)
      return { mark: labelled(label), line }
    },
  }
  return document
}

/** Programs that make reports often store a web page, which Word takes in when it opens the file. */
async function importedText(archive: Archive, link: Link | undefined): Promise<string> {
  const ending = link?.part.split('.').at(-1) ?? ''
  if (!link || !/^(x?html?|mht(ml)?|txt)$/.test(ending))
    return '[An inserted file is not read. The document would have to be saved again in Word.]\n'
  const bytes = await archive.read(link.part)
  if (ending.startsWith('mht')) return `${await (await import('../eml.ts')).mailBody(bytes)}\n`
  const text = decodeText(Buffer.from(bytes))?.text ?? ''
  return `${ending === 'txt' ? text : (await import('../html-text.ts')).htmlText(text)}\n`
}
