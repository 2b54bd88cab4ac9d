import { Maximize2 } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { formatDuration } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { ASKED_AGAIN, LEFT_WAITING, describeDeadline } from '../../shared/views/decisions.ts'
import type { Fate } from '../../shared/views/fate.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { ActionPreview } from '../components/ActionPreview.tsx'
import { Badge } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { ExactText, ForItem } from '../components/Exact.tsx'
import { Origin } from '../components/Origin.tsx'
import { Warning } from '../components/states.tsx'
import { formatWhen, useNow } from '../components/when.ts'
import { useDesk } from '../data/desk.ts'
import { navigate, runRoute } from '../data/route.ts'
import { DismissButton } from '../desk/DismissButton.tsx'
import { ResumeButton } from '../run/ending/ResumeButton.tsx'
import { Answer } from './Answer.tsx'
import { Decision } from './Decision.tsx'
import { UntilDecided, FateBadge, useFate } from './Outcome.tsx'
import './approvals.css'

/** Once it is over it only keeps its room. */
function Interruption({ run, isOver }: { run: string; isOver: boolean }) {
  const card = useDesk().value?.runs.find((other) => other.run === run)
  return (
    <div className="row wrap interruption" style={isOver ? { visibility: 'hidden' } : undefined}>
      <p className="muted small-print">{LEFT_WAITING}</p>
      {card && <ResumeButton run={card} disabled={card.status !== 'ended'} />}
      <DismissButton run={run} disabled={card?.status !== 'ended'} />
    </div>
  )
}

interface RequestProps {
  approval: Approval
  fate: Fate | undefined
  isCard?: boolean
  onDecided?: () => void
  onNext: (id: string) => void
}

/** Who asks and what, how long it can wait, and the choices. */
function Request({ approval, fate, isCard, onDecided, onNext }: RequestProps) {
  const { run, item, question, preview, like } = approval
  const next = fate?.next
  const deadline = describeDeadline(approval, formatWhen)
  return (
    <>
      <Origin of={approval} />
      {approval.isAskedAgain && <Warning>{ASKED_AGAIN}</Warning>}
      {item && <ForItem item={item} />}
      {question ? (
        <ExactText className="prose question">{question.text}</ExactText>
      ) : (
        <ActionPreview preview={preview} isClose={isCard} />
      )}
      <UntilDecided
        fate={fate}
        next={next && <Button onClick={() => onNext(next)}>Read the new request</Button>}
      >
        {question ? (
          <>
            <Answer approval={approval} question={question} onDecided={onDecided} />
            {deadline && <p className="muted small-print">{deadline}</p>}
          </>
        ) : (
          <Decision requests={[approval]} like={like} deadline={deadline} onDecided={onDecided} />
        )}
      </UntilDecided>
      {approval.isInterrupted && <Interruption run={run} isOver={!!fate && fate.stage !== 'kept'} />}
    </>
  )
}

interface ApprovalCardProps {
  approval: Approval
  /** It was decided, here or elsewhere, or its run has ended. */
  gone: boolean
  /** A control at the start of the heading. */
  lead?: ReactNode
}

export function ApprovalCard({ approval: listed, gone, lead }: ApprovalCardProps) {
  // A list keeps what is gone as it first came, and its run may have been interrupted since.
  const [approval, setApproval] = useState(listed)
  if (!gone && listed !== approval) setApproval(listed)
  const waitedMs = useNow(MINUTE / 4) - approval.askedAt
  const fate = useFate(approval, gone)
  const waited = waitedMs >= MINUTE ? formatDuration(waitedMs - (waitedMs % MINUTE)) : undefined
  return (
    <article
      className="attention panel padded stack"
      data-tone={gone ? 'plain' : 'amber'}
      aria-label={approval.runName}
    >
      <div className="row request-heading">
        {lead}
        <span className="request-standing">
          {fate ? (
            <FateBadge fate={fate} />
          ) : approval.isInterrupted ? (
            <Badge standing="Interrupted" />
          ) : (
            <Badge standing="Waiting" note={waited} />
          )}
        </span>
        <h2>{approval.runName}</h2>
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
      <Request approval={approval} fate={fate} isCard onNext={(id) => navigate(`/approvals/${id}`)} />
    </article>
  )
}

interface OpenRequestProps {
  approval: Approval
  gone: boolean
  onNext: (id: string) => void
  onClose: () => void
}

/** It closes by itself only once a decision that was made in it has been acted on. */
function OpenRequest({ approval, gone, onNext, onClose }: OpenRequestProps) {
  const [isDecidedHere, setIsDecidedHere] = useState(false)
  const fate = useFate(approval, gone)
  const isOver = isDecidedHere && fate !== undefined && ['running', 'done', 'failed'].includes(fate.stage)
  useEffect(() => {
    if (isOver) onClose()
  }, [isOver, onClose])
  return (
    <Dialog title={`${approval.runName} asks, at step ${approval.step}`} onClose={onClose}>
      <Request approval={approval} fate={fate} onDecided={() => setIsDecidedHere(true)} onNext={onNext} />
    </Dialog>
  )
}

interface ApprovalDialogProps {
  id: string
  waiting: Approval[]
  onClose: () => void
}

/** Shows one request for as long as it is open, whatever happens to the queue. Key it by `id`. */
export function ApprovalDialog({ id, waiting, onClose }: ApprovalDialogProps) {
  const [wanted, setWanted] = useState(id)
  const current = waiting.find((approval) => approval.id === wanted)
  const [shown, setShown] = useState(current)
  if (current && current !== shown) setShown(current)

  if (!shown) {
    return (
      <Dialog title="This request is no longer waiting" onClose={onClose}>
        <p className="muted">It has been decided, or its run has ended.</p>
      </Dialog>
    )
  }
  return <OpenRequest key={shown.id} approval={shown} gone={!current} onNext={setWanted} onClose={onClose} />
}
