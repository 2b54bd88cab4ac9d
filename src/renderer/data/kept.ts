import { messageOf } from '../../shared/text/errors.ts'
import { coalesce } from './pacing.ts'
import { type Loaded, createStore, useStore } from './store.ts'

const REFRESH_REST_MS = 300

/** An answer that several screens show, so that one refresh renews it in all of them. */
export function createKept<Value>(ask: () => Promise<Value>): {
  refresh: () => void
  useValue: () => Loaded<Value>
} {
  const store = createStore<Loaded<Value>>({})
  const refresh = coalesce(async () => {
    try {
      store.set({ value: await ask() })
    } catch (error) {
      store.set({ ...store.get(), error: messageOf(error) })
    }
  }, REFRESH_REST_MS)
  return { refresh, useValue: () => useStore(store) }
}
