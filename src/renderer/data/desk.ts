import type { Desk } from '../../shared/api.ts'
import { messageOf } from '../../shared/errors.ts'
import { call, onChange } from './api.ts'
import { coalesce } from './pacing.ts'
import { type Loaded, createStore, useStore } from './store.ts'

const REFRESH_REST_MS = 300

export type DeskRun = Desk['runs'][number]

const desk = createStore<Loaded<Desk>>({})

export const refreshDesk = coalesce(async () => {
  try {
    desk.set({ value: await call('desk', {}) })
  } catch (error) {
    desk.set({ ...desk.get(), error: messageOf(error) })
  }
}, REFRESH_REST_MS)

onChange(refreshDesk)
// The last 24 hours move on without any notice.
addEventListener('focus', refreshDesk)
refreshDesk()

export const useDesk = (): Loaded<Desk> => useStore(desk)
