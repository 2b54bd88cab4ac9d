// Every function that is worked out. A formula with any other is not calculated.
import type { Value } from '../model.ts'
import { DATE_FUNCTIONS } from './dates.ts'
import { LOOKUP_FUNCTIONS } from './lookups.ts'
import { NUMBER_FUNCTIONS } from './numbers.ts'
import { type Arguments, define, isError, type SheetFunction } from './signature.ts'
import { TEXT_FUNCTIONS } from './texts.ts'
import { fail, Grid, isEqual, NA, toBoolean, unlessError, unsure, VALUE } from './values.ts'

const is = (test: (value: Value) => boolean) => define('v', (given) => test(given.any(0)))
const isNa = (value: Value): boolean => isError(value) && value.message === NA.message

/** An argument that is left out counts as 0, while an empty cell stays empty. */
const chosen = (given: Arguments, index: number): Value => {
  const value = given.any(index)
  return value === null && given.raw(index) === undefined ? 0 : value
}

const logical = (combine: (truths: boolean[]) => boolean) =>
  define('r[r]', (given) => {
    const values = given
      .map((index) => {
        const result = given.raw(index)
        if (result instanceof Grid) return result.values()
        return typeof result === 'string' ? unsure('it takes text for TRUE or FALSE') : [result ?? false]
      })
      .flat()
    const truths = values.filter((value) => value !== null && typeof value !== 'string').map(toBoolean)
    return truths.length > 0 ? combine(truths) : VALUE
  })

const unless = (isFailure: (value: Value) => boolean) =>
  define('vv', (given) => {
    const value = chosen(given, 0)
    return isFailure(value) ? chosen(given, 1) : value
  })

const parity = (remainder: number) =>
  define('v', (given) =>
    typeof given.any(0) === 'boolean' ? VALUE : Math.abs(given.whole(0)) % 2 === remainder,
  )

const LOGIC_FUNCTIONS: Record<string, SheetFunction> = {
  IF: define('vv?v', (given) => (given.boolean(0) ? chosen(given, 1) : given.count > 2 && chosen(given, 2))),
  IFS: define('vv[vv]', (given) =>
    chosen(given, (given.map(Number, 0, 2).find((index) => given.boolean(index)) ?? fail(NA)) + 1),
  ),
  SWITCH: define('vvv[v]', (given) => {
    const value = given.value(0) ?? unsure('it switches on an empty cell')
    for (let index = 1; index + 1 < given.count; index += 2)
      if (isEqual(value, given.value(index) ?? unsure('it switches on an empty cell')))
        return chosen(given, index + 1)
    return given.count % 2 === 0 ? chosen(given, given.count - 1) : NA
  }),
  CHOOSE: define('vv[v]', (given) => {
    const index = given.whole(0)
    return index >= 1 && index < given.count ? chosen(given, index) : VALUE
  }),
  IFERROR: unless(isError),
  IFNA: unless(isNa),
  AND: logical((truths) => truths.every(Boolean)),
  OR: logical((truths) => truths.some(Boolean)),
  XOR: logical((truths) => truths.filter(Boolean).length % 2 === 1),
  NOT: define('v', (given) => !given.boolean(0)),
  TRUE: define('', () => true),
  FALSE: define('', () => false),
  NA: define('', () => NA),
  N: define('r', (given) => {
    const value = unlessError(given.any(0))
    return typeof value === 'string' ? 0 : Number(value)
  }),
  ISBLANK: is((value) => value === null),
  ISNUMBER: is((value) => typeof value === 'number'),
  ISTEXT: is((value) => typeof value === 'string'),
  ISNONTEXT: is((value) => typeof value !== 'string'),
  ISLOGICAL: is((value) => typeof value === 'boolean'),
  ISERROR: is(isError),
  ISERR: is((value) => isError(value) && !isNa(value)),
  ISNA: is(isNa),
  ISEVEN: parity(0),
  ISODD: parity(1),
}

export const FUNCTIONS: ReadonlyMap<string, SheetFunction> = new Map(
  [LOGIC_FUNCTIONS, NUMBER_FUNCTIONS, LOOKUP_FUNCTIONS, TEXT_FUNCTIONS, DATE_FUNCTIONS].flatMap((functions) =>
    Object.entries(functions),
  ),
)
