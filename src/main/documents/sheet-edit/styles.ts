import { formatParts } from '../workbook/number-format.ts'
import { PLAIN, type Style } from '../workbook/styles.ts'
import { isOff } from '../xml.ts'
import { type Element, updated } from './markup.ts'
import { refuse, type Write } from './model.ts'
import type { Parts } from './parts.ts'

const MAX_STYLES = 65_490
/** Excel shows these in the reader's own order of day and month. */
const DATE_FORMAT_IDS = { day: 14, moment: 22 }
const TWO_DECIMALS_ID = 2

export const PLAIN_STYLES = [
  '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>',
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>',
  '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>',
  '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>',
  '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>',
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>',
].join('')

/** The styles of a workbook's cells, by number. */
export class Styles {
  readonly #parts: Parts
  #part: string | undefined
  readonly #formats: string[]
  readonly #entries: Element[] = []
  readonly #formatted = new Map<string, number>()

  private constructor(parts: Parts, part: string | undefined, styles: Style[]) {
    this.#parts = parts
    this.#part = part
    this.#formats = styles.map(({ format }) => format)
  }

  static async open(parts: Parts, styles: Style[]): Promise<Styles> {
    const opened = new Styles(parts, await parts.linked('styles'), styles)
    const raw = opened.#part === undefined ? '' : await parts.read(opened.#part)
    updated(raw, 'cellXfs', (list) => list.all('xf').forEach((entry) => opened.#entries.push(entry)))
    return opened
  }

  formatOf = (style: number): string => this.#formats[style] ?? PLAIN.format

  isGeneral = (style: number): boolean => this.formatOf(style).toLowerCase() === PLAIN.format.toLowerCase()

  showsDay = (style: number): boolean => formatParts(this.formatOf(style), 1).kind === 'day'

  /** It matters only on a protected sheet. */
  isLocked = (style: number): boolean => !isOff(this.#entries[style]?.first('protection')?.get('locked'))

  /** The same style if it shows a date, or else one like it that does. */
  async forDate(style: number, date: NonNullable<Write['date']>): Promise<number> {
    const { kind } = formatParts(this.formatOf(style), 1)
    if (kind === 'day' || (kind === 'time' && date === 'moment')) return style
    return this.#withFormat(style, DATE_FORMAT_IDS[date], 'yyyy-mm-dd')
  }

  /** The same style if it has a format, or else one like it that shows two decimals. */
  async forAmount(style: number): Promise<number> {
    return this.isGeneral(style) ? this.#withFormat(style, TWO_DECIMALS_ID, '0.00') : style
  }

  async #withFormat(style: number, id: number, format: string): Promise<number> {
    const known = this.#formatted.get(`${style} ${id}`)
    if (known !== undefined) return known
    this.#part ??= (await this.#parts.add('styles', 'styles', 'styleSheet', '')).part
    await this.#parts.update(this.#part, 'styleSheet', (all) => {
      if (!/<(\w+:)?(fonts|cellXfs)/.test(all.inner))
        all.inner = PLAIN_STYLES.replace(/<\/?/g, (opening) => opening + all.prefix)
    })
    let found = -1
    await this.#parts.update(this.#part, 'cellXfs', (list) => {
      if (!list.first('xf')) list.append(list.make('xf'))
      const entries = list.all('xf')
      const texts = entries.map(String)
      const like = (entries[style] ?? list.make('xf')).set('numFmtId', id).set('applyNumberFormat', 1)
      found = texts.indexOf(like.toString())
      if (found >= 0) return
      found = entries.length
      list.append(like).set('count', found + 1)
    })
    if (found < 0 || found >= MAX_STYLES) refuse('it has no room for another format. Write the value as text')
    this.#formats[found] = format
    this.#formatted.set(`${style} ${id}`, found)
    return found
  }
}
