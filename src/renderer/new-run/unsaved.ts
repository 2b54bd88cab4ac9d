import type { Settings } from '../../shared/task/settings.ts'
import { navigate } from '../data/route.ts'
import { createStore } from '../data/store.ts'
import { type Draft, without } from './draft.ts'

/** A new task outlives its form, so that a visit to Settings or to an approval loses nothing. */
export const unsaved = createStore<Draft>({})

export type ModelChoice = Settings['new_tasks']

/** The usual model is left out, so that the form follows a change of it in Settings. */
export function keepUnsaved(draft: Draft, usual: ModelChoice): void {
  const isUsual = draft.provider === usual?.provider && draft.model === usual?.model
  unsaved.set(isUsual ? without(without(draft, 'provider'), 'model') : draft)
}

export function unsavedWith(usual: ModelChoice): Draft {
  const draft = unsaved.get()
  return 'provider' in draft || 'model' in draft ? draft : { ...draft, ...usual }
}

/** A form that is already open starts again from `unsaved` when this grows. */
export const foldersGiven = createStore(0)

export function newRunIn(folder: string): void {
  unsaved.set({ ...unsaved.get(), folder })
  foldersGiven.set(foldersGiven.get() + 1)
  navigate('/new')
}
