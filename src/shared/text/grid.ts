// The cells in which two versions of a workbook differ.
import { z } from 'zod'
import { addressOf } from './cells.ts'
import { plural } from './format.ts'

const cellChangeSchema = z.object({
  column: z.number(),
  /** As text; empty for an empty cell. */
  before: z.string(),
  after: z.string(),
  /** Its formula is the same, and these are its values. */
  isRecalculated: z.literal(true).optional(),
})
export type CellChange = z.output<typeof cellChangeSchema>

const sheetChangeSchema = z.object({
  name: z.string(),
  what: z.enum(['added', 'removed', 'changed']),
  /** Those with a change, in order. `heading` and `label` are nearby words that say what a cell is. */
  columns: z.array(z.object({ column: z.number(), heading: z.string().optional() })),
  rows: z.array(
    z.object({ row: z.number(), label: z.string().optional(), cells: z.array(cellChangeSchema) }),
  ),
})
export type SheetChange = z.output<typeof sheetChangeSchema>

export const gridSchema = z.object({
  sheets: z.array(sheetChangeSchema),
  /** How many more cells differ than are given. */
  more: z.object({ entered: z.number(), recalculated: z.number() }),
})
export type Grid = z.output<typeof gridSchema>

export function restOf({ more: { entered, recalculated } }: Grid): string {
  return [
    entered > 0 && `${plural(entered, 'more cell')} changed.`,
    recalculated > 0 && `${plural(recalculated, 'more formula has', 'more formulas have')} a new value.`,
  ]
    .filter(Boolean)
    .join(' ')
}

/** A line end in a cell or a name must not pass for another cell. */
const oneLine = (text: string): string => (/[\p{Cc}\u2028\u2029]/u.test(text) ? JSON.stringify(text) : text)
const shown = (text: string): string => oneLine(text) || '(empty)'

/** One line a cell. */
export function gridText(grid: Grid): string {
  const lines = grid.sheets.flatMap(({ name, what, columns, rows }) => {
    const headings = new Map(columns.map(({ column, heading }) => [column, heading]))
    const cellLines = rows.flatMap(({ row, label, cells }) =>
      cells.map(({ column, before, after, isRecalculated }) => {
        const about = [label, headings.get(column)].filter(Boolean).join(', ')
        const change = `${shown(before)} → ${shown(after)}${isRecalculated ? ' (recalculated)' : ''}`
        return `  ${addressOf({ row, column })}${about && ` (${about})`}: ${change}`
      }),
    )
    return [`Sheet ${oneLine(name)}${what === 'changed' ? '' : ` (${what})`}`, ...cellLines]
  })
  return [...lines, restOf(grid)].filter(Boolean).join('\n') || 'No cell has another value or formula.'
}
