import { useState } from 'react'
import type { Approval } from '../../shared/views/summary.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Request } from './Request.tsx'

interface ApprovalDialogProps {
  id: string
  waiting: Approval[]
  onClose: () => void
}

/** Shows one request for as long as it is open, whatever happens to the queue. Key it by `id`. */
export function ApprovalDialog({ id, waiting, onClose }: ApprovalDialogProps) {
  const current = waiting.find((approval) => approval.id === id)
  const [shown, setShown] = useState(current)
  if (current && !shown) setShown(current)

  if (!shown) {
    return (
      <Dialog title="This request is no longer waiting" onClose={onClose}>
        <p className="muted">It has been decided, or its run has ended.</p>
      </Dialog>
    )
  }
  return (
    <Dialog title={`${shown.runName} asks, at step ${shown.step}`} onClose={onClose}>
      <Request approval={shown} gone={!current} onDecided={onClose} />
    </Dialog>
  )
}
