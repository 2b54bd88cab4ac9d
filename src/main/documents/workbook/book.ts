// A workbook as it is shown to the model, whichever format it came in.
import { addressOf, rangeText, type CellPlace, type CellRange, areaAt } from '../../../shared/text/cells.ts'
import { clip } from '../../../shared/text/format.ts'
import type { Cell } from './rows.ts'

const MAX_CHOICES_LENGTH = 10_000

/** Said beside a cell, such as `comment: In pounds`. */
export interface Mark extends CellPlace {
  text: string
}

/** Said above the rows, as `[label] text`. */
export interface Note {
  label: string
  text: string
  /** Where it applies, if not to the whole sheet. */
  ranges?: CellRange[]
}

export interface ShownRow {
  number: number
  isHidden: boolean
  cells(): Cell[]
}

export interface Grid {
  /** Those that hold something. */
  rows: ShownRow[]
  hiddenColumns: CellRange[]
  /** Loaded apart, since the rows can be counted without them. */
  extras(): Promise<{ marks: Mark[]; notes: Note[] }>
}

export interface BookSheet {
  name: string
  isHidden: boolean
  grid(): Promise<Grid>
}

export interface Book {
  sheets: BookSheet[]
  notes: Note[]
}

export const commentMark = (place: CellPlace, author: string | undefined, text: string): Mark => ({
  ...place,
  text: `comment${author ? ` by ${author}` : ''}: ${text.trim()}`,
})

export const cornerOf = ({ top, left }: CellRange): CellPlace => ({ row: top, column: left })

export const mergedMark = (range: CellRange): Mark => ({
  ...cornerOf(range),
  text: `merged ${rangeText(range)}`,
})

export function noteAt(what: string, place: CellPlace | undefined, text: string): Note {
  if (!place) return { label: what, text }
  return { label: `${what} at ${addressOf(place)}`, text, ranges: [areaAt(place)] }
}

export const choicesText = (choices: string[]): string =>
  clip(choices.map((choice) => JSON.stringify(choice)).join(', '), MAX_CHOICES_LENGTH)
