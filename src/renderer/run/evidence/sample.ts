import type { Item, Ledger } from '../../../shared/log/ledger.ts'

export type FinishedItem = Item & { step: number }

/** Leaves out what was already in order at the start, which is not the model's work. */
export const finishedItems = (ledger: Ledger | null): FinishedItem[] =>
  (ledger?.items ?? []).filter((item): item is FinishedItem => item.status === 'done' && !!item.step)

/** Copies, since the ledger changes its items in place. */
export function sampleOf(items: FinishedItem[], size: number, random = Math.random): FinishedItem[] {
  return items
    .map((item) => ({ item, lot: random() }))
    .toSorted((a, b) => a.lot - b.lot)
    .slice(0, size)
    .map(({ item }) => structuredClone(item))
}
