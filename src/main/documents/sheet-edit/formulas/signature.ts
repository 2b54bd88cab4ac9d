// How a function takes its arguments.
import { type Book, CellError, type Site, type Value } from '../model.ts'
import { asGrid, Grid, type Result, toBoolean, toNumber, toText, unlessError, unsure } from './values.ts'

export interface Context {
  book: Book
  site: Site
}

/** A function's arguments, each worked out when it is asked for. One that is left out is undefined. */
export class Arguments {
  readonly count: number
  readonly raw: (index: number) => Result | undefined
  readonly context: Context

  constructor(count: number, raw: Arguments['raw'], context: Context) {
    this.count = count
    this.raw = raw
    this.context = context
  }

  replacedBy(results: Result[]): Arguments {
    return new Arguments(results.length, (index) => results[index], this.context)
  }

  /** It may be an error. */
  any(index: number): Value {
    const result = this.raw(index) ?? null
    return result instanceof Grid ? result.at(0, 0) : result
  }

  value = (index: number): Value => unlessError(this.any(index))
  number = (index: number, otherwise = 0): number =>
    index < this.count ? toNumber(this.any(index)) : otherwise
  text = (index: number): string => toText(this.any(index))
  boolean = (index: number, otherwise = false): boolean =>
    index < this.count ? toBoolean(this.any(index)) : otherwise
  grid = (index: number): Grid => asGrid(unlessError(this.raw(index) ?? null))

  whole(index: number, otherwise = 0): number {
    const number = this.number(index, otherwise)
    const gap = Math.abs(number - Math.round(number))
    return gap > 0 && gap < 1e-6 ? unsure('a count is within rounding of a whole number') : Math.trunc(number)
  }

  map<Item>(item: (index: number) => Item, from = 0, step = 1): Item[] {
    return Array.from({ length: Math.ceil((this.count - from) / step) }, (_, n) => item(from + n * step))
  }

  /** A range gives only its numbers, while a value given directly is turned into one. */
  numbersOf(index: number): number[] {
    const result = this.raw(index) ?? null
    if (result instanceof Grid)
      return result
        .values()
        .map(unlessError)
        .filter((value) => typeof value === 'number')
    // Whether it counts depends on whether it came from a cell, as through IF.
    if (typeof result === 'string' || typeof result === 'boolean')
      unsure('it counts text or TRUE as a number')
    return [toNumber(result)]
  }

  numbers = (from = 0): number[] => this.map((index) => this.numbersOf(index), from).flat()
  values = (from = 0): Value[] => this.map((index) => asGrid(this.raw(index) ?? null).values(), from).flat()
}

export interface SheetFunction {
  /**
   * A letter for each argument: `v` is one value, `r` a range, and `a` a range whose expression Excel always
   * works out as an array. Those after `?` may be left out, and those in brackets repeat.
   */
  takes: string
  run(given: Arguments): Result
}

export const define = (takes: string, run: SheetFunction['run']): SheetFunction => ({ takes, run })

export const MAX_ARGUMENTS = 255

interface Signature {
  kindAt(index: number): string
  accepts(count: number): boolean
}

const signatures = new Map<string, Signature>()

export function signatureOf({ takes }: SheetFunction): Signature {
  const known = signatures.get(takes)
  if (known) return known
  const [, needed = '', optional = '', repeated = ''] = /^(\w*)\??(\w*)(?:\[(\w+)\])?$/.exec(takes) ?? []
  const fixed = needed + optional
  const signature: Signature = {
    kindAt: (index) => fixed[index] ?? repeated[(index - fixed.length) % repeated.length] ?? 'v',
    accepts: (count) =>
      count >= needed.length &&
      (count <= fixed.length || (count <= MAX_ARGUMENTS && (count - fixed.length) % repeated.length === 0)),
  }
  signatures.set(takes, signature)
  return signature
}

export const isError = (value: Value): value is CellError => value instanceof CellError
