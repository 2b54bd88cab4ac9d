import type { Value } from '../model.ts'
import { power } from './numbers.ts'
import { compare, DIV0, fail, isEqual, toNumber, toText, unlessError } from './values.ts'

export type Operator = (a: Value, b: Value) => Value

export const arithmetic =
  (run: (a: number, b: number) => number): Operator =>
  (a, b) =>
    run(toNumber(a), toNumber(b))

/** An empty cell is 0, "" or FALSE, to suit what it is compared with. */
const filled = (value: Value, other: Value): Value =>
  unlessError(value) ?? (typeof other === 'string' ? '' : typeof other === 'boolean' ? false : 0)

const comparison =
  (test: (a: Value, b: Value) => boolean): Operator =>
  (a, b) =>
    test(filled(a, b), filled(b, a))

export const OPERATORS: Record<string, Operator> = {
  '+': arithmetic((a, b) => a + b),
  '-': arithmetic((a, b) => a - b),
  '*': arithmetic((a, b) => a * b),
  '/': arithmetic((a, b) => (b === 0 ? fail(DIV0) : a / b)),
  '^': arithmetic(power),
  '&': (a, b) => toText(a) + toText(b),
  '=': comparison(isEqual),
  '<>': comparison((a, b) => !isEqual(a, b)),
  '<': comparison((a, b) => compare(a, b) < 0),
  '<=': comparison((a, b) => compare(a, b) <= 0),
  '>': comparison((a, b) => compare(a, b) > 0),
  '>=': comparison((a, b) => compare(a, b) >= 0),
}
