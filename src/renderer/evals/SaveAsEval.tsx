import { useState } from 'react'
import type { Output } from '../../shared/api/api.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { ExactText } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { RunSuite } from './RunSuite.tsx'

function Saved({ path, notes, onStarted }: Output<'saveAsEval'> & { onStarted: () => void }) {
  return (
    <>
      <p>The task and its folder, as it was at the start, are now a case in this suite:</p>
      <code className="well">{path}</code>
      {notes.map((note) => (
        <ExactText key={note}>{note}</ExactText>
      ))}
      <p className="muted">Nothing has been spent. Evals lists the suite once it has run.</p>
      <RunSuite path={path} onStarted={onStarted} />
    </>
  )
}

export function SaveAsEval({ run }: { run: string }) {
  const [saved, setSaved] = useState<Output<'saveAsEval'>>()
  const [open, setOpen] = useState(false)
  const saving = useAction()

  // A second click shows the same suite again.
  function save(): void {
    setOpen(true)
    if (!saved && !saving.busy) saving.run(async () => setSaved(await call('saveAsEval', { run })))
  }

  return (
    <>
      <Button onClick={save}>Save as an eval</Button>
      {open && (
        <Dialog title={saved ? 'Saved as an eval' : 'Save as an eval'} onClose={() => setOpen(false)}>
          {saving.busy && <output>Copying the folder as it was at the start…</output>}
          <Problem>{saving.error}</Problem>
          {saved && <Saved {...saved} onStarted={() => setOpen(false)} />}
        </Dialog>
      )}
    </>
  )
}
