// Lookups and conditional totals. Formula.js minds the case of text here and knows no wildcards, unlike Excel.
import { RE2JS } from 're2js'
import type { Value } from '../model.ts'
import { average, greatest, least, sum } from './numbers.ts'
import { type Arguments, define, isError, type SheetFunction } from './signature.ts'
import { compare, fail, type Grid, isEqual, NA, numberIn, REF, unlessError, unsure, VALUE } from './values.ts'

type Test = (value: Value) => boolean

export function wildcards(text: string): RE2JS {
  const source = text.replace(/~[*?~]|[^]/gu, (piece) =>
    piece === '*' ? '.*' : piece === '?' ? '.' : RE2JS.quote(piece.replace(/^~(?=.)/, '')),
  )
  return RE2JS.compile(source, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL)
}

function matching(wanted: Value, hasWildcards = true): Test {
  if (typeof wanted !== 'string') return (value) => value !== null && value === wanted
  const lower = wanted.toLowerCase()
  if (!hasWildcards || !/[*?~]/.test(wanted))
    return (value) => typeof value === 'string' && value.toLowerCase() === lower
  const pattern = wildcards(wanted)
  return (value) => typeof value === 'string' && pattern.matches(value)
}

const lineOf = (grid: Grid): Grid => (grid.height === 1 || grid.width === 1 ? grid : fail(NA))
const lengthOf = (line: Grid): number => line.usedHeight * line.width
const itemOf = (line: Grid, index: number): Value =>
  line.width === 1 ? line.at(index, 0) : line.at(0, index)

function findExactly(wanted: Value, line: Grid, hasWildcards?: boolean): number {
  const [test, length] = [matching(wanted, hasWildcards), lengthOf(line)]
  for (let index = 0; index < length; index++) {
    const value = itemOf(line, index)
    if (test(value)) return index
    if (typeof value === 'number' && isEqual(value, wanted))
      unsure('a number is within rounding of the one sought')
  }
  return -1
}

/** Excel halves its way there, so in a list that is out of order only Excel knows where it ends up. */
function findSorted(wanted: Value, line: Grid, direction = 1): number {
  if (wanted === null) unsure('it looks up an empty cell')
  let [found, last]: [number, Value] = [-1, null]
  for (const [index, value] of line.values().entries()) {
    if (typeof value !== typeof wanted) continue
    if (last !== null && compare(last, value) * direction > 0)
      unsure('it looks up in a list that is not sorted')
    if (compare(value, wanted) * direction <= 0) found = index
    last = value
  }
  return found
}

const present = (index: number): number => (index < 0 ? fail(NA) : index)

const lookup = (isDown: boolean) =>
  define('vrv?v', (given) => {
    const [wanted, table, place] = [given.value(0), given.grid(1), given.whole(2) - 1]
    const keys = isDown ? table.part(0, 0, table.height, 1) : table.part(0, 0, 1, table.width)
    const index = given.boolean(3, true) ? findSorted(wanted, keys) : findExactly(wanted, keys)
    if (place < 0 || place >= (isDown ? table.width : table.height))
      return index < 0 ? unsure('it looks up outside its range') : place < 0 ? VALUE : REF
    return isDown ? table.at(present(index), place) : table.at(place, present(index))
  })

function xlookup(given: Arguments) {
  const [wanted, keys, results] = [given.value(0), given.grid(1), given.grid(2)]
  if (wanted === null || given.whole(4) !== 0 || given.whole(5, 1) !== 1)
    unsure('XLOOKUP is worked out only for an exact match from the top')
  const isDown = keys.width === 1 && keys.height === results.height
  if (!isDown && (keys.height !== 1 || keys.width !== results.width)) fail(VALUE)
  const index = findExactly(wanted, keys, false)
  if (index < 0) return given.raw(3) === undefined ? NA : given.any(3)
  return isDown ? results.part(index, 0, 1, results.width) : results.part(0, index, results.height, 1)
}

function indexInto(given: Arguments) {
  const grid = given.grid(0)
  if (given.count > 3 || (given.count === 2 && grid.height > 1 && grid.width > 1))
    unsure('INDEX is worked out only with a row and a column')
  const [row, column] =
    given.count === 2 && grid.height === 1 ? [0, given.whole(1)] : [given.whole(1), given.whole(2)]
  if (row < 0 || column < 0) fail(VALUE)
  if (row > grid.height || column > grid.width) fail(REF)
  return grid.part(
    Math.max(row - 1, 0),
    Math.max(column - 1, 0),
    row ? 1 : grid.height,
    column ? 1 : grid.width,
  )
}

const ORDERS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
}

function criterion(given: Value): Test {
  if (isError(given) || (typeof given === 'string' && /^[<>=]*#/.test(given)))
    unsure('its criterion is an error')
  const [, operator = '', text = ''] =
    typeof given === 'string' ? (/^(<>|[<>]=?|=)?([^]*)$/.exec(given) ?? []) : []
  if (typeof given === 'string' && text === '' && !ORDERS[operator])
    return (value) => (operator === '' ? (value ?? '') === '' : (value === null) === (operator === '='))
  const typed = /^(true|false)$/i.test(text) ? /^t/i.test(text) : (numberIn(text) ?? text)
  const wanted = typeof given === 'string' ? typed : (given ?? 0)
  const isInOrder = ORDERS[operator]
  if (isInOrder) {
    if (wanted === '') unsure('its criterion is empty')
    return (value) => typeof value === typeof wanted && isInOrder(compare(value, wanted))
  }
  const isMatch = typeof wanted === 'number' ? (value: Value) => isEqual(value, wanted) : matching(wanted)
  // Text that looks like the number counts as equal to it, and as unequal too.
  if (operator === '<>') return (value) => !isMatch(value)
  if (typeof wanted !== 'number') return isMatch
  return (value) => isMatch(typeof value === 'string' ? (numberIn(value) ?? null) : value)
}

/** Which cells meet every pair of a range and a criterion. `beyond` counts those below the rows in use. */
function meeting(given: Arguments, pairs: number[], totalled = given.grid(pairs[0] ?? 0)) {
  const tests = pairs.map((at) => ({ grid: given.grid(at), test: criterion(given.any(at + 1)) }))
  const { height, width } = totalled
  if (tests.some(({ grid }) => !grid.area || grid.height !== height || grid.width !== width)) fail(VALUE)
  const used = Math.max(totalled.usedHeight, ...tests.map(({ grid }) => grid.usedHeight))
  const values: Value[] = []
  for (let row = 0; row < used; row++)
    for (let column = 0; column < width; column++)
      if (tests.every(({ grid, test }) => test(grid.at(row, column)))) values.push(totalled.at(row, column))
  return { values, beyond: tests.every(({ test }) => test(null)) ? (height - used) * width : 0 }
}

const numbersIn = (values: Value[]): number[] =>
  values.map(unlessError).filter((value) => typeof value === 'number')

const totalIf = (total: (numbers: number[]) => number) =>
  define('rv?r', (given) => {
    const { height, width } = given.grid(0)
    // Only its first cell counts: it takes the shape of the range that is tested.
    const totalled = given.grid(given.raw(2) === undefined ? 0 : 2).part(0, 0, height, width)
    return total(numbersIn(meeting(given, [0], totalled).values))
  })

const totalIfs = (total: (numbers: number[]) => number) =>
  define('rrv[rv]', (given) =>
    total(numbersIn(meeting(given, given.map(Number, 1, 2), given.grid(0)).values)),
  )

function countIfs(given: Arguments): number {
  const { values, beyond } = meeting(given, given.map(Number, 0, 2))
  return values.length + beyond
}

const placeOf = (side: 'row' | 'column') =>
  define('?r', (given) => {
    if (given.count === 0) return given.context.site[side]
    const { area, size } = given.grid(0)
    if (!area || size > 1) return unsure('it numbers the cells of a range')
    return side === 'row' ? area.top : area.left
  })

export const LOOKUP_FUNCTIONS: Record<string, SheetFunction> = {
  VLOOKUP: lookup(true),
  HLOOKUP: lookup(false),
  XLOOKUP: define('vaa?vvv', xlookup),
  MATCH: define('vr?v', (given) => {
    const [wanted, line, direction] = [given.value(0), lineOf(given.grid(1)), Math.sign(given.number(2, 1))]
    return present(direction === 0 ? findExactly(wanted, line) : findSorted(wanted, line, direction)) + 1
  }),
  LOOKUP: define('va?a', (given) => {
    const [keys, results] = [given.grid(1), given.grid(given.count - 1)]
    if (keys.size !== results.size || [keys, results].some(({ height, width }) => height > 1 && width > 1))
      unsure('LOOKUP is worked out only for lists of one length')
    return itemOf(results, present(findSorted(given.value(0), keys)))
  }),
  INDEX: define('av?vv', indexInto),
  ROW: placeOf('row'),
  COLUMN: placeOf('column'),
  ROWS: define('r', (given) => given.grid(0).height),
  COLUMNS: define('r', (given) => given.grid(0).width),
  SUMIF: totalIf(sum),
  AVERAGEIF: totalIf(average),
  SUMIFS: totalIfs(sum),
  AVERAGEIFS: totalIfs(average),
  MAXIFS: totalIfs(greatest),
  MINIFS: totalIfs(least),
  COUNTIF: define('rv', countIfs),
  COUNTIFS: define('rv[rv]', countIfs),
}
