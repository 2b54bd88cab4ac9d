// The keys that work on every screen. None of them decides a request.
import { SCREENS } from '../../shared/screens.ts'
import { overlay } from '../data/overlay.ts'
import { navigate } from '../data/route.ts'

export const PALETTE_KEYS = navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K'

const SECOND_KEY_MS = 1500
const TAKES_KEYS = 'input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [role=dialog]'

/** Returns what stops it. */
export function listenForShortcuts(): () => void {
  let goPressedAt = -Infinity

  function actionFor(event: KeyboardEvent): (() => void) | undefined {
    const key = event.key.toUpperCase()
    const isSecondKey = event.timeStamp - goPressedAt < SECOND_KEY_MS
    if (key !== 'SHIFT') goPressedAt = -Infinity
    if (event.metaKey || event.ctrlKey || event.altKey) {
      if (key !== 'K' || event.altKey || event.shiftKey) return undefined
      return () => overlay.set(overlay.get() === 'palette' ? null : 'palette')
    }
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return undefined
    if (key === '?') return () => overlay.set('shortcuts')
    if (key === 'G') return () => (goPressedAt = event.timeStamp)
    const place = isSecondKey ? SCREENS.find(({ letter }) => letter === key) : undefined
    return place && (() => navigate(`/${place.screen}`))
  }

  function onKey(event: Event): void {
    // Autofill sends a keydown that has no key.
    const act = event instanceof KeyboardEvent && actionFor(event)
    if (!act) return
    event.preventDefault()
    // The screen may have its own use for the letter after G.
    event.stopPropagation()
    act()
  }

  addEventListener('keydown', onKey, { capture: true })
  return () => removeEventListener('keydown', onKey, { capture: true })
}
