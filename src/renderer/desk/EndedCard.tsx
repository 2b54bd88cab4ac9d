import { unseenFlags } from '../../shared/log/flags.ts'
import { plural } from '../../shared/text/format.ts'
import { folderMark, isAnythingLeft } from '../../shared/views/attention.ts'
import { countToReview, tallyLines } from '../../shared/views/item-values.ts'
import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { describeRest } from '../../shared/views/totals.ts'
import { spendInWords } from '../../shared/views/usage.ts'
import { Badge, ForkTag, GoAheadTag, GuestTag, LOOKS, ScriptedTag } from '../components/Badge.tsx'
import { Sentence } from '../components/Exact.tsx'
import { Origin, namedByCard } from '../components/Origin.tsx'
import { formatWhen } from '../components/when.ts'
import { runRoute } from '../data/route.ts'
import { ReviewLink } from '../review/ReviewLink.tsx'
import { ApplyButton } from '../run/changes/restoring.tsx'
import { ResumeButton } from '../run/ending/ResumeButton.tsx'
import { FlagNote } from '../run/flags/FlagNote.tsx'
import { mostPressing } from '../run/flags/review.ts'
import { DismissButton } from './DismissButton.tsx'
import { WaitingSchedule } from './ScheduleCard.tsx'

const smallPrintOf = (run: DeskCard): string =>
  [
    run.done,
    ...(isAnythingLeft(run) ? [`Left: ${run.left}`] : []),
    ...tallyLines(run),
    `It cost ${spendInWords(run)}.`,
  ].join(' ')

/** A run that halted, that has tried its first items, or that has flags to look at or changes to apply. */
export function EndedCard({ run, task, gone }: { run: DeskCard; task?: SavedTask; gone: boolean }) {
  const { standing } = run
  const tone = run.halted ? LOOKS[standing].tone : 'amber'
  const unseen = unseenFlags(run)
  const flag = mostPressing(unseen, run.halted)
  const step = run.halted ? (run.citedSteps[0] ?? flag?.step) : (flag?.step ?? run.citedSteps[0])
  const isReviewAdvised = countToReview(run) > 0 && !run.halted && !run.staged
  return (
    <article className="attention panel padded stack" data-tone={gone ? 'plain' : tone} aria-label={run.name}>
      <div className="row ended-heading">
        <div>
          {run.awaitsGoAhead ? (
            <GoAheadTag />
          ) : (
            <Badge standing={standing} note={formatWhen(run.ended_at ?? run.at)} />
          )}
          <h2>{run.name}</h2>
          {run.simulated && <ScriptedTag />}
          <GuestTag agent={run.agent} />
          <ForkTag run={run} />
          {run.partly && <span className="tag">{folderMark(run)}</span>}
        </div>
        <DismissButton run={run.run} disabled={gone} />
      </div>
      <Origin of={namedByCard(run)} />
      <p className="prose">
        <Sentence>{run.detail}</Sentence> {describeRest(run)}
      </p>
      {flag && (
        <FlagNote flag={flag} isSeen={false}>
          (step {flag.step}
          {unseen.length > 1 && `, and ${plural(unseen.length - 1, 'other flag')}`})
        </FlagNote>
      )}
      <p className="muted prose small-print">
        <Sentence>{smallPrintOf(run)}</Sentence>
      </p>
      <div className="row wrap">
        <ReviewLink run={run} primary={isReviewAdvised} />
        <a
          className={
            (run.staged && !run.halted) || run.awaitsGoAhead || isReviewAdvised ? 'button' : 'button primary'
          }
          href={`#${runRoute(run.run, step)}`}
        >
          {step ? `Open step ${step}` : 'Open the run'}
        </a>
        {run.staged && !gone && <ApplyButton run={run} isAdvised={!run.halted} />}
        {(run.halted || run.awaitsGoAhead) && <ResumeButton run={run} disabled={gone} />}
      </div>
      {task && <WaitingSchedule task={task} gone={gone} />}
    </article>
  )
}
