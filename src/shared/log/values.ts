// What is known of the values that were taken from an item, and the part of the reducer that follows it.
import { z } from 'zod'
import type { EventOf } from './events.ts'
import type { RunState } from './state.ts'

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
})
export type ValueCheck = z.output<typeof valueCheckSchema>

export function takeChecks(state: RunState, event: EventOf<'values.checked'>): void {
  const item = state.ledger?.byName.get(event.item)
  if (item) item.checked = event.values
}
