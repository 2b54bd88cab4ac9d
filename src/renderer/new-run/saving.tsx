// What stands between a form and its file.
import { Fragment, useState } from 'react'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { Caution, Problem } from '../components/states.tsx'
import type { TaskEditor } from './editor.ts'
import { type Form, labelOf } from './form.ts'
import { withKeyMoved, withoutKey } from './stray-keys.ts'

function StrayKey({
  draft,
  onChange,
  path,
  meant,
}: Omit<Form, 'problems'> & { path: string[]; meant?: string[] }) {
  const moved = meant && withKeyMoved(draft, path, meant)
  const isBeside = meant?.length === path.length
  return (
    <div className="row wrap">
      {moved && (
        <Button onClick={() => onChange(moved)}>
          Change it to {isBeside ? meant.at(-1) : meant.join('.')}
        </Button>
      )}
      <Button onClick={() => onChange(withoutKey(draft, path))}>Remove {path.at(-1)}</Button>
    </div>
  )
}

export function Problems({ problems, ...form }: Form) {
  return problems.map(({ key, message, stray }) => (
    <Fragment key={key + message}>
      <Problem>{key ? `${labelOf(key)}: ${message}` : message}</Problem>
      {stray && <StrayKey {...form} {...stray} />}
    </Fragment>
  ))
}

export function SaveStatus({ editor }: { editor: TaskEditor }) {
  const { path, isSaved, isEdited, notice, discard } = editor
  const [asking, setAsking] = useState(false)
  const verb = path ? 'Discard the changes' : 'Clear the form'
  async function confirm(): Promise<void> {
    discard()
    setAsking(false)
  }
  return (
    <>
      {notice && <Caution>{notice}</Caution>}
      <output className="muted prose">
        {path ? (
          <>
            {isSaved ? 'Saved in' : 'Changes are not yet saved to'} <code>{path}</code>
          </>
        ) : (
          isEdited && 'Not saved yet. What you typed stays here if you leave.'
        )}
      </output>
      {isEdited && (
        <div className="row">
          <Button onClick={() => setAsking(true)}>{verb}…</Button>
        </div>
      )}
      {asking && (
        <ConfirmDialog title={`${verb}?`} verb={verb} job={confirm} onClose={() => setAsking(false)}>
          <p>What you typed and did not save will be lost.</p>
        </ConfirmDialog>
      )}
    </>
  )
}
