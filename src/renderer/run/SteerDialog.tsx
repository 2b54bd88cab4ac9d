import { useState } from 'react'
import { FormDialog } from '../components/Dialog.tsx'
import { NoteField } from '../components/NoteField.tsx'
import { call } from '../data/api.ts'

export function SteerDialog({ run, onClose }: { run: string; onClose: () => void }) {
  const [text, setText] = useState('')
  const send = () => call('steer', { run, text: text.trim() }).then(onClose)
  return (
    <FormDialog
      title="Steer the run"
      verb="Send the note"
      job={send}
      disabled={!text.trim()}
      onClose={onClose}
    >
      <NoteField
        value={text}
        onChange={setText}
        hint="The model reads it at its next step. It changes no limit, rule or check."
      />
    </FormDialog>
  )
}
