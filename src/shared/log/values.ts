// What is known of the values that were taken from an item.
import { z } from 'zod'

/** Left, top, width and height, as fractions of the upright page. */
export const boxSchema = z.tuple([z.number(), z.number(), z.number(), z.number()])
export type Box = z.output<typeof boxSchema>

/** One value in an item's name, row or output, looked for in that item. */
export const valueCheckSchema = z.object({
  /** Absent where the task has no fields. */
  field: z.string().optional(),
  text: z.string(),
  state: z.enum(['found', 'not_found', 'not_checked']),
  /** Why it was not checked, as a sentence. */
  why: z.string().optional(),
  /** The step that wrote it and, unless it is a field, the file that has it in its name or content. */
  step: z.number().optional(),
  path: z.string().optional(),
})
export type ValueCheck = z.output<typeof valueCheckSchema>

/** One `values.checked`: all that had been taken from an item by then. */
export interface Round {
  ofStep: number
  values: (ValueCheck & { isUndone?: boolean })[]
}
