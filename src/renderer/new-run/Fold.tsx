import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { valueAt } from './draft.ts'
import { type Form, problemsUnder } from './form.ts'

interface FoldProps {
  form: Form
  /** The task's key that the section edits. */
  name: string
  title: string
  gist: string
  /** By default, whether the key is set. */
  filled?: boolean
  children: ReactNode
}

/** A section that few tasks need. It opens when it gains a value or a problem, and only a person closes it. */
export function Fold({
  form,
  name,
  title,
  gist,
  filled = valueAt(form.draft, name) !== undefined,
  children,
}: FoldProps) {
  const reasons = Number(filled) + problemsUnder(form, name).length
  const [view, setView] = useState({ reasons, open: reasons > 0 })
  if (view.reasons !== reasons) setView({ reasons, open: view.open || reasons > view.reasons })
  return (
    <details
      className="fold"
      aria-label={title}
      open={view.open}
      onToggle={({ currentTarget: { open } }) => setView({ reasons, open })}
    >
      <summary className="row">
        <ChevronRight />
        <strong>{title}</strong>
        <span className="muted truncate">{gist}</span>
      </summary>
      {view.open && <div className="stack">{children}</div>}
    </details>
  )
}
