// How each value of an item stands now. The summary, the report and the review screen all ask here.
import type { Item, Ledger } from '../log/ledger.ts'
import { disputesOf } from '../log/second-reads.ts'
import type { Flag } from '../log/marks.ts'
import { nameOf } from '../task/checks.ts'
import { formatCount, formatList } from '../text/format.ts'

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
  /** What the second reader gave instead. Empty if it could not read the value. */
  other?: string
}

export const ITEM_GONE = 'The file was deleted or overwritten.'

export function valuesOf(item: Item): ItemValue[] {
  const { values, checked = [], corrected = [] } = item
  if (!values && corrected.length > 0) return [{ text: nameOf(item.path ?? ''), state: 'corrected' }]
  if (!values) return checked
  const disputed = disputesOf(item)
  return Object.entries(values).map(([field, text]): ItemValue => {
    if (corrected.includes(field)) return { field, text, state: 'corrected' }
    if (Object.hasOwn(disputed, field)) return { field, text, state: 'disputed', other: disputed[field] }
    const check = checked.find((value) => value.field === field && value.text === text)
    return check ?? { field, text, state: 'not_checked' }
  })
}

export function countStates(values: readonly ItemValue[]): ValueCounts {
  const counts = { disputed: 0, not_found: 0, not_checked: 0, found: 0, corrected: 0 }
  for (const { state } of values) counts[state] += 1
  return counts
}

export const countValues = ({ items }: Ledger): ValueCounts => countStates(items.flatMap(valuesOf))

/** In the order in which they are said. */
export const STATE_WORDS: Record<ValueState, string> = {
  found: 'found',
  not_found: 'not found',
  disputed: 'disputed',
  not_checked: 'not checked',
  corrected: 'corrected',
}

/** Why an item waits for a person, the most pressing first. */
export const CONCERNS = ['doubtful', 'unknown', 'unchecked'] as const
export type Concern = (typeof CONCERNS)[number]
export type ConcernCounts = Record<Concern, number>

/** The first names of the items that flags are about. */
export const flaggedItems = (flags: readonly Flag[]): Set<string> =>
  new Set(flags.flatMap(({ item }) => item ?? []))

export function concernOf(item: Item, flagged: ReadonlySet<string>): Concern | undefined {
  if (item.isAccepted || item.status === 'left') return undefined
  if (item.status === 'unknown') return 'unknown'
  const states = new Set(valuesOf(item).map(({ state }) => state))
  if (states.has('disputed') || states.has('not_found') || (flagged.has(item.name) && !item.corrected))
    return 'doubtful'
  return states.has('not_checked') ? 'unchecked' : undefined
}

export function countConcerns({ items }: Ledger, flags: readonly Flag[]): ConcernCounts {
  const counts = { doubtful: 0, unknown: 0, unchecked: 0 }
  const flagged = flaggedItems(flags)
  for (const item of items) {
    const concern = concernOf(item, flagged)
    if (concern) counts[concern] += 1
  }
  return counts
}

/** Both are null if the task has no items. */
export interface Tally {
  /** The items' values, by how they stand. */
  values: ValueCounts | null
  /** The items that no person has accepted or put right yet. */
  to_review: ConcernCounts | null
}

export const countToReview = ({ to_review: counts }: Tally): number =>
  CONCERNS.reduce((sum, concern) => sum + (counts?.[concern] ?? 0), 0)

/** Such as `9 found, 1 not found`. Empty if there are no values. */
export function valuesInWords(counts: ValueCounts | null): string {
  const all = new Map(Object.entries(counts ?? {}))
  return Object.entries(STATE_WORDS)
    .flatMap(([state, words]) => (all.get(state) ? `${formatCount(all.get(state) ?? 0)} ${words}` : []))
    .join(', ')
}

/** The same words for every surface, by their heading. What has nothing to count is left out. */
export function tallyInWords(tally: Tally): [heading: string, text: string][] {
  const values = valuesInWords(tally.values)
  const waiting = CONCERNS.flatMap((concern) => {
    const count = tally.to_review?.[concern]
    return count ? `${formatCount(count)} ${concern}` : []
  })
  const lines: [string, string][] = []
  if (values) lines.push(['Values', `${values}.`])
  if (waiting.length > 0)
    lines.push(['To review', `${formatList(waiting)} ${countToReview(tally) === 1 ? 'item' : 'items'}.`])
  return lines
}

export const tallyLines = (tally: Tally): string[] => tallyInWords(tally).map((line) => line.join(': '))
