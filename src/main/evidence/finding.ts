// Where a value stands in the text of one document.
import type { FieldKind } from '../../shared/task/fields.ts'
import { placeOfWords, placesWithSlips } from './slips.ts'
import { type Found, type Value, lookUp, sourcesIn, valuesIn, isDayKey } from './values.ts'

/** A value to look for. A bare whole number is of `any` kind: it may be a year, a day or an hour. */
export interface Wanted {
  text: string
  keys: string[]
  kind: FieldKind | 'any'
  field?: string
}

export interface Place {
  at: number
  length: number
}

const CONTEXT_LENGTH = 60
/** Among more than this, no place is the likeliest. */
const MAX_RANKED = 50
const CENTS = /[.,]\d\d$/
const TOTAL = /total|amount|\b(due|sum|summe|gesamt\w*|betrag|montant|importe|totaal|jumlah|pay|paid)\b/i
const NOT_THE_TOTAL = /sub.?total|zwischen|excl|qty|quantity|item|saving|discount/i
const CURRENCY = String.raw`\p{Sc}|(?<!\p{L})(?:RM|MYR|Rs|Rp|kr|zł|Kč|Ft|EUR|USD|GBP|CHF|[ACHNS][AGKZU]D|JPY|INR|euros?|dollars?|pounds?)(?!\p{L})|[円元]`
const AFTER_CURRENCY = new RegExp(`(${CURRENCY})[.: ]{0,3}$`, 'iu')
const BEFORE_CURRENCY = new RegExp(`^( ?(${CURRENCY})|[.,/]-)`, 'iu')
const NO_MONEY_FOLLOWS = /^ ?(%|([ap]m|uhr|x|pcs?|k?g)(?!\p{L}))/iu

export function wantedFrom({ text, keys, hasUnit }: Value): Wanted {
  if (/^\d+$/.test(text) && !hasUnit) return { text, keys, kind: 'any' }
  if (isDayKey(keys[0])) return { text, keys, kind: 'date' }
  return { text, keys, kind: CENTS.test(text) && !hasUnit ? 'money' : 'number' }
}

/** `text` is as a field is recorded, so it has one meaning. */
export const wantedIn = (field: string, kind: FieldKind, text: string): Wanted => ({
  field,
  kind,
  text,
  keys: valuesIn(text)[0]?.keys.slice(0, 1) ?? [],
})

function byKey(found: Found[]): Map<string, Found[]> {
  const index = new Map<string, Found[]>()
  for (const value of found)
    for (const key of value.keys) {
      const same = index.get(key) ?? []
      if (same.length < MAX_RANKED) index.set(key, [...same, value])
    }
  return index
}

export class Finder {
  readonly #text: string
  readonly #isScanned: boolean
  readonly #sources: Map<string, Found[]>
  /** Where the dates and times of day are, whose digits measure nothing. */
  readonly #inMoments = new Set<number>()
  readonly #hasCents: boolean

  constructor(text: string, { isScanned = false, isCsv = false } = {}) {
    this.#text = text
    this.#isScanned = isScanned
    const sources = sourcesIn(text, isCsv)
    this.#sources = byKey(sources)
    this.#hasCents = sources.some((found) => CENTS.test(found.text) && !isMoment(found))
    for (const { at, text: moment } of sources.filter(isMoment))
      for (let place = at; place < at + moment.length; place++) this.#inMoments.add(place)
  }

  /** The likeliest place. */
  find(wanted: Wanted): Place | undefined {
    if (wanted.kind === 'text') return placeOfWords(this.#text, wanted.text)
    const exact = lookUp(wanted.keys, (keys) => {
      const found = keys.flatMap((key) => this.#sources.get(key) ?? [])
      const fitting = found.filter((one) => this.#mayBe(wanted, one))
      return fitting.length > 0 ? fitting.map(({ at, text }) => ({ at, length: text.length })) : undefined
    })
    const slipped = this.#isScanned ? placesWithSlips(this.#text, wanted) : []
    const places = [...(exact ?? []), ...slipped.slice(0, MAX_RANKED)]
    const ranked = places.map((place) => ({ place, rank: this.#rank(wanted, place) }))
    return ranked.toSorted((a, b) => b.rank - a.rank)[0]?.place
  }

  #mayBe({ kind }: Wanted, { at, text }: Found): boolean {
    if (kind === 'any' || kind === 'date') return true
    // "May 20" need not be a date at all.
    if (this.#inMoments.has(at)) return kind === 'number' && /^\D+ \d+$/.test(text)
    if (kind === 'number') return true
    const after = this.#text.slice(at + text.length, at + text.length + 10)
    if (/\D/.test(text)) return !/^ ?(%|([ap]m|uhr)\b)/i.test(after)
    const before = this.#leadOf(at)
    if (AFTER_CURRENCY.test(before) || BEFORE_CURRENCY.test(after)) return true
    if (NO_MONEY_FOLLOWS.test(after) || NOT_THE_TOTAL.test(before)) return false
    // Where other amounts have their cents, a bare 12 counts something.
    return !this.#hasCents || (TOTAL.test(before) && !/\d/.test(before) && /^[. ]*(\n|$)/.test(after))
  }

  /** What stands before it on its line, or on the line above if that is no label. */
  #leadOf(at: number): string {
    const lines = this.#text.slice(Math.max(0, at - CONTEXT_LENGTH), at).split('\n')
    return lines.slice(/\p{L}{3}/u.test(lines.at(-1) ?? '') ? -1 : -2).join(' ')
  }

  #rank({ kind, field }: Wanted, { at }: Place): number {
    const lead = this.#leadOf(at).toLowerCase()
    const isNamed = field !== undefined && lead.includes(field.toLowerCase())
    const isTotal = kind === 'money' && TOTAL.test(lead) && !NOT_THE_TOTAL.test(lead)
    return Number(isNamed) + Number(isTotal)
  }
}

const isMoment = ({ text, keys }: Found): boolean =>
  text.includes(':') || /\p{L}/u.test(text) || (/\D/.test(text) && isDayKey(keys[0]))
