// What was typed and is not saved yet. It outlasts the item's turn, the screen and the window.
import { useState } from 'react'
import { z } from 'zod'
import { type Values, valuesSchema } from '../../shared/task/fields.ts'
import { kept } from '../data/kept.ts'

const storedSchema = z.array(z.tuple([z.string(), valuesSchema]))

export interface Typed {
  /** By the item's first name, and then by field. */
  all: ReadonlyMap<string, Values>
  /** As it is at this moment, for after a wait. */
  now: (item: string) => Values
  set: (item: string, values: Values) => void
}

export function useTypedValues(run: string): Typed {
  const store = kept(`review:${run}`, storedSchema)
  const load = (): Map<string, Values> => new Map(store.get())
  const [all, setAll] = useState(load)
  function set(item: string, values: Values): void {
    const changed = load()
    if (Object.keys(values).length > 0) changed.set(item, values)
    else changed.delete(item)
    store.set(changed.size > 0 ? [...changed] : undefined)
    setAll(changed)
  }
  return { all, now: (item) => load().get(item) ?? {}, set }
}
