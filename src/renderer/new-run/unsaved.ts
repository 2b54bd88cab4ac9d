import { z } from 'zod'
import { draft as draftSchema } from '../../shared/api/method.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { kept } from '../data/kept.ts'
import { navigate } from '../data/route.ts'
import { createStore } from '../data/store.ts'
import { type Draft, without } from './draft.ts'

/** The new task, which has no file yet. */
export const unsaved = kept('new-task', draftSchema)

/** `base` is what the file said when the edits were made. */
export const editsOf = (path: string) =>
  kept(`task:${path}`, z.object({ base: draftSchema, draft: draftSchema }))

export type ModelChoice = Settings['new_tasks']

/** The usual model is left out, so that the form follows a change of it in Settings. */
export function keepUnsaved(draft: Draft, usual: ModelChoice): void {
  const isUsual = draft.provider === usual?.provider && draft.model === usual?.model
  unsaved.set(isUsual ? without(without(draft, 'provider'), 'model') : draft)
}

export function unsavedWith(usual: ModelChoice): Draft {
  const draft = unsaved.get() ?? {}
  return 'provider' in draft || 'model' in draft ? draft : { ...draft, ...usual }
}

/** A form that is already open starts again from `unsaved` when this grows. */
export const foldersGiven = createStore(0)

export function newRunIn(folder: string): void {
  unsaved.set({ ...unsaved.get(), folder })
  foldersGiven.set(foldersGiven.get() + 1)
  navigate('/new')
}
