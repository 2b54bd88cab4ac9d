import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useRef, useState } from 'react'
import { useAction } from '../data/queries.ts'
import { Button } from './Button.tsx'
import { submitting } from './Field.tsx'
import { Problem } from './states.tsx'

interface DialogProps {
  title: string
  onClose: () => void
  children: ReactNode
}

/** Opens with the focus on its `data-first` field or on itself, so that a stray key presses no button. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const content = useRef<HTMLDivElement>(null)
  const [opener] = useState(() => document.activeElement)

  function takeFocus(event: Event): void {
    event.preventDefault()
    const target = content.current?.querySelector<HTMLElement>('[data-first]') ?? content.current
    target?.focus()
  }

  function returnFocus(event: Event): void {
    event.preventDefault()
    // A key that was meant for this dialog must not land on a button that approves.
    if (opener instanceof HTMLElement && !opener.matches('[data-approves]')) opener.focus()
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          ref={content}
          className="dialog panel padded stack"
          aria-describedby={undefined}
          onOpenAutoFocus={takeFocus}
          onCloseAutoFocus={returnFocus}
        >
          <div className="row">
            <Radix.Title>{title}</Radix.Title>
            <Radix.Close className="button icon push" aria-label="Close">
              <X />
            </Radix.Close>
          </div>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  )
}

interface ActionDialogProps extends DialogProps {
  /** The words on the button that runs `job`. */
  verb: string
  job: () => Promise<unknown>
}

/** Asks before something is deleted or taken away. If that is refused, it stays open and says why. */
export function ConfirmDialog({ verb, job, children, ...dialog }: ActionDialogProps) {
  const action = useAction()
  return (
    <Dialog {...dialog}>
      {children}
      <Problem>{action.error}</Problem>
      <div className="row">
        <Button tone="red" disabled={action.busy} onClick={() => action.run(job)}>
          {verb}
        </Button>
        <Button onClick={dialog.onClose}>Keep it</Button>
      </div>
    </Dialog>
  )
}

export function FormDialog({
  verb,
  job,
  disabled,
  children,
  ...dialog
}: ActionDialogProps & { disabled?: boolean }) {
  const action = useAction()
  return (
    <Dialog {...dialog}>
      <form className="stack" onSubmit={submitting(() => action.run(job))}>
        {children}
        <Problem>{action.error}</Problem>
        <div className="row">
          <Button type="submit" primary disabled={action.busy || disabled}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
