// A new PDF of some pages of another. Nothing of the other pages may come along: the part may be sent to someone else.
import {
  PDFArray,
  PDFDict,
  PDFDocument,
  PDFName,
  PDFObjectCopier,
  PDFPage,
  PDFPageLeaf,
  PDFPageTree,
  type PDFObject,
} from '@cantoo/pdf-lib'
import { kindOf } from '../../workspace/file-kind.ts'
import { Unreadable, type PagesRequest, type TakenPages, noSuchPage } from '../messages.ts'
import { dropUnusedResources } from './resources.ts'
import { wholePdf } from './whole.ts'

const name = (text: string) => PDFName.of(text)
/** What a page may keep besides these, such as an editor's private copy, can hold the whole document. */
const PAGE_KEYS = new Set(
  'Type Parent MediaBox CropBox BleedBox TrimBox ArtBox Rotate UserUnit Contents Resources Group Annots'
    .split(' ')
    .map(name),
)
const FORM_KEYS = ['DA', 'DR', 'Q', 'NeedAppearances'].map(name)

export async function takePages({ bytes, spans }: PagesRequest): Promise<TakenPages> {
  const source = await open(bytes)
  const all = source.getPages()
  if (all.length !== source.catalog.Pages().Count().asNumber()) throw new Error('some pages are missing')
  if (spans.some(([, last]) => last > all.length)) throw noSuchPage(all.length)
  const pages = [...new Set(spans.flatMap(([first, last]) => all.slice(first - 1, last)))]
  const form = cutLoose(source, pages)
  dropUnusedResources([...pages.map(({ node }) => node), form])

  const part = await PDFDocument.create({ updateMetadata: false })
  const { copy } = PDFObjectCopier.for(source.context, part.context)
  for (const page of pages) {
    const ref = copy(page.ref)
    const node = part.context.lookup(ref)
    if (node instanceof PDFPageLeaf) part.addPage(PDFPage.of(node, ref, part))
  }
  if (form.has(name('Fields'))) part.catalog.set(name('AcroForm'), copy(form))
  // Without this, hidden layers would show.
  const layers = source.catalog.get(name('OCProperties'))
  if (layers) part.catalog.set(name('OCProperties'), copy(layers))
  return { bytes: await part.save({ updateFieldAppearances: false }), total: all.length }
}

async function open(bytes: Uint8Array): Promise<PDFDocument> {
  if (kindOf(bytes) !== 'PDF') throw new Unreadable('it is not a PDF')
  const pdf = await PDFDocument.load(wholePdf(bytes), { ignoreEncryption: true, updateMetadata: false })
  if (pdf.isEncrypted) throw new Unreadable('it is encrypted. It would have to be saved without a password')
  return pdf
}

const dictsIn = (array: PDFObject | undefined): PDFDict[] =>
  array instanceof PDFArray
    ? array
        .asArray()
        .map((_, index) => array.lookup(index))
        .filter((entry) => entry instanceof PDFDict)
    : []

function leadsWithin(annotation: PDFDict): boolean {
  if (annotation.lookup(name('Subtype')) !== name('Link')) return false
  const action = annotation.lookup(name('A'))
  return !(action instanceof PDFDict) || action.lookup(name('S')) === name('GoTo')
}

/** Removes whatever leads from `pages` to the rest of the document. Returns the form, with their fields only. */
function cutLoose({ context, catalog }: PDFDocument, pages: PDFPage[]): PDFDict {
  const kept = new Set<PDFObject | undefined>(pages.map(({ node }) => node))
  for (const { node } of pages) {
    for (const key of PDFPageLeaf.InheritableEntries.map(name)) {
      const value = node.getInheritableAttribute(key)
      if (value) node.set(key, value)
    }
    for (const key of node.keys()) if (!PAGE_KEYS.has(key)) node.delete(key)
    for (const annotation of dictsIn(node.lookup(name('Annots'))).filter((one) => !leadsWithin(one))) {
      let field: PDFObject | undefined = annotation
      for (; field instanceof PDFDict && !kept.has(field); field = field.lookup(name('Parent')))
        kept.add(field)
    }
  }
  const keptOf = (owner: PDFDict, key: string) => {
    const list = owner.lookup(name(key))
    return list instanceof PDFArray ? list.asArray().filter((entry) => kept.has(context.lookup(entry))) : []
  }
  for (const owner of [...kept].filter((entry) => entry instanceof PDFDict)) {
    for (const key of ['Annots', 'Kids'])
      if (owner.has(name(key))) owner.set(name(key), context.obj(keptOf(owner, key)))
  }

  const form = context.obj({})
  const oldForm = catalog.AcroForm() ?? form
  const fields = keptOf(oldForm, 'Fields')
  if (fields.length > 0) form.set(name('Fields'), context.obj(fields))
  for (const [key, value] of oldForm.entries()) if (FORM_KEYS.includes(key)) form.set(key, value)

  // A button or a signature can refer to any of these. A reference to a missing object reads as null.
  for (const [ref, object] of context.enumerateIndirectObjects()) {
    if (!(object instanceof PDFDict) || kept.has(object)) continue
    const isPage = object instanceof PDFPageLeaf || object instanceof PDFPageTree
    const isAnnotationOrField = ['Rect', 'FT', 'T'].some((key) => object.has(name(key)))
    if (isPage || isAnnotationOrField || object === catalog) context.delete(ref)
  }
  for (const { node } of pages) node.delete(name('Parent'))
  return form
}
