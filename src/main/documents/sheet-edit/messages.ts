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

export const editSchema = z.object({
  name: z.string(),
  /** Left out for a new workbook. */
  bytes: bytesSchema.optional(),
  sheet: z.string().optional(),
  cells: z.record(z.string(), cellInput),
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
