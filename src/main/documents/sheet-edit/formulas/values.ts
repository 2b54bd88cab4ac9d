// Excel's rules for turning one kind of value into another. Where they depend on the locale, we do not know.
import { CellError, type SheetArea, type Value } from '../model.ts'

/** Excel might give another value. No formula can catch it, and its message tells the model why. */
export class Unsure extends Error {}

export const DIV0 = new CellError('#DIV/0!')
export const NA = new CellError('#N/A')
export const NAME = new CellError('#NAME?')
export const NUM = new CellError('#NUM!')
export const REF = new CellError('#REF!')
export const VALUE = new CellError('#VALUE!')

export const MAX_TEXT_LENGTH = 32_767

/** A range or an array. Here, rows and columns count from 0. */
export class Grid {
  readonly height: number
  readonly width: number
  readonly at: (row: number, column: number) => Value
  readonly area: SheetArea | undefined

  constructor(height: number, width: number, at: Grid['at'], area?: SheetArea) {
    this.height = height
    this.width = width
    this.at = at
    this.area = area
  }

  get size(): number {
    return this.height * this.width
  }

  /** Every row below these is empty, which makes a whole column quick. */
  get usedHeight(): number {
    const { area, height } = this
    return area ? Math.max(0, Math.min(height, area.sheet.rows.length - area.top)) : height
  }

  /** Row by row, as far as the sheet is used. */
  values(height = this.usedHeight): Value[] {
    const values: Value[] = []
    for (let row = 0; row < height; row++)
      for (let column = 0; column < this.width; column++) values.push(this.at(row, column))
    return values
  }

  /** The cells that are left out read as empty. */
  without(isLeftOut: (row: number, column: number) => boolean): Grid {
    return new Grid(this.height, this.width, (y, x) => (isLeftOut(y, x) ? null : this.at(y, x)), this.area)
  }

  part(row: number, column: number, height: number, width: number): Grid {
    const { area } = this
    const [top, left] = [(area?.top ?? 0) + row, (area?.left ?? 0) + column]
    const inner = area && { sheet: area.sheet, top, left, bottom: top + height - 1, right: left + width - 1 }
    return new Grid(height, width, (y, x) => this.at(row + y, column + x), inner)
  }
}

export type Result = Value | Grid

export const asGrid = (result: Result): Grid =>
  result instanceof Grid ? result : new Grid(1, 1, () => result)

export function fail(error: Error): never {
  throw error
}

export const unsure = (why: string): never => fail(new Unsure(why))

export const unlessError = <Given>(value: Given | CellError): Given =>
  value instanceof CellError ? fail(value) : value

export function caught<Given>(work: () => Given): Given | CellError {
  try {
    return work()
  } catch (error) {
    if (error instanceof CellError) return error
    throw error
  }
}

/** Excel shows and compares 15 digits. */
export const shortened = (number: number): number =>
  Number.isInteger(number) && Math.abs(number) < 1e15 ? number : Number(number.toPrecision(15))

/** Undefined for text that is no number anywhere. */
export function numberIn(text: string): number | undefined {
  if (/^ *[+-]?\d{1,15}(\.\d+)? *$/.test(text)) return Number(text)
  // Such as 1,5 or 3/4 or 2 May, but not INV-204.
  const words = text.match(/\p{L}+/gu) ?? []
  const mayBeNumber = /\d/.test(text) && words.every((word) => NUMBER_WORD.test(word))
  return mayBeNumber ? unsure('it takes text for a number or a date') : undefined
}
const NUMBER_WORD = /^(e|[ap]m?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)$/i

export function toNumber(value: Value): number {
  if (typeof value === 'number') return value
  return typeof value === 'string' ? (numberIn(value) ?? fail(VALUE)) : Number(unlessError(value))
}

export function toText(value: Value): string {
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE'
  if (typeof value !== 'number') return unlessError(value) ?? ''
  const size = Math.abs(value)
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) unsure('it takes a very large or small number for text')
  if (/5(e|$)/.test(value.toPrecision(16))) unsure('the last digit of a number as text could go either way')
  return String(shortened(value))
}

export function toBoolean(value: Value): boolean {
  if (typeof value !== 'string') return Boolean(unlessError(value))
  return /^(true|false)$/i.test(value) ? /^t/i.test(value) : fail(VALUE)
}

export function isEqual(a: Value, b: Value): boolean {
  if (a === b) return true
  if (typeof a === 'number' && typeof b === 'number')
    return Math.abs(a - b) <= Math.abs(a) * 1e-14 && shortened(a) === shortened(b)
  return typeof a === 'string' && typeof b === 'string' && a.toLowerCase() === b.toLowerCase()
}

const KINDS_IN_ORDER = ['number', 'string', 'boolean']

/** Neither is empty or an error. */
export function compare(a: Value, b: Value): number {
  if (typeof a !== typeof b) return KINDS_IN_ORDER.indexOf(typeof a) - KINDS_IN_ORDER.indexOf(typeof b)
  if (isEqual(a, b)) return 0
  if (typeof a !== 'string' || typeof b !== 'string') return Number(a) - Number(b)
  if (a !== '' && b !== '' && /[^a-z\d ]/i.test(a + b)) unsure('the order of text depends on the language')
  return a.toLowerCase() < b.toLowerCase() ? -1 : 1
}

/** Where a formula ends with a sum whose terms cancel, Excel drops what binary fractions leave over. */
export function lastSum(a: number, b: number): number {
  const left = Math.abs((a + b) / a)
  if (left <= 2 ** -50) return 0
  return left < 2 ** -48 ? unsure('its result is within rounding of zero') : a + b
}
