// The text of Word's paragraphs and tables, in the body or in a header or note.
import { Fields, withAnchor } from './fields.ts'
import type { Lists } from './lists.ts'
import type { Styles } from './styles.ts'
import { drawingSign, type Linked } from '../drawing.ts'
import { officeEquation } from '../equation.ts'
import {
  box,
  EMPTY_FIELD,
  labelled,
  PLAIN,
  sign,
  textOfPieces,
  withAsides,
  withMarks,
  type Look,
  type Piece,
} from '../marked-text.ts'
import { inFont, symbolOf } from '../symbol-fonts.ts'
import { innerRow, MERGED_UP, tableRow } from '../table-row.ts'
import { childOf, descendantsOf, settingOf, switchOf, type XmlElement } from '../xml.ts'

/** Word's own limit. */
const MAX_COLUMNS = 63
const FIELD_KINDS = new Set([
  'checkbox',
  'text',
  'richText',
  'date',
  'dropDownList',
  'comboBox',
  'placeholder',
])
const SIGNS = new Map([
  ['tab', '\t'],
  ['ptab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['noBreakHyphen', '-'],
])

/** What all the parts of one document share. */
export interface WordDocument {
  styles: Styles
  lists: Lists
  /** The mark that stands in the text for a note or comment, and the line that gives it. */
  noteOf(reference: XmlElement, about: string): { mark: string; line: string }
}

interface Context extends Look {
  paragraphStyles: XmlElement[]
  font?: string | undefined
  isInCell?: boolean
  /** In a tick box, whose own character could be any. */
  box?: string
}

export class WordText {
  readonly #document: WordDocument
  readonly #linked: Linked
  readonly #fields = new Fields()
  /** Text boxes and notes, which follow their paragraph or row so as not to break it up. */
  readonly #asides: string[] = []
  /** The words that each comment is about, and those of the comments that are still open. */
  readonly #about = new Map<string | undefined, string[]>()
  readonly #commented = new Map<string | undefined, string[]>()

  constructor(document: WordDocument, linked: Linked) {
    this.#document = document
    this.#linked = linked
  }

  of(block: XmlElement): string {
    const text = textOfPieces(this.#pieces(block, { ...PLAIN, paragraphStyles: [] }))
    return withAsides(text, this.#asides.splice(0))
  }

  #inside({ children }: XmlElement, context: Context): Piece[] {
    return children.flatMap((child) => this.#pieces(child, context))
  }

  #pieces(element: XmlElement, context: Context): Piece[] {
    const { name, attributes } = element
    // Settings hold tab stops, which are no tabs.
    if (name.endsWith('Pr')) return []
    switch (name) {
      case 'p':
        return [{ ...PLAIN, text: `${this.#paragraph(element, context)}\n` }]
      case 'tr':
        return [{ ...PLAIN, text: `${this.#row(element, context)}\n` }]
      case 'r': {
        const { marks, font } = this.#document.styles.lookOf(childOf(element, 'rPr'), context.paragraphStyles)
        return this.#inside(element, { ...withMarks(context, ...marks), font })
      }
      case 't':
      case 'delText':
        return this.#words(inFont(element.text, context.font), context)
      case 'sym':
      case 'symEx':
        return this.#words(symbolOf(parseInt(attributes.char ?? '', 16), attributes.font), context)
      case 'ins':
      case 'moveTo':
        return this.#inside(element, withMarks(context, 'inserted'))
      case 'del':
      case 'moveFrom':
        return this.#inside(element, withMarks(context, 'deleted'))
      case 'hyperlink':
        return this.#inside(element, {
          ...context,
          link: withAnchor(this.#linked.get(attributes.id), attributes.anchor),
        })
      case 'sdt': {
        const inner = inControl(element, context)
        const pieces = this.#inside(element, inner)
        const isEmpty = pieces.every(({ text }) => text.trim() === '' && !text.includes('\n'))
        // Google Docs wraps comments and changes in controls of no kind.
        const isField = childOf(element, 'sdtPr')?.children.some((setting) => FIELD_KINDS.has(setting.name))
        return isField && isEmpty ? this.#sign(inner.box ?? EMPTY_FIELD, context) : pieces
      }
      case 'fldSimple':
        this.#fields.begin()
        this.#fields.addCode(attributes.instr ?? '')
        this.#fields.separate()
        return [...this.#inside(element, context), ...this.#fields.end(context)]
      case 'fldChar':
        if (attributes.fldCharType === 'begin') this.#fields.begin(childOf(element, 'ffData'))
        if (attributes.fldCharType === 'separate') this.#fields.separate()
        return attributes.fldCharType === 'end' ? this.#fields.end(context) : []
      case 'instrText':
      case 'delInstrText':
        this.#fields.addCode(element.text)
        return []
      case 'oMathPara':
        return this.#inside(element, context).flatMap((piece, at) =>
          at > 0 ? [sign('\n', context), piece] : piece,
        )
      case 'oMath':
        return this.#sign(officeEquation(element), context)
      case 'ruby': {
        const [guide = [], text = []] = descendantsOf(element, 'rt', 'rubyBase').map((part) =>
          this.#inside(part, context),
        )
        return [...text, sign(`(${textOfPieces(guide)})`, context)]
      }
      case 'AlternateContent':
        // The same thing twice, for newer and older programs.
        for (const version of element.children) {
          const asides = this.#asides.length
          const pieces = this.#inside(version, context)
          if (pieces.some(({ text }) => text !== '') || this.#asides.length > asides) return pieces
        }
        return []
      case 'drawing':
      case 'pict':
      case 'object':
        return this.#drawing(element, context)
      case 'commentRangeStart': {
        const words: string[] = []
        this.#about.set(attributes.id, words)
        this.#commented.set(attributes.id, words)
        return []
      }
      case 'commentRangeEnd':
        this.#commented.delete(attributes.id)
        return []
      case 'commentReference':
      case 'footnoteReference':
      case 'endnoteReference': {
        const { mark, line } = this.#document.noteOf(element, this.#about.get(attributes.id)?.join('') ?? '')
        if (line !== '')
          this.#asides.push(
            textOfPieces([sign(line, { marks: context.marks.filter((found) => found === 'deleted') })]),
          )
        return this.#sign(mark, context)
      }
      default: {
        const text = SIGNS.get(name)
        return text ? this.#sign(text, context) : this.#inside(element, context)
      }
    }
  }

  #words(text: string, context: Context): Piece[] {
    if (context.box && text.trim() !== '') return this.#sign(context.box, context)
    for (const words of this.#commented.values()) words.push(text)
    return this.#fields.show({ text, marks: context.marks, link: context.link })
  }

  #sign(text: string, context: Context): Piece[] {
    return this.#fields.show(sign(text, context))
  }

  #paragraph(paragraph: XmlElement, context: Context): string {
    const { styles, lists } = this.#document
    const settings = childOf(paragraph, 'pPr')
    const paragraphStyles = styles.ofParagraph(settings)
    const end = childOf(settings, 'rPr')
    const isGone =
      childOf(end, 'del') ||
      childOf(end, 'moveFrom') ||
      styles.lookOf(end, paragraphStyles).marks.includes('hidden')
    const isBreak = childOf(settings, 'sectPr') && !childOf(paragraph, 'r')
    const label = isGone || isBreak ? '' : lists.next(settings)
    const text = textOfPieces(this.#inside(paragraph, { ...context, paragraphStyles }))
    for (const words of this.#commented.values()) words.push(' ')
    return label + text
  }

  #row(row: XmlElement, context: Context): string {
    const settings = childOf(row, 'trPr')
    const look = withMarks(
      context,
      childOf(settings, 'del') && 'deleted',
      childOf(settings, 'ins') && 'inserted',
      switchOf(settings, 'hidden') && 'hidden',
    )
    const cells = [
      ...blanks(settingOf(settings, 'gridBefore')),
      ...this.#cells(row, { ...look, isInCell: true }),
    ]
    return context.isInCell ? innerRow(cells) : tableRow(cells)
  }

  /** A form wraps its cells in other elements. */
  #cells(element: XmlElement, context: Context): string[] {
    if (element.name !== 'tc') {
      const inner = element.name === 'sdt' ? inControl(element, context) : context
      return element.children.flatMap((child) => this.#cells(child, inner))
    }
    const settings = childOf(element, 'tcPr')
    const isMerged = childOf(settings, 'vMerge') && settingOf(settings, 'vMerge') !== 'restart'
    const text = isMerged ? MERGED_UP : textOfPieces(this.#inside(element, context)).trim()
    return [text, ...blanks(settingOf(settings, 'gridSpan')).slice(1)]
  }

  #drawing(drawing: XmlElement, context: Context): Piece[] {
    const [control] = descendantsOf(drawing, 'control')
    if (control)
      return this.#sign(labelled('form control, whose answer is not read', control.attributes.name), context)
    const boxes = descendantsOf(drawing, 'txbxContent', 'textpath').map((content) =>
      content.name === 'textpath'
        ? (content.attributes.string ?? '')
        : new WordText(this.#document, this.#linked).of(content),
    )
    for (const text of boxes.filter((found) => found.trim() !== ''))
      this.#asides.push(textOfPieces([sign(labelled('text box', text), context)]))
    const outside = withoutBoxes(drawing)
    const [properties] = descendantsOf(outside, 'docPr', 'shape')
    const link = this.#linked.get(childOf(properties, 'hlinkClick')?.attributes.id) ?? context.link
    return this.#sign(drawingSign(outside, properties, this.#linked), { ...context, link })
  }
}

/** Inside a content control, which is a field of a newer form. */
function inControl(control: XmlElement, context: Context): Context {
  const settings = childOf(control, 'sdtPr')
  const tick = childOf(settings, 'checkbox')
  if (tick) return { ...context, box: box(switchOf(tick, 'checked') ?? false) }
  if (switchOf(settings, 'showingPlcHdr')) return withMarks(context, 'placeholder')
  return withMarks(context, (childOf(settings, 'dropDownList') ?? childOf(settings, 'comboBox')) && 'choice')
}

function withoutBoxes(element: XmlElement): XmlElement {
  return {
    ...element,
    children: element.children.filter(({ name }) => name !== 'txbxContent').map(withoutBoxes),
  }
}

function blanks(count: string | undefined): string[] {
  return Array.from({ length: Math.min(Number(count ?? 0), MAX_COLUMNS) }, () => '')
}
