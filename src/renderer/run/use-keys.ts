import { isDialogOpen, useWindowEvent } from '../components/window.ts'

function isShortcut({ target, altKey, ctrlKey, metaKey, defaultPrevented }: KeyboardEvent): boolean {
  if (altKey || ctrlKey || metaKey || defaultPrevented) return false
  return !(target instanceof Element && target.closest('textarea, input:not([type=range])'))
}

/** `keys` are in lower case. They rest while a dialog is open. */
export function useKeys(keys: Record<string, (() => void) | undefined>): void {
  useWindowEvent('keydown', (event) => {
    const act = keys[event.key.toLowerCase()]
    if (!act || !isShortcut(event) || isDialogOpen()) return
    event.preventDefault()
    act()
  })
}
