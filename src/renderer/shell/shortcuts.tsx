// The keys that work on every screen. None of them decides a request.
import { SCREENS } from '../../shared/api/screens.ts'
import { Dialog } from '../components/Dialog.tsx'
import { COMMAND } from '../components/window.ts'
import { closeOverlay, overlay } from '../data/overlay.ts'
import { navigate } from '../data/route.ts'
import { REVIEW_KEYS } from '../review/keys.ts'

export const PALETTE_KEYS = `${COMMAND} K`

const TAKES_KEYS = 'input:not([type=checkbox], [type=radio], [type=range]), textarea, select, [role=dialog]'

/** Returns what stops it. */
export function listenForShortcuts(): () => void {
  // It never times out: a slow G M would otherwise mark a run's flags as seen.
  let afterG = false

  function actionFor(event: KeyboardEvent): (() => void) | undefined {
    const key = event.key.toUpperCase()
    const isSecondKey = afterG
    if (key !== 'SHIFT') afterG = false
    if (event.metaKey || event.ctrlKey || event.altKey) {
      if (key !== 'K' || event.altKey || event.shiftKey) return undefined
      return () => overlay.set(overlay.get() === 'palette' ? null : 'palette')
    }
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return undefined
    if (key === '?') return () => overlay.set('shortcuts')
    if (key === 'G') return () => (afterG = true)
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

const GROUPS = {
  Everywhere: [
    { keys: PALETTE_KEYS, does: 'Go to anything, or search' },
    { keys: '?', does: 'Show this sheet' },
    { keys: 'Esc', does: 'Close a dialog' },
  ],
  'In a run': [
    { keys: '← →', does: 'Previous or next step shown' },
    { keys: 'P', does: 'Play or pause' },
    { keys: 'L', does: 'Back to live' },
    { keys: 'F', does: 'Next flag' },
    { keys: 'M', does: 'Mark this step’s flags as seen' },
    { keys: 'S', does: 'Review the items beside their scans' },
  ],
  'Screens: G, then a letter': SCREENS.map(({ label, letter }) => ({ keys: `G ${letter}`, does: label })),
  'In a review': REVIEW_KEYS,
}

export function ShortcutSheet() {
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeOverlay}>
      <div className="shortcuts">
        {Object.entries(GROUPS).map(([heading, shortcuts]) => (
          <section key={heading}>
            <h3 className="caption">{heading}</h3>
            <dl>
              {shortcuts.map(({ keys, does }) => (
                <div key={keys} className="row">
                  <dt>{does}</dt>
                  <dd>
                    {keys.split(' ').map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p className="muted">No shortcut approves a request. Tab to its button and press it.</p>
    </Dialog>
  )
}
