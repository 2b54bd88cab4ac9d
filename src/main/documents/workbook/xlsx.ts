// Gathers what a person sees of an .xlsx besides its cells.
import {
  columnLetters,
  parseAddress,
  parseRange,
  WHOLE_SHEET,
  type CellRange,
} from '../../../shared/text/cells.ts'
import type { Archive, Link } from '../archive.ts'
import { childOf, childrenOf, descendantsOf, elementsOf, type XmlElement, isOn } from '../xml.ts'
import { commentMark, cornerOf, mergedMark, type Book, type Grid, type Mark, type Note } from './book.ts'
import { drawingNotes } from './drawings.ts'
import type { Row } from './rows.ts'
import { richText, unescaped } from './strings.ts'
import { validationNotes } from './validations.ts'
import { openWorkbook, type Sheet, type Workbook } from './workbook.ts'

const AROUND_ROWS = [
  'col',
  'mergeCell',
  'hyperlink',
  'autoFilter',
  'dataValidation',
  'sheetProtection',
  'oddHeader',
  'oddFooter',
  'control',
]

export async function openXlsx(archive: Archive): Promise<Book> {
  const workbook = await openWorkbook(archive)
  const opened = new Map<Sheet, Promise<Grid>>()
  const gridOf = (sheet: Sheet) => {
    const grid = opened.get(sheet) ?? openGrid(archive, workbook, sheet, gridOf)
    opened.set(sheet, grid)
    return grid
  }
  const names = workbook.names.filter(({ name, isHidden }) => !isHidden && !name.startsWith('_xl'))
  return {
    sheets: workbook.sheets.map((sheet) => ({
      name: sheet.name,
      isHidden: sheet.state !== 'visible',
      grid: () => gridOf(sheet),
    })),
    notes: namesNotes(names.map(({ name, formula }) => `${name} [=${formula}]`)),
  }
}

/** Old workbooks gather thousands, which would fill the first page. */
function namesNotes(names: string[], most = 50): Note[] {
  const label = names.length > most ? `Names, ${most} of ${names.length}` : 'Names'
  return names.length > 0 ? [{ label, text: names.slice(0, most).join(', ') }] : []
}

async function openGrid(
  archive: Archive,
  workbook: Workbook,
  sheet: Sheet,
  gridOf: (sheet: Sheet) => Promise<Grid>,
): Promise<Grid> {
  const contents = await workbook.contentsOf(sheet)
  const around = contents.around(...AROUND_ROWS)
  const named = (wanted: string) => around.filter(({ name }) => name === wanted)
  const rows: Row[] = []
  for (const row of contents.rows()) if (row.isFilled) rows.push(row)
  const hiddenColumns = named('col')
    .filter(({ attributes: { hidden, width } }) => isOn(hidden) || Number(width) === 0)
    .map(({ attributes: { min, max } }) => ({ ...WHOLE_SHEET, left: Number(min), right: Number(max) }))

  async function extras() {
    const links = sheet.part === undefined ? [] : await archive.linksOf(sheet.part)
    const tables = await linkedElements(archive, links, 'table', 'table')
    const pivots = await linkedElements(archive, links, 'pivotTable', 'location')
    const filters = [...named('autoFilter'), ...tables.flatMap((table) => childrenOf(table, 'autoFilter'))]
    return {
      marks: [
        ...named('mergeCell').flatMap(rangesOf).map(mergedMark),
        ...named('hyperlink').flatMap((link) => linkMarks(link, links)),
        ...(await commentMarks(archive, workbook, links)),
      ],
      notes: [
        ...named('sheetProtection')
          .filter(({ attributes }) => isOn(attributes.sheet))
          .map(() => ({ label: 'Protected', text: '' })),
        ...[...named('oddHeader'), ...named('oddFooter')].flatMap(marginNotes),
        ...tables.map((table) => noteOn('Table', table, table.attributes.displayName ?? '')),
        ...pivots.map((pivot) => noteOn('Pivot table (as last refreshed)', pivot, '')),
        ...filters.flatMap(filterNotes),
        ...(await validationNotes(named('dataValidation'), workbook, sheet, gridOf)),
        ...(await drawingNotes(archive, links, named('control'))),
      ],
    }
  }
  return { rows, hiddenColumns, extras }
}

async function linkedElements(archive: Archive, links: Link[], type: string, ...names: string[]) {
  const found: XmlElement[][] = []
  for (const { part } of links.filter((link) => link.type === type && archive.has(link.part)))
    found.push([...elementsOf(await archive.read(part), ...names)])
  return found.flat()
}

const rangesOf = ({ attributes }: XmlElement): CellRange[] =>
  [parseRange(attributes.ref ?? '')].filter((range) => range !== undefined)

const noteOn = (what: string, element: XmlElement, text: string): Note => ({
  label: `${what} in ${element.attributes.ref}`,
  text,
  ranges: rangesOf(element),
})

function filterNotes(filter: XmlElement): Note[] {
  const left = rangesOf(filter)[0]?.left ?? 1
  const columns = childrenOf(filter, 'filterColumn')
    .filter(({ children }) => children.length > 0)
    .map(({ attributes }) => columnLetters(left + Number(attributes.colId)))
  return columns.length > 0 ? [noteOn('Filter', filter, `hides rows by column ${columns.join(', ')}`)] : []
}

/** Its codes, such as &P and &"Arial,Bold", place and style the text. */
function marginNotes({ name, text }: XmlElement): Note[] {
  const words = unescaped(text)
    .replace(/&(?:&|"[^"]*"|K[\dA-F+-]{6}|\d+|[A-Z])/g, (code) => (code === '&&' ? '&' : ' '))
    .replace(/\s+/g, ' ')
    .trim()
  const label = name === 'oddHeader' ? 'Printed header' : 'Printed footer'
  return /^(page( of)?)?\W*$/i.test(words) && !/[^\p{ASCII}]/u.test(words) ? [] : [{ label, text: words }]
}

function linkMarks(element: XmlElement, links: Link[]): Mark[] {
  const { id, location } = element.attributes
  const target = [links.find((link) => link.id === id)?.target, location].filter(Boolean).join('#')
  return target ? rangesOf(element).map((range) => ({ ...cornerOf(range), text: `link: ${target}` })) : []
}

async function commentMarks(archive: Archive, workbook: Workbook, links: Link[]): Promise<Mark[]> {
  const threads = await linkedElements(archive, links, 'threadedComment', 'threadedComment')
  const ofWorkbook = threads.length > 0 ? await archive.linksOf(workbook.part) : []
  const people = await linkedElements(archive, ofWorkbook, 'person', 'person')
  const lists = await linkedElements(archive, links, 'comments', 'authors', 'comment')
  const authors = lists
    .filter(({ name }) => name === 'authors')
    .flatMap((list) => descendantsOf(list, 'author'))
  // For older editions, a thread is also kept as a note that begins with a page of apology.
  const threaded = new Set(threads.map(({ attributes }) => attributes.ref))
  const notes = lists.filter(({ name, attributes }) => name === 'comment' && !threaded.has(attributes.ref))
  return [...threads, ...notes].flatMap((comment) => {
    const { ref = '', personId, authorId, done } = comment.attributes
    const [place, body] = [parseAddress(ref.split(':')[0] ?? ''), childOf(comment, 'text')]
    if (!place || !body) return []
    const author =
      authors[Number(authorId)]?.text ??
      people.find(({ attributes }) => attributes.id === personId)?.attributes.displayName
    const text = comment.name === 'comment' ? richText(body).text : body.text
    const unsigned = text.startsWith(`${author}:`) ? text.slice(`${author}:`.length) : text
    const mark = commentMark(place, author, unsigned)
    return isOn(done) ? { ...mark, text: `resolved ${mark.text}` } : mark
  })
}
