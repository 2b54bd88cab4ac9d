import { z } from 'zod'

export const SECOND = 1000
export const MINUTE = 60 * SECOND
export const HOUR = 60 * MINUTE
export const DAY = 24 * HOUR

const UNITS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
]
const LONGEST = 366 * DAY
/** Of a time, an amount or a count, as typed. */
const MAX_LENGTH = 64

/** `90s`, `90 minutes` or `1h 30m` in milliseconds; NaN for anything else. */
export function millisecondsOf(text: string): number {
  if (text.length > MAX_LENGTH) return NaN
  let total = 0
  const rest = text
    .toLowerCase()
    .replace(/(\d+(?:\.\d+)?)\s*([a-z]+)/g, (_part, amount: string, unit: string) => {
      total += Number(amount) * (UNITS.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN)
      return ''
    })
  return rest.trim() === '' && text.trim() !== '' ? Math.round(total) : NaN
}

const TIME_HELP = 'must be a time with its unit, such as 90s, 10m or 2h'

/** Stays as it was typed, so that a resolved task is itself a valid task file. */
export const duration = z
  .string({ error: TIME_HELP })
  .max(MAX_LENGTH, { error: TIME_HELP, abort: true })
  .refine((text) => millisecondsOf(text) > 0, { error: TIME_HELP, abort: true })
  .refine((text) => millisecondsOf(text) <= LONGEST, 'must be at most 366 days')

/** Reads a number that was typed as text. `read` returns the reason when it cannot. */
function typed(schema: z.ZodNumber, read: (text: string) => number | string) {
  return z.preprocess((value: number | string, context) => {
    if (typeof value !== 'string') return value
    const text = value.trim()
    const result = text.length > MAX_LENGTH ? `can have at most ${MAX_LENGTH} characters` : read(text)
    if (typeof result === 'string') context.addIssue({ code: 'custom', message: result })
    return result
  }, schema)
}

function readDollars(text: string): number | string {
  const digits = text.replace(/^(us\s?\$|\$|usd)\s*|\s*(\$|usd|dollars?)$/gi, '')
  if (/^-?(\d+\.?\d*|\.\d+)$/.test(digits)) return Number(digits)
  if (/^\d{1,3}(,\d{3})+\.\d+$/.test(digits)) return Number(digits.replaceAll(',', ''))
  if (/^\d+,\d{1,2}$/.test(digits)) return Number(digits.replace(',', '.'))
  if (/^\d+,\d{3}$/.test(digits)) {
    return `"${text}" could mean ${digits.replace(',', '')} or ${digits.replace(',', '.')}; write the one you mean`
  }
  return `must be an amount in US dollars, such as 5 or $0.50, not "${text}"`
}

function readCount(text: string): number | string {
  if (/^-?\d+$|^\d{1,3}([,_'\s]\d{3})+$/.test(text)) return Number(text.replace(/[,_'\s]/g, ''))
  const [, amount, scale] = /^(\d+(?:\.\d+)?)\s*(k|K|M|thousand|million)$/.exec(text) ?? []
  if (scale) return Math.round(Number(amount) * (/^(M|million)$/.test(scale) ? 1e6 : 1e3))
  return `must be a whole number, such as 200, 20,000 or 2M, not "${text}"`
}

const amount = z.number({ error: 'must be an amount in US dollars, such as 5 or $0.50' })
export const dollars = typed(amount.positive('must be more than 0'), readDollars)
export const dollarsOrFree = typed(amount.nonnegative('cannot be negative'), readDollars)

export function count(least = 1) {
  const whole = 'must be a whole number'
  return typed(z.number({ error: whole }).int(whole).min(least, `must be at least ${least}`), readCount)
}

export const atMost = (most: number) => count().refine((value) => value <= most, `can be at most ${most}`)
