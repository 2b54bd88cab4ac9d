import { Maximize2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatDuration } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Badge } from '../components/Badge.tsx'
import { useNow } from '../components/when.ts'
import { runRoute } from '../data/route.ts'
import { Request } from './Request.tsx'
import './approvals.css'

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
