// What passes between the host and the process that edits a workbook.
import { z } from 'zod'
import { bytesSchema } from '../messages.ts'

export const MAX_CELLS_A_CALL = 10_000

export const cellInput = z.union(
  [
    z.number(),
    z.string(),
    z.boolean(),
    z.null(),
    z.strictObject({ formula: z.string() }),
    z.strictObject({ date: z.string() }),
  ],
  'must be a number, text, true, false, null, {"formula": "…"} or {"date": "2026-03-04"}',
)
export type CellInput = z.output<typeof cellInput>

/** The cells are a new row at the end of a list, which begins at `first` and is so many columns wide. */
const newRowSchema = z.object({
  row: z.number(),
  isInserted: z.boolean(),
  first: z.number(),
  width: z.number(),
})
export type NewRow = z.output<typeof newRowSchema>

export const editSchema = z.object({
  name: z.string(),
  /** Left out for a new workbook. */
  bytes: bytesSchema.optional(),
  sheet: z.string().optional(),
  cells: z.record(z.string(), cellInput),
  /** Those of the cells that show two decimals, unless they have a format. */
  amounts: z.array(z.string()).optional(),
  newRow: newRowSchema.optional(),
})
export type Edit = z.output<typeof editSchema>

export const editedSchema = z.object({
  bytes: bytesSchema,
  /** For the model. */
  note: z.string(),
  /** Each cell that was set, as `Sheet!A1`. */
  written: z.array(z.object({ cell: z.string(), wasFilled: z.boolean() })),
  /** The text or formula of each cell that held one and was replaced. */
  replaced: z.array(z.object({ before: z.string(), after: z.string() })),
})
export type Edited = z.output<typeof editedSchema>

export const listsRequestSchema = z.object({ name: z.string(), bytes: bytesSchema })
export type ListsRequest = z.output<typeof listsRequestSchema>

/** Each visible sheet's filled rows. A formula is a space, and `sumsTo` is the last row that one totals, or 0. */
export const listsSchema = z.array(
  z.object({
    sheet: z.string(),
    lines: z.array(z.object({ row: z.number(), cells: z.array(z.string()), sumsTo: z.number() })),
    /** Excel's own tables, from their headings to the last row above their totals. */
    tables: z.array(z.object({ top: z.number(), last: z.number() })),
  }),
)
export type Lists = z.output<typeof listsSchema>
