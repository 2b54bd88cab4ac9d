import { X } from 'lucide-react'
import { Dialog as Radix } from 'radix-ui'
import { type ReactNode, useRef, useState } from 'react'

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
