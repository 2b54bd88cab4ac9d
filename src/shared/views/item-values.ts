// How each value of an item stands now. The summary, the report and the review screen all ask here.
import type { Item, Ledger } from '../log/ledger.ts'

/** `corrected`: a person typed it. */
export const VALUE_STATES = ['disputed', 'not_found', 'not_checked', 'found', 'corrected'] as const
export type ValueState = (typeof VALUE_STATES)[number]
export type ValueCounts = Record<ValueState, number>

export interface ItemValue {
  /** Absent where the task has no fields. */
  field?: string
  text: string
  state: ValueState
  /** Why it was not checked. */
  why?: string
  /** What the second reader gave instead. */
  other?: string
}

export function valuesOf({ values, checked = [], disputed = {}, corrected = [] }: Item): ItemValue[] {
  if (!values) return checked
  return Object.entries(values).map(([field, text]): ItemValue => {
    if (corrected.includes(field)) return { field, text, state: 'corrected' }
    if (Object.hasOwn(disputed, field)) return { field, text, state: 'disputed', other: disputed[field] }
    const check = checked.find((value) => value.field === field && value.text === text)
    return check ?? { field, text, state: 'not_checked' }
  })
}

export function countValues({ items }: Ledger): ValueCounts {
  const counts = { disputed: 0, not_found: 0, not_checked: 0, found: 0, corrected: 0 }
  for (const item of items) for (const { state } of valuesOf(item)) counts[state] += 1
  return counts
}
