// Word stores no list numbers: they are counted as the paragraphs go by.
import { fontOf, type Styles } from './styles.ts'
import { levelOf, listLabel, listNumber } from '../list-number.ts'
import { bulletOf } from '../symbol-fonts.ts'
import {
  childOf,
  childrenOf,
  descendantsOf,
  elementsOf,
  settingOf,
  switchOf,
  type XmlElement,
} from '../xml.ts'

const atLevel = (parent: XmlElement | undefined, name: string, level: number) =>
  childrenOf(parent, name).find(({ attributes }) => Number(attributes.ilvl) === level)

/** A newer format comes first, with an older one to fall back on. */
const formatOf = (level: XmlElement | undefined) => descendantsOf(level, 'numFmt').at(-1)?.attributes.val

export class Lists {
  readonly #styles: Styles
  readonly #lists = new Map<string | undefined, XmlElement>()
  readonly #patterns = new Map<string | undefined, XmlElement>()
  /** Lists of one pattern count on from each other. */
  readonly #counts = new Map<XmlElement, (number | undefined)[]>()
  readonly #usedRestarts = new Set<XmlElement>()

  constructor(xml: Uint8Array | undefined, styles: Styles) {
    this.#styles = styles
    for (const element of elementsOf(xml, 'num', 'abstractNum')) {
      if (element.name === 'num') this.#lists.set(element.attributes.numId, element)
      else this.#patterns.set(element.attributes.abstractNumId, element)
    }
  }

  /** Counts the paragraph that has these settings, and gives what stands before its text. */
  next(settings: XmlElement | undefined): string {
    const styles = this.#styles.ofParagraph(settings)
    const sources = [settings, ...styles.map((style) => childOf(style, 'pPr'))]
    const setting = (name: string) =>
      sources.map((from) => settingOf(childOf(from, 'numPr'), name)).find(Boolean)
    const id = setting('numId')
    if (!id || id === '0') return ''
    const list = this.#lists.get(id)
    const pattern = this.#patternOf(list)
    const ofStyle = childrenOf(pattern, 'lvl').find(
      (level) => styles[0] && settingOf(level, 'pStyle') === styles[0].attributes.styleId,
    )
    const depth = levelOf(
      settingOf(childOf(settings, 'numPr'), 'ilvl') ?? ofStyle?.attributes.ilvl ?? setting('ilvl'),
    )
    if (!pattern) return listLabel(depth, '•')

    const levelAt = (at: number) =>
      childOf(atLevel(list, 'lvlOverride', at), 'lvl') ?? atLevel(pattern, 'lvl', at)
    const restartAt = (at: number) => childOf(atLevel(list, 'lvlOverride', at), 'startOverride')
    const startAt = (at: number) =>
      Number(restartAt(at)?.attributes.val ?? settingOf(levelAt(at), 'start') ?? 0)
    const counts = this.#counts.get(pattern) ?? []
    this.#counts.set(pattern, counts)
    for (let at = 0; at <= depth; at++) {
      const restart = restartAt(at)
      const count = restart && !this.#usedRestarts.has(restart) ? undefined : counts[at]
      if (restart) this.#usedRestarts.add(restart)
      counts[at] = count === undefined ? startAt(at) : count + (at === depth ? 1 : 0)
    }
    for (let at = depth + 1; at < counts.length; at++)
      if (depth < Number(settingOf(levelAt(at), 'lvlRestart') ?? at)) counts[at] = undefined

    const level = levelAt(depth)
    const text = settingOf(level, 'lvlText') ?? ''
    if (formatOf(level) === 'bullet') return listLabel(depth, bulletOf(text, fontOf(childOf(level, 'rPr'))))
    const label = text.replace(/%([1-9])/g, (_, place: string) => {
      const at = Number(place) - 1
      const format = formatOf(levelAt(at))
      return listNumber(
        counts[at] ?? startAt(at),
        switchOf(level, 'isLgl') && format !== 'decimalZero' ? 'decimal' : format,
      )
    })
    return listLabel(depth, label)
  }

  #patternOf(list: XmlElement | undefined): XmlElement | undefined {
    const own = this.#patterns.get(settingOf(list, 'abstractNumId'))
    const [style] = this.#styles.chain(settingOf(own, 'numStyleLink'))
    const shared = this.#lists.get(settingOf(descendantsOf(style, 'numPr')[0], 'numId'))
    return this.#patterns.get(settingOf(shared, 'abstractNumId')) ?? own
  }
}
