// Many programs give every page one list of all the document's pictures, so a copied page would bring them all.
import {
  decodePDFRawStream,
  PDFArray,
  PDFDict,
  PDFName,
  PDFPageLeaf,
  PDFRawStream,
  PDFStream,
  type PDFObject,
} from '@cantoo/pdf-lib'

const RESOURCES = PDFName.of('Resources')
/** Colour spaces stay, since some are used without being named. */
const NAMED_KINDS = new Set(['XObject', 'Pattern', 'Shading', 'ExtGState', 'Font', 'Properties'])
const NAME = /\/([^\0\t\n\f\r ()<>[\]{}/%]*)/g

const dictOf = (object: PDFObject | undefined): PDFDict | undefined =>
  object instanceof PDFStream ? object.dict : object instanceof PDFDict ? object : undefined

function childrenOf(object: PDFObject | undefined): (PDFObject | undefined)[] {
  if (object instanceof PDFArray) return object.asArray().map((_, index) => object.lookup(index))
  const dict = dictOf(object)
  return dict?.keys().map((key) => dict.lookup(key)) ?? []
}

/** The streams of drawing commands in a page, a form, a pattern or a font that draws its own letters. */
function drawingsOf(owner: PDFObject | undefined): (PDFObject | undefined)[] {
  if (owner instanceof PDFPageLeaf) {
    const contents = owner.lookup(PDFName.of('Contents'))
    if (contents instanceof PDFArray) return childrenOf(contents)
    return owner.has(PDFName.of('Contents')) ? [contents] : []
  }
  const dict = dictOf(owner)
  if (owner instanceof PDFStream) return dict?.has(PDFName.of('BBox')) ? [owner] : []
  return childrenOf(dict?.lookup(PDFName.of('CharProcs')))
}

/** Any name counts, even one inside a text: to keep too much is better than to lose what is drawn. */
function namesIn(owner: PDFObject | undefined): PDFName[] {
  return drawingsOf(owner).flatMap((stream) => {
    if (!(stream instanceof PDFRawStream)) throw new Error('the content of a page is missing')
    const commands = Buffer.from(decodePDFRawStream(stream).decode()).toString('latin1')
    return [...new Set(commands.match(NAME))].map((found) => PDFName.of(found.slice(1)))
  })
}

function usedBy(owner: PDFObject, resources: PDFDict): PDFDict {
  const used = resources.clone()
  const lists = resources.keys().flatMap((kind) => {
    const all = resources.lookup(kind)
    if (!NAMED_KINDS.has(kind.decodeText()) || !(all instanceof PDFDict)) return []
    const some = resources.context.obj({})
    used.set(kind, some)
    return [{ all, some }]
  })
  const names = new Set(namesIn(owner))
  for (const name of names) {
    for (const { all, some } of lists) {
      const entry = all.get(name)
      if (!entry) continue
      some.set(name, entry)
      const resource = all.lookup(name)
      if (!resource) throw new Error('a picture or a font of a page is missing')
      // One with no list of its own draws from its owner's.
      if (!dictOf(resource)?.has(RESOURCES)) for (const inner of namesIn(resource)) names.add(inner)
    }
  }
  return used
}

/** Gives everything that can be reached from `roots` a list of only the resources that it names. */
export function dropUnusedResources(roots: PDFObject[]): void {
  const reached = new Set<PDFObject | undefined>(roots)
  for (const object of reached) {
    const dict = dictOf(object)
    const resources = dict?.lookup(RESOURCES)
    if (object && resources instanceof PDFDict) dict?.set(RESOURCES, usedBy(object, resources))
    for (const child of childrenOf(object)) reached.add(child)
  }
}
