// What a workbook holds, as far as working out its formulas needs it. Rows and columns count from 1.
import { type CellPlace, type CellRange, MAX_COLUMNS } from '../../../shared/text/cells.ts'

/** Such as `#REF!`. A function that meets one throws it, and it becomes that function's value. */
export class CellError extends Error {}

/** Null is an empty cell. */
export type Value = number | string | boolean | null | CellError

export interface Site extends CellPlace {
  sheet: Sheet
}

export interface SheetArea extends CellRange {
  sheet: Sheet
}

/** A cell that a formula fills. */
export class Computed implements Site {
  readonly sheet: Sheet
  readonly row: number
  readonly column: number
  formula: string
  /** As the file has it. Undefined if it is not calculated. */
  value: Value | undefined
  /** The formula is worked out on whole ranges and fills this area. Only its first cell holds it in the file. */
  array?: { area: CellRange; kind: 'fixed' | 'spill' | 'what-if' }

  constructor({ sheet, row, column }: Site, formula: string, value?: Value) {
    this.sheet = sheet
    this.row = row
    this.column = column
    this.formula = formula
    this.value = value
  }
}

export type Entry = Value | Computed

export interface Table {
  name: string
  part: string
  /** With its header and totals. */
  area: SheetArea
  headerRows: number
  totalsRows: number
  /** `formula` fills each new row. */
  columns: { name: string; formula?: string; isArray?: boolean }[]
  /** A query or an XML map fills it. */
  isLinked: boolean
}

export class Sheet {
  readonly name: string
  readonly part: string
  /** Sparse, by row and then column. */
  readonly rows: (Entry[] | undefined)[] = []
  readonly hiddenRows = new Set<number>()
  /** Its own defined names, in lower case. */
  readonly names = new Map<string, string>()

  constructor(name: string, part: string) {
    this.name = name
    this.part = part
  }

  at(row: number, column: number): Entry {
    return this.rows[row]?.[column] ?? null
  }

  put({ row, column }: CellPlace, entry: Entry): void {
    const cells = (this.rows[row] ??= [])
    cells[column] = entry
  }

  computed(): Computed[] {
    const found: Computed[] = []
    this.rows.forEach((cells) => cells?.forEach((entry) => entry instanceof Computed && found.push(entry)))
    return found
  }
}

/** A cell that an edit fills. */
export interface Write extends CellPlace {
  entry: Entry
  /** The number is a day, or a day with a time. */
  date?: 'day' | 'moment'
  /** The number is money. */
  isAmount?: true
  /** The row whose style it takes, as a new row of a table does. */
  styledAs?: number
  /** What it replaces has moved, as a table's totals do. */
  losesNothing?: true
}

export interface Book {
  sheets: Sheet[]
  tables: Table[]
  /** Defined names, in lower case. */
  names: Map<string, string>
  countsFrom1904: boolean
  /** Excel rounds each value to what its format shows. */
  roundsToShown: boolean
  /** Which of the values that the file holds for its formulas may be out of date or mere placeholders. */
  distrusts: 'none' | 'zeros' | 'all'
}

export const keyOf = ({ row, column }: CellPlace): number => row * (MAX_COLUMNS + 1) + column

/** The edit is not made. The message says why, and what to do instead. */
export class Refused extends Error {}

export function refuse(why: string): never {
  throw new Refused(why)
}

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase()

export const sizeOf = (area: CellRange): number => (area.bottom - area.top + 1) * (area.right - area.left + 1)

export const around = (a: CellRange, b: CellRange): CellRange => ({
  top: Math.min(a.top, b.top),
  left: Math.min(a.left, b.left),
  bottom: Math.max(a.bottom, b.bottom),
  right: Math.max(a.right, b.right),
})

export function* placesIn(area: CellRange): Generator<CellPlace> {
  for (let row = area.top; row <= area.bottom; row++)
    for (let column = area.left; column <= area.right; column++) yield { row, column }
}

export const isSameValue = (a: Entry | undefined, b: Entry | undefined): boolean =>
  a === b || (a instanceof CellError && b instanceof CellError && a.message === b.message)
