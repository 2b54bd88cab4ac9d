// A Word field is a code and then its result, between three marks that can be paragraphs apart.
import { box, EMPTY_FIELD, labelled, sign, type Look, type Piece } from '../marked-text.ts'
import { symbolOf } from '../symbol-fonts.ts'
import { childOf, childrenOf, settingOf, switchOf, type XmlElement } from '../xml.ts'

interface Field {
  code: string
  /** The settings of a form's field, which hold its answer. */
  form: XmlElement | undefined
  isInCode: boolean
  link?: string | undefined
  result: Piece[]
}

export class Fields {
  readonly #open: Field[] = []

  begin(form?: XmlElement): void {
    this.#open.push({ code: '', form, isInCode: true, result: [] })
  }

  addCode(code: string): void {
    const field = this.#open.at(-1)
    if (field) field.code += code
  }

  separate(): void {
    const field = this.#open.at(-1)
    if (!field) return
    field.isInCode = false
    field.link = addressIn(field.code)
  }

  /** What is shown of a piece, given the fields that it is in. */
  show(piece: Piece): Piece[] {
    const field = this.#open.at(-1)
    if (!field) return [piece]
    const outer = this.#open.at(-2)
    if (outer?.isInCode) {
      outer.code += piece.text
      return []
    }
    if (answerOf(field.form) !== undefined) return []
    const shown = { ...piece, link: piece.link ?? this.#open.findLast(({ link }) => link)?.link }
    field.result.push(shown)
    return [shown]
  }

  /** What the field shows that its result did not. */
  end(look: Look): Piece[] {
    const field = this.#open.pop()
    if (!field) return []
    const { code, form, result } = field
    const text = result.map((piece) => piece.text).join('')
    const input = childOf(form, 'textInput')
    if (text === settingOf(input, 'default'))
      for (const piece of result) piece.marks = [...piece.marks, 'default']
    if (text.trim() !== '') return []
    const isInput = input !== undefined || /^\s*FORMTEXT/i.test(code)
    if (isInput) for (const piece of result) piece.text = ''
    return this.show(sign(isInput ? EMPTY_FIELD : (answerOf(form) ?? drawnBy(code)), look))
  }
}

function answerOf(form: XmlElement | undefined): string | undefined {
  const tick = childOf(form, 'checkBox')
  if (tick) return box(switchOf(tick, 'checked') ?? switchOf(tick, 'default') ?? false)
  const list = childOf(form, 'ddList')
  if (!list) return undefined
  const chosen = childrenOf(list, 'listEntry')[
    Number(settingOf(list, 'result') ?? settingOf(list, 'default') ?? 0)
  ]
  return chosen?.attributes.val?.trim() ? labelled('choice', chosen.attributes.val) : EMPTY_FIELD
}

const wordsOf = (code: string) =>
  Array.from(code.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted?.replaceAll('\\\\', '\\') ?? word)

const optionOf = (words: string[], option: string) => words.find((_, at) => words[at - 1] === option)

/** A link to a place in the same document has none. */
function addressIn(code: string): string | undefined {
  const [name, ...words] = wordsOf(code)
  if (name?.toUpperCase() !== 'HYPERLINK') return undefined
  const address = words.find((word, at) => !/^\\\w$/.test(word) && !/^\\[lot]$/.test(words[at - 1] ?? ''))
  return withAnchor(address, optionOf(words, '\\l'))
}

export const withAnchor = (address: string | undefined, anchor: string | undefined) =>
  address && anchor ? `${address}#${anchor}` : address

/** These fields store no result. */
function drawnBy(code: string): string {
  const [name = '', ...words] = wordsOf(code)
  switch (name.toUpperCase()) {
    case 'SYMBOL':
      return symbolOf(Number(words[0]), optionOf(words, '\\f'))
    case 'MACROBUTTON':
      return labelled('placeholder', words.slice(1).join(' '))
    case 'EQ':
      return labelled('equation', words.join(' '))
    default:
      return ''
  }
}
