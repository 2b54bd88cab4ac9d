// The order of a review, and where it goes next.
import type { Item } from '../../shared/log/ledger.ts'
import type { RunState } from '../../shared/log/state.ts'
import { CONCERNS, type Concern, concernOf, flaggedItems } from '../../shared/views/item-values.ts'

const GROUPS = [...CONCERNS, 'fine', 'left'] as const
export type Group = (typeof GROUPS)[number]

export interface Entry {
  item: Item
  /** Where it was sorted to, which outlasts its concern. */
  group: Group
  concern: Concern | undefined
}

const rank = (group: Group): number => GROUPS.indexOf(group)

/** Once the run has ended, an item of `earlier` never moves down, so settling it leaves the list still. */
export function queueOf({ ledger, flags, ending }: RunState, earlier: readonly Entry[] = []): Entry[] {
  const flagged = flaggedItems(flags)
  const places = new Map(ending ? earlier.map(({ item, group }) => [item.name, group]) : [])
  return (ledger?.items ?? [])
    .map((item): Entry => {
      const concern = concernOf(item, flagged)
      const now = concern ?? (item.status === 'left' ? 'left' : 'fine')
      const place = places.get(item.name) ?? now
      return { item, concern, group: place !== 'left' && rank(now) < rank(place) ? now : place }
    })
    .toSorted((a, b) => rank(a.group) - rank(b.group))
}

export const isUrgent = ({ group }: Entry): boolean => group === 'doubtful' || group === 'unknown'

/** It is still to be looked at. */
export const isOpen = ({ item, group, concern }: Entry): boolean =>
  concern !== undefined || (group === 'fine' && !item.isAccepted && !item.corrected)

/** The next open entry, going round to those that were skipped. The urgent ones are finished first. */
export function nextOpen(queue: readonly Entry[], after: Entry): Entry | undefined {
  const place = queue.findIndex(({ item }) => item.name === after.item.name)
  const open = [...queue.slice(place + 1), ...queue.slice(0, place)].filter(isOpen)
  return (isUrgent(after) ? open.find(isUrgent) : undefined) ?? open[0]
}
