import { Maximize2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatDuration } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { ActionPreview } from '../components/ActionPreview.tsx'
import { Badge } from '../components/Badge.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { ForItem } from '../components/Exact.tsx'
import { formatWhen, useNow } from '../components/when.ts'
import { useDesk } from '../data/desk.ts'
import { runRoute } from '../data/route.ts'
import { Answer } from './Answer.tsx'
import { Decision } from './Decision.tsx'
import './approvals.css'

interface RequestProps {
  approval: Approval
  gone: boolean
  onDecided?: () => void
}

/** What is asked, how long it can wait, and the choices. */
function Request({ approval, gone, onDecided }: RequestProps) {
  const waitMs = useDesk().value?.runs.find(({ run }) => run === approval.run)?.limits.approvalWaitMs
  const { id, item, question, preview, like, askedAt } = approval
  const deadline = typeof waitMs === 'number' && (
    <p className="muted">
      With no answer, {question ? 'the run goes on' : 'this is denied'} at {formatWhen(askedAt + waitMs)},{' '}
      {formatDuration(waitMs)} after it was asked.
    </p>
  )
  return (
    <>
      {item && <ForItem item={item} />}
      {question ? (
        <Answer id={id} question={question} gone={gone} onDecided={onDecided} />
      ) : (
        <ActionPreview preview={preview} />
      )}
      {deadline}
      {!question && <Decision ids={[id]} like={like} gone={gone} onDecided={onDecided} />}
    </>
  )
}

interface ApprovalCardProps {
  approval: Approval
  gone: boolean
  /** A control at the start of the heading. */
  lead?: ReactNode
}

export function ApprovalCard({ approval, gone, lead }: ApprovalCardProps) {
  const waitedMs = useNow(MINUTE / 4) - approval.askedAt
  return (
    <article
      className="attention panel padded stack"
      data-tone={gone ? 'plain' : 'amber'}
      aria-label={approval.runName}
    >
      <div className="row">
        {lead}
        <Badge standing="Waiting" note={waitedMs >= MINUTE ? formatDuration(waitedMs) : undefined} />
        <h2 className="truncate">{approval.runName}</h2>
        <a className="muted push attention-link" href={`#${runRoute(approval.run, approval.step)}`}>
          step {approval.step}
        </a>
        <a
          className="muted attention-link"
          href={`#/approvals/${approval.id}`}
          aria-label="Open as a dialog"
          title="Open as a dialog"
        >
          <Maximize2 />
        </a>
      </div>
      <Request approval={approval} gone={gone} />
    </article>
  )
}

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
