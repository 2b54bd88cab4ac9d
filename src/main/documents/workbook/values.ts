// What a cell holds. A format may round a number or drop its sign, so it only says what kind of number it is.
import { DAY, HOUR } from '../../../shared/text/units.ts'
import { formatParts } from './number-format.ts'

export type CellValue =
  | { type: 'empty' }
  | { type: 'not calculated' }
  | { type: 'text'; value: string }
  | { type: 'error'; value: string }
  | { type: 'boolean'; value: boolean }
  | { type: 'number'; value: number }
  /** A day, a time or a length of time. `value` is the number stored, in the workbook's own count of days. */
  | { type: 'date'; value: number; iso: string }

const LAST_DAY = Date.UTC(9999, 11, 31, 23, 59, 59, 999)
const EPOCH_1900 = Date.UTC(1899, 11, 30)
const EPOCH_1904 = Date.UTC(1904, 0, 1)
/** Excel counts a 29 February 1900 that never was. */
const FALSE_LEAP_DAY = 60

export const epochOf = (countsFrom1904: boolean): number => (countsFrom1904 ? EPOCH_1904 : EPOCH_1900)

export function numberValue(value: number, format: string, countsFrom1904: boolean): CellValue {
  if (!Number.isFinite(value)) return { type: 'error', value: '#NUM!' }
  const iso = isoOf(value, format, countsFrom1904)
  return iso === undefined ? { type: 'number', value } : { type: 'date', value, iso }
}

/** The number that a workbook stores for a date in ISO form, or NaN. */
export function serialOf(iso: string, countsFrom1904: boolean): number {
  const local = iso.replace(/Z$/, '')
  if (/^T?\d\d:/.test(local)) return Date.parse(`1970-01-01T${local.replace('T', '')}Z`) / DAY
  const time = Date.parse(local.includes('T') ? `${local}Z` : local)
  const days = (time - epochOf(countsFrom1904)) / DAY
  return !countsFrom1904 && days >= 1 && days < FALSE_LEAP_DAY + 1 ? days - 1 : days
}

function isoOf(value: number, format: string, countsFrom1904: boolean): string | undefined {
  const { kind } = formatParts(format, value)
  if (kind === 'number') return undefined
  const ms = Math.round(value * DAY)
  if (Math.abs(ms) > LAST_DAY - EPOCH_1900) return undefined
  const days = Math.floor(ms / DAY)
  // A time that is a few days long is a sum of hours. A much longer one is a moment, with its day left out.
  if (kind === 'elapsed' || (kind === 'time' && days < 366) || (days === 0 && ms > 0 && !countsFrom1904))
    return clock(ms)
  if (!countsFrom1904 && days === 0) return undefined
  const isEarly = !countsFrom1904 && days > 0 && days < FALSE_LEAP_DAY
  const midnight = epochOf(countsFrom1904) + (isEarly ? days + 1 : days) * DAY
  if (midnight > LAST_DAY || midnight < Date.UTC(1000, 0, 1)) return undefined
  const isFalse = !countsFrom1904 && days === FALSE_LEAP_DAY
  const day = isFalse ? '1900-02-29' : new Date(midnight).toISOString().slice(0, 10)
  return ms === days * DAY ? day : `${day} ${clock(ms - days * DAY)}`
}

function clock(ms: number): string {
  const length = Math.abs(ms)
  const hours = String(Math.floor(length / HOUR)).padStart(2, '0')
  const rest = new Date(length % HOUR).toISOString().slice(13, 23)
  return `${ms < 0 ? '-' : ''}${hours}${rest.replace(/(:00)?\.000$/, '')}`
}

/** The true value, with the percent sign, currency, unit or leading zeros that its format gives it. */
export function cellText({ value: held, format }: { value: CellValue; format: string }): string {
  switch (held.type) {
    case 'empty':
      return ''
    case 'not calculated':
      return '[not calculated]'
    case 'boolean':
      return held.value ? 'TRUE' : 'FALSE'
    case 'date':
      return held.iso
    case 'number':
      return numberText(held.value, format)
    default:
      return held.value
  }
}

/** Excel keeps 15 digits, and the rest is binary noise, but for a whole number that another program wrote. */
function digitsOf(value: number): string {
  if (Number.isSafeInteger(value)) return String(value)
  const rounded = Number(value.toPrecision(15))
  const [, sign, first, rest = '', power] = /^(-?)(\d)(?:\.(\d+))?e-(\d|1[0-2])$/.exec(String(rounded)) ?? []
  return power ? `${sign}0.${'0'.repeat(Number(power) - 1)}${first}${rest}` : String(rounded)
}

function numberText(value: number, format: string): string {
  const { before, after, isPercent, wholeDigits, shown } = formatParts(format, value)
  if (shown) return `${digitsOf(value)} [shown as ${shown(value)}]`
  const digits = digitsOf(isPercent ? value * 100 : value)
  return `${before}${digits.replace(/\d+/, (whole) => whole.padStart(wholeDigits, '0'))}${after}`
}
