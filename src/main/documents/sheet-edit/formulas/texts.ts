import { format, isDateFormat } from 'numfmt'
import { wildcards } from './lookups.ts'
import { type Arguments, define, type SheetFunction } from './signature.ts'
import { fail, MAX_TEXT_LENGTH, shortened, toNumber, toText, unsure, VALUE } from './values.ts'

const DAYS_FROM_1900_TO_1904 = 1462

/** Versions of Excel disagree on whether an emoji is one character or two. */
function counted(given: Arguments, index = 0): string {
  const text = given.text(index)
  return /[\u{10000}-\u{10ffff}]/u.test(text) ? unsure('it counts the characters of an emoji') : text
}

function countOf(given: Arguments, index: number, fewest = 0): number {
  const count = given.whole(index, 1)
  return count < fewest ? fail(VALUE) : count
}

const recased = (change: (text: string) => string) =>
  define('v', (given) =>
    /[ßİıΣςµ\ufb00-\ufb06]/.test(given.text(0))
      ? unsure('capitals depend on the language')
      : change(given.text(0)),
  )

const finding = (find: (wanted: string, text: string) => number) =>
  define('vv?v', (given) => {
    const [wanted, text, skipped] = [given.text(0), counted(given, 1), countOf(given, 2, 1) - 1]
    if (wanted === '' && skipped >= text.length) unsure('it looks for empty text')
    const found = find(wanted, text.slice(skipped))
    return found < 0 ? VALUE : skipped + found + 1
  })

function substitute(given: Arguments): string {
  const [text, old, put] = [given.text(0), given.text(1), given.text(2)]
  const pieces = old === '' ? [text] : text.split(old)
  if (text.length + pieces.length * put.length > 10 * MAX_TEXT_LENGTH) unsure('its text is very long')
  if (given.count === 3) return pieces.join(put)
  const which = countOf(given, 3, 1)
  return which < pieces.length ? pieces.slice(0, which).join(old) + put + pieces.slice(which).join(old) : text
}

function formatted(given: Arguments): string {
  const [value, pattern] = [given.value(0), given.text(1)]
  const isDate = isDateFormat(pattern)
  const isUsual = isDate ? /^[dmyhs\-/:., ]+$/i.test(pattern) : /^[$£€]?(#,##)?0+(\.0+)?%?$/.test(pattern)
  if (typeof value !== 'number' || !isUsual)
    return unsure('TEXT is worked out only for numbers in plain formats')
  const serial = value + (isDate && given.context.book.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0)
  const isInRange = isDate
    ? serial >= (/[dy]/i.test(pattern) ? 61 : 0) && serial < 2_958_466
    : Math.abs(value) < 1e12
  if (!isInRange) unsure('a number is out of range for TEXT')
  const [text, below] = [shortened(serial), serial * (1 - 1e-13)].map((number) =>
    format(pattern, number, { nbsp: false }),
  )
  const isNearHalf = !isDate && Math.abs(serial) < Math.abs(shortened(serial)) && text !== below
  return text === undefined || isNearHalf ? unsure('a number is within rounding of a half') : text
}

function joined(texts: string[], between = ''): string {
  const length = texts.reduce((total, text) => total + text.length + between.length, 0)
  return length > MAX_TEXT_LENGTH ? unsure('its text is very long') : texts.join(between)
}

export const TEXT_FUNCTIONS: Record<string, SheetFunction> = {
  CONCATENATE: define('v[v]', (given) => joined(given.map(given.text))),
  CONCAT: define('r[r]', (given) => joined(given.values().map(toText))),
  TEXTJOIN: define('rvr[r]', (given) => {
    if (given.grid(0).size > 1 || given.raw(1) === undefined)
      unsure('TEXTJOIN is worked out only with one delimiter')
    const skipsEmpty = given.boolean(1)
    const values = skipsEmpty
      ? given.values(2)
      : given.map(given.grid, 2).flatMap((grid) => grid.values(grid.height))
    return joined(
      values.map(toText).filter((text) => text !== '' || !skipsEmpty),
      given.text(0),
    )
  }),
  LEN: define('v', (given) => counted(given).length),
  LEFT: define('v?v', (given) => counted(given).slice(0, countOf(given, 1))),
  RIGHT: define('v?v', (given) =>
    counted(given).slice(Math.max(0, counted(given).length - countOf(given, 1))),
  ),
  MID: define('vvv', (given) =>
    counted(given)
      .slice(countOf(given, 1, 1) - 1)
      .slice(0, countOf(given, 2)),
  ),
  REPLACE: define('vvvv', (given) => {
    const [text, start] = [counted(given), countOf(given, 1, 1) - 1]
    return text.slice(0, start) + given.text(3) + text.slice(start + countOf(given, 2))
  }),
  SUBSTITUTE: define('vvv?v', substitute),
  REPT: define('vv', (given) => {
    const [text, times] = [given.text(0), countOf(given, 1)]
    return text.length * times > MAX_TEXT_LENGTH ? VALUE : text.repeat(times)
  }),
  TRIM: define('v', (given) => given.text(0).split(' ').filter(Boolean).join(' ')),
  UPPER: recased((text) => text.toUpperCase()),
  LOWER: recased((text) => text.toLowerCase()),
  PROPER: recased((text) =>
    text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase()),
  ),
  EXACT: define('vv', (given) => given.text(0) === given.text(1)),
  FIND: finding((wanted, text) => text.indexOf(wanted)),
  SEARCH: finding((wanted, text) => {
    const matcher = wildcards(wanted).matcher(text)
    return matcher.find() ? matcher.start() : -1
  }),
  VALUE: define('v', (given) => (typeof given.any(0) === 'boolean' ? VALUE : toNumber(given.any(0)))),
  CHAR: define('v', (given) => {
    const code = given.whole(0)
    return code > 0 && code < 128 ? String.fromCharCode(code) : unsure('CHAR depends on the system')
  }),
  TEXT: define('vv', formatted),
}
