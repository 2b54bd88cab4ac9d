import { useState } from 'react'
import { formatCount } from '../../shared/text/format.ts'
import { MAX_NOTES_CHARACTERS, type TaskNote } from '../../shared/views/notes.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { ExactText } from '../components/Exact.tsx'
import { Field } from '../components/Field.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { askAgain, useAction, useCall } from '../data/queries.ts'

interface EditorProps {
  text: string
  save: (text: string) => Promise<unknown>
  onDone: () => void
}

function Editor({ text, save, onDone }: EditorProps) {
  const [typed, setTyped] = useState(text)
  const action = useAction()

  function finish(): void {
    onDone()
    askAgain('notes')
  }

  return (
    <div className="stack">
      <Field label="Note" rows={3} value={typed} onChange={setTyped} />
      <Problem>{action.error}</Problem>
      <div className="row">
        <Button primary disabled={action.busy} onClick={() => action.run(() => save(typed).then(finish))}>
          Save the note
        </Button>
        <Button onClick={finish}>Cancel</Button>
      </div>
    </div>
  )
}

function NoteRow({ note: { id, text, at } }: { note: TaskNote }) {
  const [editing, setEditing] = useState(false)
  const action = useAction()
  if (editing)
    return (
      <Editor
        text={text}
        save={(typed) => call('editNote', { id, text: typed })}
        onDone={() => setEditing(false)}
      />
    )
  return (
    <div className="stack">
      <ExactText className="prose">{text}</ExactText>
      <Problem>{action.error}</Problem>
      <div className="row">
        <time className="muted">{formatWhen(at)}</time>
        <Button className="push" onClick={() => setEditing(true)}>
          Edit
        </Button>
        <Button
          tone="red"
          disabled={action.busy}
          onClick={() => action.run(() => call('deleteNote', { id }).then(() => askAgain('notes')))}
        >
          Delete
        </Button>
      </div>
    </div>
  )
}

export function NotesDialog({ task, path, onClose }: { task: string; path: string; onClose: () => void }) {
  const { value: notes, error, reload } = useCall('notes', { task, path })
  const [adding, setAdding] = useState(false)
  const used = notes?.reduce((sum, { text }) => sum + text.length, 0) ?? 0
  return (
    <Dialog title={`Notes of ${task}`} onClose={onClose}>
      <p className="muted">
        Each new run of this task reads these as advice. {formatCount(used)} of{' '}
        {formatCount(MAX_NOTES_CHARACTERS)} characters are used.
      </p>
      {!notes && <Pending error={error} retry={reload} />}
      {notes?.length === 0 && <p>There are no notes.</p>}
      <ul className="task-notes">
        {notes?.map((note) => (
          <li key={note.id}>
            <NoteRow note={note} />
          </li>
        ))}
      </ul>
      {adding ? (
        <Editor
          text=""
          save={(text) => call('addNote', { task, path, text })}
          onDone={() => setAdding(false)}
        />
      ) : (
        <div className="row">
          <Button onClick={() => setAdding(true)}>Add a note</Button>
        </div>
      )}
    </Dialog>
  )
}
