import { formatDuration } from '../../shared/text/format.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { ActionPreview } from '../components/ActionPreview.tsx'
import { ForItem } from '../components/ForItem.tsx'
import { formatWhen } from '../components/when.ts'
import { useDesk } from '../data/desk.ts'
import { Decision } from './Decision.tsx'

interface RequestProps {
  approval: Approval
  gone: boolean
  onDecided?: () => void
}

/** What is asked, how long it can wait, and the choices. */
export function Request({ approval, gone, onDecided }: RequestProps) {
  const waitMs = useDesk().value?.runs.find(({ run }) => run === approval.run)?.limits.approvalWaitMs
  return (
    <>
      {approval.item && <ForItem item={approval.item} />}
      <ActionPreview preview={approval.preview} />
      {typeof waitMs === 'number' && (
        <p className="muted">
          With no answer, this is denied at {formatWhen(approval.askedAt + waitMs)}, {formatDuration(waitMs)}{' '}
          after it was asked.
        </p>
      )}
      <Decision ids={[approval.id]} like={approval.like} gone={gone} onDecided={onDecided} />
    </>
  )
}
