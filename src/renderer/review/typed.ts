// What was typed and is not saved yet. It outlasts the item's turn, the screen and the window.
import { useState } from 'react'
import { z } from 'zod'
import { type Values, valuesSchema } from '../../shared/task/fields.ts'

const storedSchema = z.array(z.tuple([z.string(), valuesSchema]))

function load(key: string): Map<string, Values> {
  return new Map(storedSchema.safeParse(JSON.parse(localStorage.getItem(key) ?? '[]')).data)
}

export interface Typed {
  /** By the item's first name, and then by field. */
  all: ReadonlyMap<string, Values>
  /** As it is at this moment, for after a wait. */
  now: (item: string) => Values
  set: (item: string, values: Values) => void
}

export function useTyped(run: string): Typed {
  const key = `typed ${run}`
  const [all, setAll] = useState(() => load(key))
  function set(item: string, values: Values): void {
    const changed = load(key)
    if (Object.keys(values).length > 0) changed.set(item, values)
    else changed.delete(item)
    if (changed.size > 0) localStorage.setItem(key, JSON.stringify([...changed]))
    else localStorage.removeItem(key)
    setAll(changed)
  }
  return { all, now: (item) => load(key).get(item) ?? {}, set }
}
