import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import { useAction } from '../data/queries.ts'
import { holdRoute } from '../data/route.ts'
import { Button } from './Button.tsx'
import { submitting } from './Field.tsx'
import { type NamedRun, Origin } from './Origin.tsx'
import { Problem } from './states.tsx'
import { useWindowEvent } from './window.ts'

interface DialogProps {
  title: string
  /** The run that it acts on. */
  about?: NamedRun
  onClose: () => void
  /** Closing would lose something. A dialog knows that by itself of what is typed in a text area or a `FormDialog`. */
  isEdited?: boolean
  children: ReactNode
}

/** Opens with the focus on its `data-first` field or on itself, so that a stray key presses no button. */
export function Dialog({ title, about, onClose, isEdited, children }: DialogProps) {
  const content = useRef<HTMLDivElement>(null)
  const [opener] = useState(() => document.activeElement)

  const written = useRef(new Set<HTMLTextAreaElement | HTMLInputElement>())
  const [isAsking, setAsking] = useState(false)
  const wouldLose = (): boolean =>
    isEdited || [...written.current].some((field) => field.isConnected && field.value.trim() !== '')

  // A browser asks before the page goes. The desktop app would refuse to close, and say nothing.
  useWindowEvent('beforeunload', (event) => !window.nightdesk && wouldLose() && event.preventDefault())

  const asksFirst = useEffectEvent(() => {
    if (wouldLose()) setAsking(true)
    return wouldLose()
  })
  useEffect(() => holdRoute(() => asksFirst()), [])

  function onInput({ target }: { target: EventTarget }): void {
    const isInForm = target instanceof HTMLInputElement && target.matches('[data-sends] .input')
    if (isInForm || target instanceof HTMLTextAreaElement) written.current.add(target)
  }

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
    <Radix.Root open onOpenChange={() => (wouldLose() ? setAsking(true) : onClose())}>
      <Radix.Portal>
        <Radix.Overlay className="scrim" />
        <Radix.Content
          ref={content}
          className="dialog panel padded stack"
          aria-describedby={undefined}
          onInput={onInput}
          onOpenAutoFocus={takeFocus}
          onCloseAutoFocus={returnFocus}
        >
          <div className="row dialog-heading">
            <Radix.Title>{title}</Radix.Title>
            <Radix.Close className="button icon push" aria-label="Close">
              <X />
            </Radix.Close>
          </div>
          {about && <Origin of={about} withName />}
          {children}
          {isAsking && (
            <ConfirmDialog
              title="Discard what you typed?"
              verb="Discard it"
              job={async () => onClose()}
              onClose={() => setAsking(false)}
            >
              <p>It has not been saved or sent.</p>
            </ConfirmDialog>
          )}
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
      <form className="stack" data-sends onSubmit={submitting(() => action.run(job))}>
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
