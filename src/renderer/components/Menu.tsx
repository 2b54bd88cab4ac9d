import { Ellipsis } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { IconButton } from './Button.tsx'
import './menu.css'

/** Buttons and links that are seldom wanted. They stay mounted when it closes, so each can keep a dialog open. */
export function Menu({ label, children }: { label: string; children: ReactNode }) {
  const id = useId()
  return (
    <>
      <IconButton label={label} Icon={Ellipsis} popoverTarget={id} />
      <div
        id={id}
        className="menu floating panel"
        popover="auto"
        onClickCapture={({ currentTarget }) => currentTarget.hidePopover()}
      >
        {children}
      </div>
    </>
  )
}
