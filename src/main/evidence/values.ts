// Finds numbers and dates in a text, under keys that their usual respellings share.
import { type Found, clockTimes, compactDate, namedMonths, takeDates } from './dates.ts'

export type { Found }

export interface Value extends Found {
  /** What it is instead, if its commas or spaces part cells or words. */
  parts: Found[]
  hasUnit: boolean
}

const NUMBER = /(?:(?<![^\s=:("$€£])\.)?\d+(?:[.,'’]\d+|[ \u00a0\u202f\u2009]\d{3}(?!\d)){0,500}/g
/** The zeros of full-width, Arabic, Persian and Devanagari digits. */
const ZEROS = [0xff10, 0x660, 0x6f0, 0x966]
const PLAIN = new Map([
  ...ZEROS.flatMap((zero) =>
    Array.from({ length: 10 }, (_, digit) => [String.fromCharCode(zero + digit), String(digit)] as const),
  ),
  ...Object.entries({ '．': '.', '٫': '.', '٬': ',', '／': '/', '‐': '-', '‑': '-', '–': '-' }),
])
const FOREIGN = new RegExp(`[${[...PLAIN.keys()].join('')}]`, 'g')
/** As in 12€50 and 12·50. */
const OTHER_POINT = /(?<=\d)[€·](?=\d\d(?![.,·]?\d))/g
const UNIT = /^ ?(k?g|t|lbs?|oz|[kcm]?m|m?l|%|[€£$]|eur|usd|gbp)(?!\p{L})/iu
const GROUPED = [
  /^(\d+|\d{1,3}(?:[,'’\s]\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  /^(\d+|\d{1,3}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
]

export const isDayKey = (key = ''): boolean => /^\d*-/.test(key)

/** `1,204` may be 1204 or 1.204. Anything that is no number, such as 1.2.3, is its own key. */
function keysOf(token: string): string[] {
  if (token.startsWith('.')) return keysOf(`0${token}`)
  const keys = GROUPED.flatMap((form) => {
    const [, whole, fraction = ''] = form.exec(token) ?? []
    if (whole === undefined || /^0\d*\D/.test(whole)) return []
    const decimals = fraction.replace(/0{1,50}$/, '')
    return [`${whole.replace(/\D/g, '').replace(/^0+(?=\d)/, '')}${decimals && `.${decimals}`}`]
  })
  return keys.length > 0 ? [...new Set(keys), ...compactDate(token)] : [`=${token}`]
}

function split({ text, at }: Omit<Found, 'keys'>, separator: string): Found[] {
  let place = at
  return text.split(separator).map((piece) => {
    const part = { text: piece, at: place, keys: keysOf(piece) }
    place += piece.length + 1
    return part
  })
}

/** In a row of cells or a JSON list, a comma between digits is no part of a number. */
function isAmongCells(text: string, at: number, length: number, isTable: boolean): boolean {
  const [before, after] = [text.slice(Math.max(0, at - 1), at), text.slice(at + length, at + length + 2)]
  return isTable || /[,[]/.test(before) || /^(,[^\s"]|\])/.test(after)
}

/** A `.csv` from much of Europe has semicolons between its cells, and commas in its numbers. */
function hasCommaCells(text: string): boolean {
  const start = text.slice(0, 2000).replace(/"[^"]*"/g, '')
  return !/[;\t]/.test(start.split('\n', 1)[0] ?? '')
}

/** Tells whether each of a rising series of places is between double quotes. */
function quoteTracker(text: string): (at: number) => boolean {
  let [next, isQuoted] = [0, false]
  return (at) => {
    for (; next < at; next++) if (text[next] === '"') isQuoted = !isQuoted
    return isQuoted
  }
}

/** `isCsv` says that the text is from a `.csv` file. */
export function valuesIn(original: string, isCsv = false): Value[] {
  const text = original
    .replace(FOREIGN, (character) => PLAIN.get(character) ?? character)
    .replace(OTHER_POINT, '.')
  if (!/\d/.test(text)) return []
  const { dates, rest } = takeDates(text)
  const values = dates.map((date): Value => ({ ...date, parts: [], hasUnit: false }))
  const isTable = isCsv && hasCommaCells(text)
  const isInQuotedCell = quoteTracker(rest)
  for (const { 0: token, index: at } of rest.matchAll(NUMBER)) {
    const keys = keysOf(token)
    const end = at + token.length
    const isQuoted = isTable ? isInQuotedCell(at) : rest[at - 1] === '"' && rest[end] === '"'
    const isCells =
      token.includes(',') &&
      (keys[0]?.startsWith('=') || (!isQuoted && isAmongCells(rest, at, token.length, isTable)))
    const pieces = isCells ? split({ text: token, at }, ',') : [{ text: token, at, keys }]
    const parts = pieces.flatMap((piece) => (piece.text.includes(' ') ? split(piece, ' ') : [piece]))
    const hasUnit = UNIT.test(rest.slice(end, end + 5)) || /[€£$]/.test(rest[at - 1] ?? '')
    values.push({ text: token, at, keys, parts: parts.length > 1 ? parts : [], hasUnit })
  }
  return values.toSorted((a, b) => a.at - b.at)
}

/** In a file's name, 41_5, 41-5 and 41p5 may be 41.5, or two numbers. */
export function valuesInName(name: string): Value[] {
  const values: Value[] = []
  for (const value of valuesIn(name)) {
    const last = values.at(-1)
    const text = last ? name.slice(last.at, value.at + value.text.length) : ''
    if (last && /^\d+[-_p]\d{1,2}$/.test(text)) {
      const keys = keysOf(text.replace(/\D/, '.'))
      values.splice(-1, 1, { text, at: last.at, keys, parts: [last, value], hasUnit: value.hasUnit })
    } else values.push(value)
  }
  return values
}

export const partsOf = ({ parts, hasUnit }: Value): Value[] =>
  parts.map((part, index) => ({ ...part, parts: [], hasUnit: hasUnit && index === parts.length - 1 }))

/** The key under which a whole date is a source for its day without the year. */
const inAnyYear = (key: string): string => key.replace(/^\d*(?=-)/, '*')

/** Asks for a value by its keys. Failing that, "6 March" is a source for that day in a year that stands elsewhere. */
export function lookUp<Hit>(keys: string[], firstOf: (keys: string[]) => Hit | undefined): Hit | undefined {
  const yearless = (): string[] =>
    keys.filter((key) => /^\d+-/.test(key) && firstOf([key.slice(0, 4)])).map((key) => key.slice(4))
  return (
    firstOf(keys) ?? firstOf([...yearless(), ...keys.filter((key) => key.startsWith('-')).map(inAnyYear)])
  )
}

/** A date is a source for its year, month and day as well. */
function piecesOf({ text, keys }: Found): string[] {
  // Six digits are far more often a reference than a date.
  const days = /^\d{6}$/.test(text) ? [] : keys.filter(isDayKey)
  if (days.length === 0) return []
  // "may 20" need not be a date at all, and then its number stands by itself.
  const digits = (text.match(/\d+/g) ?? []).flatMap(keysOf)
  return [...days.flatMap((key) => [inAnyYear(key), ...key.split('-').filter(Boolean)]), ...digits]
}

/** A cell that shows 17.5% holds 0.175. */
function fractionsOf({ keys, at, text: { length } }: Found, text: string): string[] {
  if (!/^ ?%/.test(text.slice(at + length, at + length + 2))) return []
  return keys.map((key) => String(Number(`${key}e-2`))).filter((key) => key !== 'NaN')
}

/** Everything that a text can be a source for. */
export function sourcesIn(text: string, isCsv = false): Found[] {
  const found = valuesIn(text, isCsv).flatMap((value) => [
    { ...value, keys: [...value.keys, ...piecesOf(value), ...fractionsOf(value, text)] },
    ...value.parts,
  ])
  return found.length > 0 ? [...namedMonths(text), ...clockTimes(text), ...found] : []
}

/** How far a running number may skip. */
const SLACK = 2

/** A lone digit, or the next in a count such as part-9, part-10, numbers things and measures nothing. */
export class RunningNumber {
  #highest = 0

  takes({ text, hasUnit }: Value): boolean {
    if (hasUnit || !/^\d+$/.test(text)) return false
    const number = Number(text)
    const isNext = Math.abs(number - this.#highest) <= SLACK
    if (isNext) this.#highest = Math.max(number, this.#highest)
    return isNext || number <= 9
  }
}
