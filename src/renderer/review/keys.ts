// The focus rests in a field, so that typing corrects. No command here is a key that a value needs.
import { COMMAND, isDialogOpen, useWindowEvent } from '../components/window.ts'

export const REVIEW_KEYS = [
  { keys: 'Enter', does: 'Save what is typed, accept, and move on' },
  { keys: '↑ ↓', does: 'Previous or next value' },
  { keys: '=', does: 'Take the second reader’s value' },
  { keys: 'Esc', does: 'Drop what is typed, or leave the field' },
  { keys: `${COMMAND} Z`, does: 'Take back the last correction' },
  { keys: 'PgUp PgDn', does: 'Previous or next item, without accepting' },
  { keys: 'Alt ↑ ↓', does: 'Move up or down the scan' },
  { keys: 'Alt PgUp PgDn', does: 'Previous or next page' },
  { keys: `${COMMAND} + −`, does: 'Zoom' },
  { keys: `${COMMAND} 0`, does: 'Fit the page or its width' },
  { keys: 'Alt R', does: 'Turn the scan' },
]

/** Such as `Enter`, `Alt+r` or `Command+z`. */
function chordOf({ key, code, altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  // Some keyboards type = with AltGr, which is both modifiers.
  if (altKey && ctrlKey) return key
  // On a Mac, Alt turns a letter into a symbol.
  if (altKey) return `Alt+${code.startsWith('Key') ? code.slice(3).toLowerCase() : key}`
  if (ctrlKey || metaKey) return `Command+${shiftKey ? key.toUpperCase() : key.toLowerCase()}`
  return key
}

type Chords = Record<string, ((event: KeyboardEvent) => void) | false | undefined>

export function useChords(chords: Chords): void {
  useWindowEvent('keydown', (event) => {
    if (event.isComposing || event.defaultPrevented || isDialogOpen()) return
    const chord = chordOf(event)
    const focused = event.target instanceof Element ? event.target : undefined
    if (focused?.matches('input[type=search]')) return
    if (chord === 'Enter' && focused?.closest('a, button:not([data-value]), summary')) return
    if (chord.startsWith('Arrow') && focused?.matches('.scan-view, .virtual-list')) return
    const act = chords[chord]
    if (!act) return
    event.preventDefault()
    act(event)
  })
}

/** For a press of the mouse on a control. The focus stays in the field, where Enter still accepts. */
export const keepFocus = (event: { preventDefault: () => void }): void => event.preventDefault()
