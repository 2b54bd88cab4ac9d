// How OpenDocument text looks, and how its lists are numbered.
import { listLabel, listNumber } from '../list-number.ts'
import type { Mark } from '../marked-text.ts'
import { bulletOf } from '../symbol-fonts.ts'
import { childOf, type XmlElement } from '../xml.ts'

export const STYLE_NAMES = ['style', 'list-style', 'outline-style', 'font-face']
/** In per cent of the font's height. Programs that convert from PDF move ordinary text by less. */
const LEAST_SHIFT = 14
const NUMBER_FORMATS = new Map([
  ['', 'none'],
  ['a', 'lowerLetter'],
  ['A', 'upperLetter'],
  ['i', 'lowerRoman'],
  ['I', 'upperRoman'],
  ['01, 02, 03, ...', 'decimalZero'],
])

export type TextSettings = XmlElement['attributes']
/** The number that each level of a list has reached. */
export type Counts = (number | undefined)[]

export class OpenStyles {
  readonly #byName = new Map<string, XmlElement>()

  add(element: XmlElement): void {
    const { family = element.name, name } = element.attributes
    this.#byName.set(element.name === 'outline-style' ? 'list-style undefined' : `${family} ${name}`, element)
  }

  /** A style, then those that it inherits from. */
  chain(family: string, name: string | undefined): XmlElement[] {
    const chain = new Set<XmlElement>()
    let style = this.#byName.get(`${family} ${name}`)
    while (style && !chain.has(style)) {
      chain.add(style)
      style = this.#byName.get(`${family} ${style.attributes['parent-style-name']}`)
    }
    return [...chain]
  }

  over(outer: TextSettings, family: string, name: string | undefined): TextSettings {
    const settings = { ...outer }
    for (const style of this.chain(family, name).toReversed())
      Object.assign(settings, childOf(style, 'text-properties')?.attributes)
    return settings
  }

  fontOf(settings: TextSettings = {}): string | undefined {
    const face = this.#byName.get(`font-face ${settings['font-name']}`)?.attributes ?? settings
    return face['font-family']?.replaceAll("'", '')
  }

  /** Counts an item, and gives what stands before its text. With no `name`, it is a heading. */
  next(name: string | undefined, counts: Counts, depth: number, restart: string | undefined): string {
    const levels = this.#byName.get(`list-style ${name}`)?.children ?? []
    const levelAt = (at: number) => levels.find(({ attributes }) => Number(attributes.level) === at + 1)
    const startAt = (at: number) => Number(levelAt(at)?.attributes['start-value'] ?? 1)
    for (let at = 0; at < depth; at++) counts[at] ??= startAt(at)
    counts[depth] = restart ? Number(restart) : (counts[depth] ?? startAt(depth) - 1) + 1
    counts.length = depth + 1

    const level = levelAt(depth)
    if (level?.attributes['num-format'] === undefined) {
      const font = this.fontOf(childOf(level, 'text-properties')?.attributes)
      return name ? listLabel(depth, bulletOf(level?.attributes['bullet-char'] ?? '•', font)) : ''
    }
    const {
      'num-prefix': prefix = '',
      'num-suffix': suffix = '',
      'num-list-format': pattern,
    } = level.attributes
    const numbers = counts.map((n = 1, at) =>
      listNumber(n, NUMBER_FORMATS.get(levelAt(at)?.attributes['num-format'] ?? '1')),
    )
    const shown = numbers.slice(-Number(level.attributes['display-levels'] ?? 1)).filter(Boolean)
    const label = pattern?.replace(/%(\d+)%/g, (_, place: string) => numbers[Number(place) - 1] ?? '')
    return listLabel(depth, label ?? prefix + shown.join('.') + suffix)
  }
}

export function marksOf(settings: TextSettings): Mark[] {
  const position = settings['text-position'] ?? ''
  const marks: Mark[] = []
  if (settings.display === 'none') marks.push('hidden')
  if ((settings['text-line-through-style'] ?? settings['text-line-through-type'] ?? 'none') !== 'none')
    marks.push('struck out')
  if (position.startsWith('super') || parseFloat(position) >= LEAST_SHIFT) marks.push('raised')
  if (position.startsWith('sub') || parseFloat(position) <= -LEAST_SHIFT) marks.push('lowered')
  return marks
}
