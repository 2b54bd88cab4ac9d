// How a run of Word text looks, once its styles have had their say.
import type { Mark } from '../marked-text.ts'
import { childOf, elementsOf, settingOf, switchOf, type XmlElement, isOn } from '../xml.ts'

/** In half points. Programs that convert from PDF move ordinary text by less. */
const LEAST_SHIFT = 4

export class Styles {
  readonly #byId = new Map<string | undefined, XmlElement>()
  readonly #chains = new Map<string | undefined, XmlElement[]>()
  #defaults: XmlElement | undefined
  #usualParagraph: string | undefined

  constructor(xml: Uint8Array | undefined) {
    for (const element of elementsOf(xml, 'style', 'rPrDefault')) {
      const { styleId, type, default: isDefault } = element.attributes
      if (element.name === 'rPrDefault') this.#defaults = childOf(element, 'rPr')
      else if (styleId) this.#byId.set(styleId, element)
      if (type === 'paragraph' && isOn(isDefault)) this.#usualParagraph = styleId
    }
  }

  /** A style, then those that it is based on. */
  chain(id: string | undefined): XmlElement[] {
    const known = this.#chains.get(id)
    if (known) return known
    const chain = new Set<XmlElement>()
    let style = this.#byId.get(id)
    for (; style && !chain.has(style); style = this.#byId.get(settingOf(style, 'basedOn'))) chain.add(style)
    this.#chains.set(id, [...chain])
    return [...chain]
  }

  ofParagraph(settings: XmlElement | undefined): XmlElement[] {
    return this.chain(settingOf(settings, 'pStyle') ?? this.#usualParagraph)
  }

  /** `own` is the run's `rPr`. */
  lookOf(own: XmlElement | undefined, paragraph: XmlElement[]): { marks: Mark[]; font: string | undefined } {
    const layers = [this.chain(settingOf(own, 'rStyle')), paragraph].map((chain) =>
      chain.map((style) => childOf(style, 'rPr')),
    )
    const all = [own, ...layers.flat(), this.#defaults]
    const nearest = (name: string, among = all) => among.find((settings) => childOf(settings, name))
    // In a style these switch over, so struck-out text in a struck-out paragraph is plain again.
    const isToggled = (name: string) =>
      switchOf(own, name) ??
      (switchOf(this.#defaults, name) ||
        layers.filter((layer) => switchOf(nearest(name, layer), name)).length === 1)
    const align = settingOf(nearest('vertAlign'), 'vertAlign')
    const position = settingOf(nearest('position'), 'position') ?? '0'
    const shift = parseFloat(position) * (position.endsWith('pt') ? 2 : 1)

    const marks: Mark[] = []
    if (isToggled('vanish')) marks.push('hidden')
    if (isToggled('strike') || switchOf(nearest('dstrike'), 'dstrike')) marks.push('struck out')
    if (align === 'superscript') marks.push('raised')
    else if (align === 'subscript') marks.push('lowered')
    else if (Math.abs(shift) >= LEAST_SHIFT) marks.push(shift > 0 ? 'raised' : 'lowered')
    return { marks, font: all.map(fontOf).find(Boolean) }
  }
}

export function fontOf(settings: XmlElement | undefined): string | undefined {
  const { asciiTheme, ascii, hAnsi } = childOf(settings, 'rFonts')?.attributes ?? {}
  return asciiTheme ?? ascii ?? hAnsi
}
