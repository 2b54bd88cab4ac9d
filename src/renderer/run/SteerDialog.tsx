import { type SubmitEvent, useState } from 'react'
import { Dialog } from '../components/Dialog.tsx'
import { NoteField } from '../components/NoteField.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'

export function SteerDialog({ run, onClose }: { run: string; onClose: () => void }) {
  const [text, setText] = useState('')
  const action = useAction()

  function send(event: SubmitEvent): void {
    event.preventDefault()
    action.run(() => call('steer', { run, text: text.trim() }).then(onClose))
  }

  return (
    <Dialog title="Steer the run" onClose={onClose}>
      <form className="stack" onSubmit={send}>
        <NoteField
          value={text}
          onChange={setText}
          hint="The model reads it at its next step. It changes no limit, rule or check."
        />
        <Problem>{action.error}</Problem>
        <div className="row">
          <button type="submit" className="button primary" disabled={action.busy || !text.trim()}>
            Send the note
          </button>
        </div>
      </form>
    </Dialog>
  )
}
