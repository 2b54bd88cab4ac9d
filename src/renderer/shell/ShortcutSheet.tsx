import { SCREENS } from '../../shared/api/screens.ts'
import { Dialog } from '../components/Dialog.tsx'
import { closeOverlay } from '../data/overlay.ts'
import { RUN_KEYS } from '../run/keys.ts'
import { PALETTE_KEYS } from './shortcuts.ts'

const GROUPS = {
  Everywhere: [
    { keys: PALETTE_KEYS, does: 'Go to anything, or search' },
    { keys: '?', does: 'Show this sheet' },
    { keys: 'Esc', does: 'Close a dialog' },
  ],
  'In a run': RUN_KEYS,
  'Screens: G, then a letter': SCREENS.map(({ label, letter }) => ({ keys: `G ${letter}`, does: label })),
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
