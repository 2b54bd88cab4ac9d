// An equation on one line, as it would be typed: (a+b)/2, x^(2), √(x), ∑_(i=1)^(n) i, [1, 2; 3, 4].
import { labelled } from './marked-text.ts'
import { symbolOf } from './symbol-fonts.ts'
import { childOf, childrenOf, settingOf, switchOf, type XmlElement } from './xml.ts'

const term = (text: string) => (/^(\p{L}|[\d.]+|\([^()]*\))$/u.test(text) ? text : `(${text})`)
const scripts = (lower = '', upper = '') => (lower && `_(${lower})`) + (upper && `^(${upper})`)
const root = (text = '', degree = '') => (degree ? `root(${degree}, ${text})` : `√(${text})`)
const fraction = (top = '', bottom = '') => `${term(top)}/${term(bottom)}`
const matrix = (rows: string[][]) => `[${rows.map((row) => row.join(', ')).join('; ')}]`

/** A fraction is set apart from its neighbours, or two and a half would read as 21/2. */
function sequence(elements: XmlElement[], textOf: (element: XmlElement) => string): string {
  const parts = elements
    .map((element) => ({ name: element.name, text: textOf(element) }))
    .filter(({ text }) => text)
  return parts
    .map(({ name, text }, at) =>
      ['f', 'mfrac'].includes(name) && parts.length > 1 ? `${at > 0 ? ' ' : ''}(${text})` : text,
    )
    .join('')
}

/** As Word and PowerPoint store it. */
export const officeEquation = (math: XmlElement): string => labelled('equation', office(math))

function office(element: XmlElement | undefined): string {
  if (!element || element.name.endsWith('Pr')) return ''
  const settings = childOf(element, `${element.name}Pr`)
  const part = (name: string) => (switchOf(settings, `${name}Hide`) ? '' : office(childOf(element, name)))
  const parts = (parent = element) => childrenOf(parent, 'e').map(office)
  const character = (name: string, usual: string) => settingOf(settings, name) ?? usual
  const inner = () => sequence(element.children, office)
  switch (element.name) {
    case 't':
    case 'delText':
      return element.text
    case 'sym':
      return symbolOf(parseInt(element.attributes.char ?? '', 16), element.attributes.font)
    case 'del':
    case 'moveFrom':
      return labelled('deleted', inner())
    case 'f':
      if (settingOf(settings, 'type') === 'noBar') return `${term(part('num'))} above ${term(part('den'))}`
      return fraction(part('num'), part('den'))
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return base(part('e')) + scripts(part('sub'), part('sup'))
    case 'sPre':
      return ` ${scripts(part('sub'), part('sup'))}${part('e')}`
    case 'limLow':
      return part('e') + scripts(part('lim'))
    case 'limUpp':
      return part('e') + scripts('', part('lim'))
    case 'rad':
      return root(part('e'), part('deg'))
    case 'nary':
      return `${character('chr', '∫')}${scripts(part('sub'), part('sup'))} ${term(part('e'))}`
    case 'func':
      return `${part('fName')} ${term(part('e'))}`
    case 'd':
      return character('begChr', '(') + parts().join(character('sepChr', '|')) + character('endChr', ')')
    case 'm':
      return matrix(childrenOf(element, 'mr').map((row) => parts(row)))
    case 'eqArr':
      // An ampersand here only lines the rows up.
      return parts().join('; ').replaceAll('&', '')
    case 'acc':
      return term(part('e')) + character('chr', '\u0302')
    case 'bar':
      return `${settingOf(settings, 'pos') === 'top' ? 'overline' : 'underline'}(${part('e')})`
    case 'groupChr':
      return `${character('chr', '⏟')}(${part('e')})`
    case 'phant':
      return switchOf(settings, 'show') === false ? '' : part('e')
    default:
      return inner()
  }
}

/** What a power applies to. A name such as "sin" needs no brackets. */
const base = (text = '') => (/^\p{L}*$/u.test(text) ? text : term(text))

/** As OpenDocument stores it, in MathML. */
export const openEquation = (math: XmlElement): string => labelled('equation', mathMl(math))

function mathMl(element: XmlElement): string {
  const { name, children, attributes } = element
  const parts = () => children.map(mathMl)
  switch (name) {
    case 'annotation':
    case 'mphantom':
      return ''
    case 'mfrac':
      return attributes.linethickness === '0' ? parts().map(term).join(' above ') : fraction(...parts())
    case 'msqrt':
      return root(sequence(children, mathMl))
    case 'mroot':
      return root(...parts())
    case 'msup':
    case 'mover': {
      const [text, upper] = parts()
      return base(text) + scripts('', upper)
    }
    case 'msub':
    case 'munder':
    case 'msubsup':
    case 'munderover': {
      const [text = '', lower, upper] = parts()
      return (text.length === 1 ? text : base(text)) + scripts(lower, upper)
    }
    case 'mtable':
      return matrix(children.map((row) => row.children.map(mathMl)))
    case 'mfenced':
      return (attributes.open ?? '(') + parts().join(', ') + (attributes.close ?? ')')
    default:
      return children.length > 0 ? sequence(children, mathMl) : element.text.trim()
  }
}
