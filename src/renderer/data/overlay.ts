import type { Overlay } from '../../shared/api/bridge.ts'
import { createStore } from './store.ts'

/** What is shown over the screen. A key, a button or a native menu may set it. */
export const overlay = createStore<Overlay | null>(null)

export const closeOverlay = (): void => overlay.set(null)
