import { unseenFlags } from '../../shared/log/flags.ts'
import { isAnythingLeft } from '../../shared/views/attention.ts'
import { countToReview } from '../../shared/views/item-values.ts'
import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { describeRest } from '../../shared/views/totals.ts'
import { spendInWords } from '../../shared/views/usage.ts'
import { Badge, FlagsTag, ForkTag, GoAheadTag, GuestTag, LOOKS, ScriptedTag } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Sentence } from '../components/Exact.tsx'
import { Origin } from '../components/Origin.tsx'
import { Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { runRoute } from '../data/route.ts'
import { ReviewLink } from '../review/ReviewLink.tsx'
import { ApplyButton } from '../run/changes/restoring.tsx'
import { ResumeButton } from '../run/ending/ResumeButton.tsx'
import { FlagNote } from '../run/flags/FlagNote.tsx'
import { mostPressing } from '../run/flags/review.ts'
import { WaitingSchedule } from './ScheduleCard.tsx'

/** A run that halted, that has tried its first items, or that has flags to look at or changes to apply. */
export function EndedCard({ run, task, gone }: { run: DeskCard; task?: SavedTask; gone: boolean }) {
  const action = useAction()
  const { standing } = run
  const tone = run.halted ? LOOKS[standing].tone : 'amber'
  const unseen = unseenFlags(run)
  // The last flag of a halted run is the nearest to its halt.
  const flag = run.halted ? unseen.at(-1) : mostPressing(unseen)
  const step = run.halted ? (run.citedSteps[0] ?? flag?.step) : (flag?.step ?? run.citedSteps[0])
  const isReviewAdvised = countToReview(run) > 0 && !run.halted && !run.staged
  const dismiss = (): void => action.run(() => call('dismiss', { run: run.run }).then(refreshDesk))
  return (
    <article className="attention panel padded stack" data-tone={gone ? 'plain' : tone} aria-label={run.name}>
      <div className="row wrap">
        {run.awaitsGoAhead ? (
          <GoAheadTag />
        ) : (
          <Badge standing={standing} note={formatWhen(run.ended_at ?? run.at)} />
        )}
        <h2>{run.name}</h2>
        {run.simulated && <ScriptedTag />}
        <GuestTag agent={run.agent} />
        <ForkTag run={run} />
        <FlagsTag unseen={unseen.length} />
      </div>
      <Origin run={run.run} runStartedAt={Date.parse(run.started_at)} folder={run.folder} />
      <p className="prose">
        <Sentence>{run.detail}</Sentence> {describeRest(run)}
      </p>
      {flag && (
        <FlagNote flag={flag} isSeen={false}>
          (step {flag.step})
        </FlagNote>
      )}
      <p className="muted prose">
        <Sentence>{`${run.done}${isAnythingLeft(run) ? ` Left: ${run.left}` : ''} It cost ${spendInWords(run)}.`}</Sentence>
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
        {run.staged && !gone && <ApplyButton run={run.run} name={run.name} isAdvised={!run.halted} />}
        {(run.halted || run.awaitsGoAhead) && <ResumeButton run={run} disabled={gone} />}
        <Button className="push" disabled={gone || action.busy} onClick={dismiss}>
          {gone && !run.staged ? 'Dismissed' : 'Dismiss'}
        </Button>
      </div>
      {task && <WaitingSchedule task={task} gone={gone} />}
      <Problem>{action.error}</Problem>
    </article>
  )
}
