// Work that belongs to no screen, such as opening a dropped file.
import { messageOf } from '../../shared/text/errors.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Problem } from '../components/states.tsx'
import { createStore, useStore } from '../data/store.ts'

const current = createStore<{ what: string; error?: string } | null>(null)

/** `what` follows "Could not", as in "open the log". */
export function runErrand(what: string, job: () => Promise<void>): void {
  const errand = { what }
  current.set(errand)
  job().then(
    () => current.get() === errand && current.set(null),
    (error: unknown) => current.set({ what, error: messageOf(error) }),
  )
}

export function Errand() {
  const errand = useStore(current)
  if (!errand) return null
  if (errand.error === undefined) return <output className="errand panel padded loading">Opening…</output>
  return (
    <Dialog title={`Could not ${errand.what}`} onClose={() => current.set(null)}>
      <Problem>{errand.error}</Problem>
    </Dialog>
  )
}
