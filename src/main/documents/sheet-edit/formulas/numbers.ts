// Arithmetic, statistics and finance, by Formula.js. It is given plain numbers, within the bounds where it agrees with Excel.
import * as library from '@formulajs/formulajs'
import { Computed } from '../model.ts'
import { type Arguments, define, type SheetFunction } from './signature.ts'
import { DIV0, fail, lastSum, NA, NUM, shortened, unlessError, unsure, VALUE } from './values.ts'

/** Its errors are not always Excel's. */
const trusted = (result: unknown): number =>
  typeof result === 'number' && Number.isFinite(result)
    ? result
    : unsure('its arguments are out of the usual range')

const ofNumbers = (takes: string, run: (...numbers: number[]) => unknown) =>
  define(takes, (given) => trusted(run(...given.map((index) => given.number(index)))))

const ofList = (run: (numbers: number[]) => unknown) =>
  define('r[r]', (given) => trusted(run(given.numbers())))

const ofListAnd = (run: (numbers: number[], number: number) => unknown) =>
  define('rv', (given) => trusted(run(given.numbersOf(0), given.number(1))))

export const sum = (numbers: number[]): number =>
  lastSum(trusted(library.SUM(numbers.slice(0, -1))), numbers.at(-1) ?? 0)
export const average = (numbers: number[]): number =>
  numbers.length > 0 ? trusted(library.SUM(numbers)) / numbers.length : fail(DIV0)
// The library's own overflow the stack on a long column.
export const greatest = (numbers: number[]): number =>
  numbers.reduce((a, b) => Math.max(a, b), numbers[0] ?? 0)
export const least = (numbers: number[]): number => numbers.reduce((a, b) => Math.min(a, b), numbers[0] ?? 0)

/** The library rounds by the digits, and misreads a number that is written with an exponent. */
const rounding = (takes: string, round: (number: number, digits: number) => unknown) =>
  define(takes, (given) => {
    const [number, digits] = [shortened(given.number(0)), given.whole(1)]
    if (Math.abs(number) >= 1e15 || Math.abs(digits) > 15) unsure('it rounds a very large number')
    if (number === 0 || Math.abs(number) >= 1e-6) return trusted(round(number, digits))
    return digits <= 5
      ? trusted(round(Math.sign(number) * 1e-6, digits))
      : unsure('it rounds a very small number')
  })

/** Excel sometimes takes 434.99999999999994 for 435, and sometimes does not. */
const clearOfWhole = (number: number): number =>
  !Number.isInteger(number) && Number.isInteger(shortened(number))
    ? unsure('a number is within rounding of a whole one')
    : number

const toMultiple = (takes: string, round: (steps: number) => number, isForNegatives = true) =>
  ofNumbers(takes, (number, step = 1) =>
    step > 0 && (number >= 0 || isForNegatives) ? shortened(round(number / step) * step) : undefined,
  )
const up = (steps: number) => Math.ceil(shortened(steps))
const down = (steps: number) => Math.floor(shortened(steps))

export function power(base: number, exponent: number): number {
  if (base === 0 && exponent <= 0) fail(exponent === 0 ? NUM : DIV0)
  return base < 0 && !Number.isInteger(exponent)
    ? unsure('it takes a root of a negative number')
    : base ** exponent
}

const nth = (pick: (numbers: number[], place: number) => unknown) =>
  ofListAnd((numbers, place) => (place < 1 || place > numbers.length ? fail(NUM) : pick(numbers, place)))

const spread = (fewest: number, run: (numbers: number[]) => unknown) =>
  ofList((numbers) => (numbers.length < fewest ? fail(DIV0) : run(numbers)))

const payments = (run: (a: number, b: number, c: number, d: number, type: number) => unknown) =>
  ofNumbers('vvv?vv', (a, b, c, d = 0, type = 0) => run(a, b, c, d, Number(type !== 0)))

const instalment = (run: (a: number, b: number, c: number, d: number, e: number, type: number) => unknown) =>
  ofNumbers('vvvv?vv', (rate, period, periods, present, future = 0, type = 0) =>
    period < 1 || period > periods
      ? fail(NUM)
      : run(rate, period, periods, present, future, Number(type !== 0)),
  )

function sumProduct(given: Arguments): number {
  const grids = given.map(given.grid)
  if (grids.some(({ height, width }) => height !== grids[0]?.height || width !== grids[0].width)) fail(VALUE)
  const height = Math.max(...grids.map(({ usedHeight }) => usedHeight))
  const lists = grids.map((grid) =>
    grid.values(height).map((value) => (typeof value === 'number' ? value : (unlessError(value), 0))),
  )
  return sum(lists.reduce((products, list) => products.map((product, at) => product * (list[at] ?? 0))))
}

function rank(given: Arguments): number {
  const [number, numbers] = [given.number(0), given.numbersOf(1)]
  const isAhead = given.boolean(2) ? (other: number) => other < number : (other: number) => other > number
  return numbers.includes(number) ? numbers.filter(isAhead).length + 1 : fail(NA)
}

const SUBTOTALS = 'AVERAGE COUNT COUNTA MAX MIN PRODUCT STDEV STDEVP SUM VAR VARP'.split(' ')

function subtotal(given: Arguments) {
  const kind = given.whole(0)
  const total = NUMBER_FUNCTIONS[SUBTOTALS[(kind > 100 ? kind - 100 : kind) - 1] ?? ''] ?? fail(VALUE)
  const grids = given.map(given.grid, 1).map((grid) => {
    const { sheet, top, left } = grid.area ?? fail(VALUE)
    return grid.without((row, column) => {
      // A file does not say whether a row was hidden by a filter, which counts here, or by hand, which does not.
      if (sheet.hiddenRows.has(top + row)) return kind > 100 || unsure('it totals rows that are hidden')
      const entry = sheet.at(top + row, left + column)
      return entry instanceof Computed && /\b(SUBTOTAL|AGGREGATE)\(/i.test(entry.formula)
    })
  })
  return total.run(given.replacedBy(grids))
}

const positive = (run: (number: number) => unknown) =>
  ofNumbers('v', (number) => (number > 0 ? run(number) : fail(NUM)))

export const NUMBER_FUNCTIONS: Record<string, SheetFunction> = {
  SUM: ofList(sum),
  AVERAGE: ofList(average),
  MAX: ofList(greatest),
  MIN: ofList(least),
  PRODUCT: ofList(library.PRODUCT),
  SUMSQ: ofList(library.SUMSQ),
  MEDIAN: ofList((numbers) => (numbers.length > 0 ? library.MEDIAN(numbers) : fail(NUM))),
  STDEV: spread(2, library.STDEV.S),
  'STDEV.S': spread(2, library.STDEV.S),
  STDEVP: spread(1, library.STDEV.P),
  'STDEV.P': spread(1, library.STDEV.P),
  VAR: spread(2, library.VAR.S),
  'VAR.S': spread(2, library.VAR.S),
  VARP: spread(1, library.VAR.P),
  'VAR.P': spread(1, library.VAR.P),
  LARGE: nth(library.LARGE),
  SMALL: nth(library.SMALL),
  PERCENTILE: ofListAnd(library.PERCENTILE.INC),
  'PERCENTILE.INC': ofListAnd(library.PERCENTILE.INC),
  RANK: define('vr?v', rank),
  'RANK.EQ': define('vr?v', rank),
  COUNT: define('r[r]', (given) =>
    given
      .map((index) => given.raw(index))
      .some((result) => result === undefined || typeof result === 'string' || typeof result === 'boolean')
      ? unsure('it counts text or TRUE as a number')
      : given.values().filter((value) => typeof value === 'number').length,
  ),
  COUNTA: define('r[r]', (given) => given.values().filter((value) => value !== null).length),
  COUNTBLANK: define(
    'r',
    (given) => given.grid(0).size - given.values().filter((value) => (value ?? '') !== '').length,
  ),
  SUMPRODUCT: define('a[a]', sumProduct),
  SUBTOTAL: define('vr[r]', subtotal),

  ROUND: rounding('vv', library.ROUND),
  ROUNDUP: rounding('vv', library.ROUNDUP),
  ROUNDDOWN: rounding('vv', library.ROUNDDOWN),
  TRUNC: rounding('v?v', library.ROUNDDOWN),
  INT: ofNumbers('v', (number) => library.INT(clearOfWhole(number))),
  CEILING: toMultiple('vv', up),
  FLOOR: toMultiple('vv', down),
  'CEILING.MATH': toMultiple('v?vv', up, false),
  'FLOOR.MATH': toMultiple('v?vv', down, false),
  MROUND: toMultiple('vv', (steps) => Math.floor(clearOfWhole(steps + 0.5)), false),
  MOD: ofNumbers('vv', (number, by) => {
    if (by === 0) fail(DIV0)
    const times = clearOfWhole(number / by)
    const isClear = Math.abs(times) < 1e12 && (!Number.isInteger(times) || number % by === 0)
    return isClear ? number - by * Math.floor(times) : undefined
  }),
  QUOTIENT: ofNumbers('vv', (number, by) => (by === 0 ? fail(DIV0) : Math.trunc(clearOfWhole(number / by)))),
  ABS: ofNumbers('v', library.ABS),
  SIGN: ofNumbers('v', library.SIGN),
  POWER: ofNumbers('vv', power),
  SQRT: ofNumbers('v', (number) => (number < 0 ? fail(NUM) : library.SQRT(number))),
  EXP: ofNumbers('v', library.EXP),
  LN: positive(library.LN),
  LOG10: positive(Math.log10),
  LOG: ofNumbers('v?v', (number, base = 10) =>
    base === 10 ? Math.log10(number) : Math.log(number) / Math.log(base),
  ),
  PI: ofNumbers('', library.PI),
  SIN: ofNumbers('v', library.SIN),
  COS: ofNumbers('v', library.COS),
  TAN: ofNumbers('v', library.TAN),
  ATAN: ofNumbers('v', library.ATAN),
  RADIANS: ofNumbers('v', library.RADIANS),
  DEGREES: ofNumbers('v', library.DEGREES),

  PMT: payments(library.PMT),
  PV: payments(library.PV),
  FV: payments(library.FV),
  NPER: payments(library.NPER),
  IPMT: instalment(library.IPMT),
  PPMT: instalment(library.PPMT),
  SLN: ofNumbers('vvv', library.SLN),
  NPV: define('vr[r]', (given) => trusted(library.NPV(given.number(0), given.numbers(1)))),
}
