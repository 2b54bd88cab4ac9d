import { type SubmitEvent, useState } from 'react'
import type { RunState } from '../../../shared/log/state.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { Dialog } from '../../components/Dialog.tsx'
import { Field } from '../../components/Field.tsx'
import { NoteField } from '../../components/NoteField.tsx'
import { Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { useAction } from '../../data/queries.ts'
import { navigate, runRoute } from '../../data/route.ts'

interface ForkDialogProps {
  state: RunState
  step: number
  onClose: () => void
}

export function ForkDialog({ state: { start }, step, onClose }: ForkDialogProps) {
  // Beside a trial's copy is no place for a fork: Nightdesk clears that folder out.
  const [folder, setFolder] = useState(start.trialOf ? '' : `${start.task.folder}-fork-${step}`)
  const [note, setNote] = useState('')
  const action = useAction()

  function fork(event: SubmitEvent): void {
    event.preventDefault()
    action.run(async () => {
      const { run } = await call('fork', {
        run: start.run,
        atStep: step,
        folder,
        note: note.trim() || undefined,
      })
      navigate(runRoute(run))
    })
  }

  return (
    <Dialog title={`Fork from step ${formatCount(step)}`} onClose={onClose}>
      <form className="stack" onSubmit={fork}>
        <p className="muted">
          A new run starts with the history and the files as they were after this step. It has the task’s
          limits afresh, and asks again for anything that you approved. This run and its folder stay as they
          are.
        </p>
        <Field label="New folder" value={folder} onChange={setFolder} hint="Nightdesk creates it." />
        <NoteField value={note} onChange={setNote} hint="Optional." />
        <Problem>{action.error}</Problem>
        <div className="row">
          <button type="submit" className="button primary" disabled={action.busy || !folder.trim()}>
            Start the fork
          </button>
        </div>
      </form>
    </Dialog>
  )
}
