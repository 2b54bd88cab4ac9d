import { useState } from 'react'
import { useInterval } from '../components/when.ts'
import { isDialogOpen } from '../components/window.ts'

/** Long enough to read what became of a request. */
const LINGER_MS = 4000

interface Slot<Item> {
  item: Item
  /** It has left the list, and only keeps its place. */
  gone: boolean
}

interface Holds {
  arrivals: boolean
  departures: boolean
}

/** The next order of a list: what is shown keeps its place, and what is new goes last. */
export function steadyOrder<Item extends { id: string }>(
  shown: Item[],
  items: Item[],
  hold: Holds,
): Slot<Item>[] {
  const fresh = new Map(items.map((item) => [item.id, item]))
  const slots: Slot<Item>[] = []
  for (const old of shown) {
    const item = fresh.get(old.id)
    if (item || hold.departures) slots.push({ item: item ?? old, gone: !item })
    fresh.delete(old.id)
  }
  if (!hold.arrivals) for (const item of fresh.values()) slots.push({ item, gone: false })
  return slots
}

/**
 * What `lingers` stays a moment longer than it is held. On a touch screen it stays for good, since nothing tells
 * where a finger is about to land, and the next request would slide under it.
 */
export function useSteadyList<Item extends { id: string }>(
  items: Item[],
  hold: Holds,
  lingers: (item: Item) => boolean = () => false,
): Slot<Item>[] {
  const [shown, setShown] = useState(items)
  const all = steadyOrder(shown, items, { ...hold, departures: true })
  const lingering = all.filter(({ item, gone }) => gone && lingers(item)).length
  const slots = lingering > 0 ? all : steadyOrder(shown, items, hold)
  const isLeaving = lingering > 0 && !hold.departures && !matchMedia('(any-pointer: coarse)').matches
  // The count changes the delay, so that each departure starts it afresh.
  useInterval(isLeaving ? LINGER_MS + lingering : null, () => {
    // An open dialog may belong to a card, and would go with it.
    if (!isDialogOpen()) setShown(slots.flatMap(({ item, gone }) => (gone ? [] : [item])))
  })
  if (slots.length !== shown.length || slots.some(({ item }, place) => item.id !== shown[place]?.id)) {
    setShown(slots.map(({ item }) => item))
  }
  return slots
}

/** Whether the pointer is over the element that is given the handlers. */
export function usePointerInside(): [boolean, { onPointerMove: () => void; onPointerLeave: () => void }] {
  const [inside, setInside] = useState(false)
  return [inside, { onPointerMove: () => setInside(true), onPointerLeave: () => setInside(false) }]
}
