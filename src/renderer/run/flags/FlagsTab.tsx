import { formatCount } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Empty } from '../../components/states.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { VirtualList } from '../../components/VirtualList.tsx'
import { ItemLink } from '../../review/ReviewLink.tsx'
import { FlagNote, SeenButton } from './FlagNote.tsx'
import type { Review } from './review.ts'

const ROW_ESTIMATE_PX = 58

export function FlagsTab({ run, review }: { run: string; review: Review }) {
  const { all, unseen, mark } = review
  if (all.length === 0)
    return (
      <Empty title="No step is flagged">
        That does not prove the work right. A value that was taken from the wrong line raises no flag.
      </Empty>
    )
  return (
    <div className="flags-tab">
      {mark && (
        <div className="row">
          <p className="muted">
            {formatCount(all.length - unseen.length)} of {formatCount(all.length)} seen
          </p>
          <Button className="push" disabled={unseen.length === 0} onClick={() => mark(unseen, true)}>
            Mark all as seen
          </Button>
        </div>
      )}
      <VirtualList
        label="Flags"
        entries={all}
        rowEstimatePx={ROW_ESTIMATE_PX}
        render={(flag) => (
          <>
            <StepLink run={run} step={flag.step} />
            <FlagNote flag={flag} isSeen={review.isSeen(flag)}>
              <ItemLink run={run} item={flag.item} />
            </FlagNote>
            <SeenButton flags={[flag]} review={review} />
          </>
        )}
      />
    </div>
  )
}
