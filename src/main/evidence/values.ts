// Finds numbers and dates in a text, under keys that their usual respellings share.
import { type Found, compactDate, namedMonths, takeDates } from './dates.ts'

export type { Found }

export interface Value extends Found {
  /** What it is instead, if its commas or spaces part cells or words. */
  parts: Found[]
  hasUnit: boolean
}

const NUMBER = /\d+(?:[.,'’]\d+|[ \u00a0\u202f\u2009]\d{3}(?!\d)){0,500}/g
const SPACE = /[ \u00a0\u202f\u2009]/
const UNIT = /^ ?(k?g|t|lbs?|oz|[kcm]?m|m?l|%|[€£$]|eur|usd|gbp)(?!\p{L})/iu
const GROUPED = [
  /^(\d+|\d{1,3}(?:[,'’\s]\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  /^(\d+|\d{1,3}(?:[.'’\s]\d{3})+)(?:,(\d+))?$/,
]

/** `1,204` may be 1204 or 1.204. Anything that is no number, such as 1.2.3, is its own key. */
function keysOf(token: string): string[] {
  const keys = GROUPED.flatMap((form) => {
    const [, whole, fraction = ''] = form.exec(token) ?? []
    if (whole === undefined || /^0\d*\D/.test(whole)) return []
    const decimals = fraction.replace(/0{1,50}$/, '')
    return [`${whole.replace(/\D/g, '').replace(/^0+(?=\d)/, '')}${decimals && `.${decimals}`}`]
  })
  return keys.length > 0 ? [...new Set(keys), ...compactDate(token)] : [`=${token}`]
}

function split({ text, at }: Omit<Found, 'keys'>, separator: RegExp): Found[] {
  let place = at
  return text.split(separator).map((piece) => {
    const part = { text: piece, at: place, keys: keysOf(piece) }
    place += piece.length + 1
    return part
  })
}

/** In a row of cells or a JSON list, a comma between digits is no part of a number. */
function isAmongCells(text: string, at: number, length: number): boolean {
  const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at + length, at + length + 2)]
  return /[,[]$/.test(before) || /^(,\S|\])/.test(after)
}

/** `isTable` says that the text is comma-separated. */
export function valuesIn(text: string, isTable = false): Value[] {
  if (!/\d/.test(text)) return []
  const { dates, rest } = takeDates(text)
  const values = dates.map((date): Value => ({ ...date, parts: [], hasUnit: false }))
  for (const { 0: token, index: at } of rest.matchAll(NUMBER)) {
    const keys = keysOf(token)
    const isQuoted = rest[at - 1] === '"' && rest[at + token.length] === '"'
    const isCells =
      token.includes(',') &&
      !isQuoted &&
      (isTable || keys[0]?.startsWith('=') || isAmongCells(rest, at, token.length))
    const pieces = isCells ? split({ text: token, at }, /,/) : [{ text: token, at, keys }]
    const parts = pieces.flatMap((piece) => (SPACE.test(piece.text) ? split(piece, SPACE) : [piece]))
    const hasUnit =
      UNIT.test(rest.slice(at + token.length, at + token.length + 5)) || /[€£$]/.test(rest[at - 1] ?? '')
    values.push({ text: token, at, keys, parts: parts.length > 1 ? parts : [], hasUnit })
  }
  return values.toSorted((a, b) => a.at - b.at)
}

/** Everything that a text can be a source for. A date is one for its year, month and day as well. */
export function sourcesIn(text: string, isTable = false): Found[] {
  const found = valuesIn(text, isTable).flatMap((value) => {
    const pieces = value.keys
      .filter((key) => /^\d*-/.test(key))
      .flatMap((key) => key.split('-').filter(Boolean))
    // "3 set" or "may 20" need not be a date at all, and then its number stands by itself.
    const digits = pieces.length > 0 ? (value.text.match(/\d+/g) ?? []).flatMap(keysOf) : []
    return [{ ...value, keys: [...value.keys, ...pieces, ...digits] }, ...value.parts]
  })
  return found.length > 0 ? [...namedMonths(text), ...found] : []
}
