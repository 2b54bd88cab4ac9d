// Finds the way round a table that someone else has made: its headings, its rows and its totals.
import { FILE_HEADING, foldedHeading } from '../../shared/task/fields.ts'
import type { Lists } from '../documents/sheet-edit/messages.ts'

export type List = Lists[number]
type Line = List['lines'][number]

/** Rows count from 1, and columns from 0. */
export interface Layout {
  headingRow: number
  /** By field, and for `file`. */
  columns: Map<string, number>
  /** Those of them that the table does not have yet. */
  missing: string[]
  width: number
  /** Where a new row goes, and whether room has to be made for it. */
  next: { row: number; isInserted: boolean }
}

export const MAX_TITLE_ROWS = 50
const TOTALS = /^((grand|sub) ?-?)?(totals?|sum(me|a)?|gesamt(summe|betrag)?|totaal|totale|somme)\b/i
const NUMERIC = /^=|^[-+(]?\s*\p{Sc}?\s*-?[\d ,.'’]*\d\s*[\p{Sc}%)]?$/u
const DOTTED_DATE = /^\d\d?\.\d\d?\.\d{2,4}$/

function columnsIn({ cells }: Line, names: string[]): Map<string, number> {
  const exact = cells.map(foldedHeading)
  const loose = cells.map((cell) =>
    foldedHeading(cell.replace(/[([][^()[\]]*[)\]]\s*$/, '')).replace(/^file(name|path)$/, FILE_HEADING),
  )
  const columns = new Map<string, number>()
  // "Total (EUR)" will do for total, if no heading is closer.
  for (const headings of [exact, loose])
    for (const name of names) {
      const column = headings.indexOf(foldedHeading(name))
      if (column >= 0 && !columns.has(name) && ![...columns.values()].includes(column))
        columns.set(name, column)
    }
  return columns
}

/** The line that has most of these headings; of two that are as good, the fuller. */
export function headingsIn(lines: Line[], names: string[]) {
  const [best] = lines
    .slice(0, MAX_TITLE_ROWS)
    .map((line) => {
      const columns = columnsIn(line, names)
      return { line, columns, score: columns.size - 1 / (1 + line.cells.filter(Boolean).length) }
    })
    .toSorted((a, b) => b.score - a.score)
  return best?.columns.size ? best : undefined
}

/** A label and numbers. A supplier called Total has a date or a file beside it. */
function isTotals(filled: string[], sumsTo: number): boolean {
  const texts = filled.filter((cell) => !NUMERIC.test(cell) || DOTTED_DATE.test(cell))
  const [label = ''] = texts
  if (sumsTo > 0 || filled.some((cell) => /^=\s*SUM/i.test(cell))) return texts.length <= 2
  return texts.length === 1 && TOTALS.test(label) && !/\.\w{2,4}$/.test(label)
}

/** Undefined if it has rows, and none of the headings. */
export function layoutOf({ lines, tables }: List, names: string[]): Layout | undefined {
  const found = headingsIn(lines, names)
  if (!found && lines.some(({ cells }) => cells.some((cell) => cell.trim()))) return undefined
  const { line: headings = { row: 1, cells: [] }, columns = new Map<string, number>() } = found ?? {}
  const span = headings.cells.findLastIndex((cell) => cell.trim()) + 1
  const below = lines.filter(({ row }) => row > headings.row)
  const missing = names.filter((name) => !columns.has(name))
  // A column with no heading may still hold something.
  const width = below.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(Boolean) + 1), span)
  for (const [index, name] of missing.entries()) columns.set(name, width + index)

  const table = tables.find(({ top }) => top === headings.row)
  const listed = below.filter(({ row }) => row <= (table?.last ?? Infinity))
  const describe = ({ row, cells, sumsTo }: Line) => {
    const filled = cells.slice(0, span).flatMap((cell) => cell.trim() || [])
    return { row, sumsTo, filled: filled.length, isTotals: isTotals(filled, sumsTo) }
  }
  // One cell alone under the totals is a note.
  const isRecord = (each: ReturnType<typeof describe>): boolean => !each.isTotals && each.filled > 1
  // The rows above the last record decide nothing, and a table is read again for every item.
  const lastRecord = listed.findLastIndex((line) => isRecord(describe(line)))
  const rows = listed.slice(Math.max(0, lastRecord)).map(describe)
  const totals = table ? undefined : rows.find((each) => each.isTotals)
  const last = rows.findLast(({ row, filled }) => filled > 0 && row < (totals?.row ?? Infinity))
  const row = (last?.row ?? headings.row) + 1
  const room = table?.last ?? totals?.sumsTo ?? Infinity
  return {
    headingRow: headings.row,
    columns,
    missing,
    width: width + missing.length,
    next: { row, isInserted: row > room },
  }
}
