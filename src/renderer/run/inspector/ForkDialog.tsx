import { useState } from 'react'
import type { RunState } from '../../../shared/log/state.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { FormDialog } from '../../components/Dialog.tsx'
import { Field, NoteField } from '../../components/Field.tsx'
import { call } from '../../data/api.ts'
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

  async function fork(): Promise<void> {
    const { run } = await call('fork', {
      run: start.run,
      atStep: step,
      folder,
      note: note.trim() || undefined,
    })
    navigate(runRoute(run))
  }

  return (
    <FormDialog
      title={`Fork from step ${formatCount(step)}`}
      verb="Start the fork"
      job={fork}
      disabled={!folder.trim()}
      onClose={onClose}
    >
      <p className="muted">
        A new run starts with the history and the files as they were after this step. It has the task’s limits
        afresh, and asks again for anything that you approved. This run and its folder stay as they are.
      </p>
      <Field label="New folder" value={folder} onChange={setFolder} hint="Nightdesk creates it." />
      <NoteField value={note} onChange={setNote} hint="Optional." />
    </FormDialog>
  )
}
