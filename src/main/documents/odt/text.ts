// The text of OpenDocument's paragraphs, lists and tables.
import { levelOf } from '../list-number.ts'
import {
  box,
  commentLine,
  EMPTY_FIELD,
  labelled,
  sign,
  textOfPieces,
  withAsides,
  withMarks,
  type Look,
  type Piece,
} from '../marked-text.ts'
import { controlAnswer, fieldAnswer } from './forms.ts'
import { marksOf, type Counts, type OpenStyles, type TextSettings } from './styles.ts'
import { inFont } from '../symbol-fonts.ts'
import { innerRow, MERGED_UP, tableRow } from '../table-row.ts'
import { childOf, descendantsOf, type XmlElement } from '../xml.ts'

const MAX_REPEATS = 1000

interface Context extends Look {
  settings: TextSettings
  isInParagraph?: boolean
  /** In a table's cell: how many more rows each column of a table inside it is merged with. */
  merged?: number[]
  list?: { style: string | undefined; counts: Counts; depth: number }
}

const START: Context = { marks: [], settings: {} }
const line = (text: string): Piece => ({ text: `${text}\n`, marks: [] })
const repeats = (count: string | undefined) =>
  Math.max(1, Math.min(Math.trunc(Number(count)) || 1, MAX_REPEATS))

export class OpenText {
  readonly #styles: OpenStyles
  readonly #equations: Map<string, string>
  /** Tracked changes and a form's controls, which are stored ahead of the text. */
  readonly #stored = new Map<string | undefined, XmlElement>()
  readonly #openChanges = new Map<string | undefined, 'inserted' | 'deleted'>()
  /** By a list's id, and by its style for the latest. */
  readonly #counts = new Map<string | undefined, Counts>()
  readonly #headings: Counts = []
  readonly #merged: number[] = []
  /** Text boxes and notes, which follow their paragraph or row so as not to break it up. */
  readonly #asides: string[] = []
  #label = ''
  #comments = 0

  constructor(styles: OpenStyles, equations: Map<string, string>) {
    this.#styles = styles
    this.#equations = equations
  }

  of(block: XmlElement): string {
    const text = textOfPieces(this.#pieces(block, START))
    return withAsides(text, this.#asides.splice(0))
  }

  #text(element: XmlElement | undefined, context = START): string {
    return element ? textOfPieces(this.#inside(element, context)).trim() : ''
  }

  #inside({ text, children }: XmlElement, context: Context): Piece[] {
    const words = (from: number, to?: number) => {
      if (!context.isInParagraph) return []
      const shown = inFont(
        text.slice(from, to).replace(/[ \t\r\n]+/g, ' '),
        this.#styles.fontOf(context.settings),
      )
      return [{ ...this.#lookOf(context), text: shown }]
    }
    const pieces = children.flatMap((child, at) => [
      ...words(children[at - 1]?.at ?? 0, child.at),
      ...this.#pieces(child, context),
    ])
    return [...pieces, ...words(children.at(-1)?.at ?? 0)]
  }

  #lookOf({ marks, link, settings }: Context): Look {
    return { link, marks: [...marks, ...marksOf(settings), ...this.#openChanges.values()] }
  }

  #pieces(element: XmlElement, context: Context): Piece[] {
    const { name, attributes } = element
    const shown = (text: string) => [sign(text, this.#lookOf(context))]
    const blocks = { ...context, isInParagraph: false }
    switch (name) {
      case 'p':
      case 'h':
        return [line(this.#paragraph(element, context))]
      case 'span':
        return this.#inside(element, {
          ...context,
          settings: this.#styles.over(context.settings, 'text', attributes['style-name']),
        })
      case 'a':
        return this.#inside(element, {
          ...context,
          link: attributes.href?.startsWith('#') ? undefined : attributes.href,
        })
      case 's':
        return [{ ...this.#lookOf(context), text: ' '.repeat(repeats(attributes.c)) }]
      // A copy of the label that is counted here.
      case 'number':
        return []
      case 'tab':
        return shown('\t')
      case 'line-break':
        return shown('\n')
      case 'list':
        return this.#list(element, context)
      case 'table-row':
        return [line(this.#row(element, context))]
      case 'section':
        return this.#inside(
          element,
          withMarks(
            blocks,
            (attributes.display === 'none' || attributes['is-hidden'] === 'true') && 'hidden',
          ),
        )
      case 'hidden-text':
        return attributes['is-hidden'] === 'true'
          ? shown(labelled('hidden', attributes['string-value']))
          : this.#inside(element, context)
      case 'ruby-text':
        return shown(`(${element.text})`)
      case 'note': {
        const label = `${attributes['note-class'] ?? 'footnote'} ${childOf(element, 'note-citation')?.text ?? ''}`
        this.#asides.push(labelled(label, this.#text(childOf(element, 'note-body'))))
        return shown(labelled(label))
      }
      case 'annotation': {
        const label = `comment ${++this.#comments}`
        const children = element.children.filter((child) => ['p', 'list'].includes(child.name))
        this.#asides.push(
          commentLine(label, childOf(element, 'creator')?.text, this.#text({ ...element, children })),
        )
        return shown(labelled(label))
      }
      case 'tracked-changes':
      case 'forms':
        this.#store(element)
        return []
      case 'change': {
        const change = this.#stored.get(attributes['change-id'])
        // Taken out first, since a change could refer to itself.
        this.#stored.delete(attributes['change-id'])
        const children =
          childOf(change, 'deletion')?.children.filter((child) => child.name !== 'change-info') ?? []
        return [{ text: this.#text({ ...element, children }), marks: ['deleted'] }]
      }
      case 'change-start': {
        const change = this.#stored.get(attributes['change-id'])
        if (childOf(change, 'insertion')) this.#openChanges.set(attributes['change-id'], 'inserted')
        if (childOf(change, 'deletion')) this.#openChanges.set(attributes['change-id'], 'deleted')
        return []
      }
      case 'change-end':
        this.#openChanges.delete(attributes['change-id'])
        return []
      case 'control': {
        const control = this.#stored.get(attributes.control)
        return control ? shown(controlAnswer(control)) : []
      }
      case 'fieldmark':
        return shown(fieldAnswer(element))
      case 'placeholder':
        return this.#inside(element, withMarks(context, 'placeholder'))
      case 'drop-down':
        return this.#inside(element, withMarks(context, 'choice'))
      case 'text-input':
        return element.text.trim() === '' ? shown(EMPTY_FIELD) : this.#inside(element, context)
      case 'content-control': {
        if (attributes.checkbox === 'true') return shown(box(attributes.checked === 'true'))
        const isPlaceholder = attributes['showing-place-holder'] === 'true'
        return this.#inside(
          element,
          withMarks(context, isPlaceholder ? 'placeholder' : childOf(element, 'list-item') && 'choice'),
        )
      }
      default:
        return attributes['anchor-type'] || name === 'frame'
          ? shown(this.#drawing(element))
          : this.#inside(element, context)
    }
  }

  #store(element: XmlElement): void {
    if (element.attributes.id) this.#stored.set(element.attributes.id, element)
    else for (const child of element.children) this.#store(child)
  }

  #paragraph(paragraph: XmlElement, context: Context): string {
    const { name, attributes } = paragraph
    let label = this.#label
    this.#label = ''
    const listStyle = this.#styles
      .chain('paragraph', attributes['style-name'])
      .map((style) => style.attributes['list-style-name'])
      .find((found) => found !== undefined)
    if (name === 'h' && !context.list && listStyle !== '' && attributes['is-list-header'] !== 'true') {
      const restart = attributes['restart-numbering'] === 'true' ? attributes['start-value'] : undefined
      label = this.#styles.next(
        undefined,
        this.#headings,
        levelOf(Number(attributes['outline-level']) - 1),
        restart,
      )
    }
    const settings = this.#styles.over({}, 'paragraph', attributes['style-name'])
    const isHidden = descendantsOf(paragraph, 'hidden-paragraph').some(
      (field) => field.attributes['is-hidden'] === 'true',
    )
    return (
      label +
      textOfPieces(
        this.#inside(
          paragraph,
          withMarks({ ...context, settings, isInParagraph: true }, isHidden && 'hidden'),
        ),
      )
    )
  }

  #list(element: XmlElement, context: Context): Piece[] {
    const { id, 'continue-list': continued, 'continue-numbering': goesOn } = element.attributes
    const [first] = descendantsOf(element, 'p', 'h')
    const style =
      element.attributes['style-name'] ??
      context.list?.style ??
      this.#styles
        .chain('paragraph', first?.attributes['style-name'])
        .map(({ attributes }) => attributes['list-style-name'])
        .find(Boolean)
    const counts =
      context.list?.counts ?? this.#counts.get(continued ?? (goesOn === 'true' ? `style ${style}` : '')) ?? []
    this.#counts.set(id, counts).set(`style ${style}`, counts)
    const list = { style, counts, depth: levelOf((context.list?.depth ?? -1) + 1) }
    return element.children.flatMap((item) => {
      const isCounted =
        item.name === 'list-item' &&
        item.children.find(({ name }) => ['p', 'h', 'list'].includes(name))?.name !== 'list'
      if (isCounted)
        this.#label = this.#styles.next(style ?? 'none', counts, list.depth, item.attributes['start-value'])
      return this.#inside(item, { ...context, list })
    })
  }

  #row(row: XmlElement, context: Context): string {
    const merged = context.merged ?? this.#merged
    const cells: string[] = []
    for (const cell of row.children.filter(({ name }) => name.endsWith('table-cell'))) {
      const isCovered = cell.name === 'covered-table-cell'
      const text = isCovered ? '' : this.#text(cell, { ...START, marks: context.marks, merged: [] })
      for (let left = repeats(cell.attributes['number-columns-repeated']); left > 0; left--) {
        const rows = isCovered ? (merged[cells.length] ?? 0) : repeats(cell.attributes['number-rows-spanned'])
        merged[cells.length] = rows - 1
        cells.push(isCovered && rows > 0 ? MERGED_UP : text)
      }
    }
    const text = context.merged ? innerRow(cells) : tableRow(cells)
    return Array<string>(repeats(row.attributes['number-rows-repeated'])).fill(text).join('\n')
  }

  #drawing(drawing: XmlElement): string {
    if (drawing.name === 'g') return drawing.children.map((child) => this.#drawing(child)).join('')
    const description = drawing.children
      .filter(({ name }) => ['title', 'desc'].includes(name))
      .map(({ text }) => text)
      .join(': ')
      .replace(/\s+/g, ' ')
    const text = this.#text(childOf(drawing, 'text-box') ?? drawing)
    if (text !== '') this.#asides.push(labelled('text box', text))
    const object = childOf(drawing, 'object') ?? childOf(drawing, 'object-ole')
    if (object)
      return (
        this.#equations.get(object.attributes.href?.replace(/^\.\/|\/$/g, '').toLowerCase() ?? '') ??
        labelled('embedded object, not read', description)
      )
    if (childOf(drawing, 'image')) return labelled('picture', description)
    return description && labelled('drawing', description)
  }
}
