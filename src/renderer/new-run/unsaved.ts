import { navigate } from '../data/route.ts'
import { createStore } from '../data/store.ts'
import type { Draft } from './draft.ts'

/** A new task outlives its form, so that a visit to Settings or to an approval loses nothing. */
export const unsaved = createStore<Draft>({})

/** A form that is already open starts again from `unsaved` when this grows. */
export const foldersGiven = createStore(0)

export function newRunIn(folder: string): void {
  unsaved.set({ ...unsaved.get(), folder })
  foldersGiven.set(foldersGiven.get() + 1)
  navigate('/new')
}
