import { type ReactNode, useMemo } from 'react'
import { isSavedLog } from '../../shared/api/review.ts'
import { folderMark } from '../../shared/views/attention.ts'
import { type RunCard, cardOf } from '../../shared/views/summary.ts'
import { Badge, FlagsTag, GuestTag, Label, ScriptedTag } from '../components/Badge.tsx'
import { Screen } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { Long } from '../components/rationed.tsx'
import { useCall } from '../data/queries.ts'
import { TrialNote } from '../evals/TrialNote.tsx'
import { ReviewLink } from '../review/ReviewLink.tsx'
import { ChainBanner } from '../sharing/ChainBanner.tsx'
import { IsSaved } from '../sharing/saved.ts'
import { ApplyButton } from './changes/restoring.tsx'
import { EndingPanel } from './ending/EndingPanel.tsx'
import { OpenTrialTag, ResumeButton } from './ending/ResumeButton.tsx'
import { type Feed, useFeed } from './feed.ts'
import { parseFilter } from './filter/filter.ts'
import { type Review, useReview } from './flags/review.ts'
import { Replay } from './Replay.tsx'
import { RunActions } from './RunActions.tsx'
import { LastSteps } from './tail/LastSteps.tsx'
import './run.css'

/** The last two parts of a path. */
const shortPath = (path: string): string => path.replace(/^.+(?=(?:[\\/][^\\/]+){2}$)/, '…')

interface FrameProps {
  summary: RunCard
  /** Absent while a long log is being read. */
  feed: Feed | undefined
  error: string | undefined
  children: (review: Review) => ReactNode
}

/** The heading and the ending, for which a card is enough. */
function Frame({ summary, feed, error, children }: FrameProps) {
  const saved = feed?.saved
  const state = feed?.record.state
  const hasEnded = summary.status === 'ended'
  const hasTrustedEnding = hasEnded && saved?.chain.ok !== false
  const mark = folderMark(summary)
  const review = useReview(summary)
  return (
    <Screen
      className="run"
      title={summary.name}
      labels={
        <>
          {saved && <span className="tag">Saved log, read-only</span>}
          {(!saved || hasTrustedEnding) && <Badge standing={summary.standing} />}
          {mark && !saved && <Label tone={hasEnded ? 'amber' : 'blue'} label={mark} />}
          <FlagsTag unseen={review.unseen.length} />
          {summary.awaitsGoAhead && !saved && !summary.trial && <OpenTrialTag run={summary} />}
          {summary.simulated && <ScriptedTag />}
          <GuestTag agent={summary.agent} />
        </>
      }
      subtitle={
        <span className="mono" title={summary.folder}>
          {saved ? saved.name : shortPath(summary.folder)}
          {!summary.simulated && <Long>{` · ${summary.model} on ${summary.provider}`}</Long>}
        </span>
      }
      actions={
        <>
          {!hasTrustedEnding && <ReviewLink run={summary} />}
          {state && !saved && <RunActions state={state} card={summary} />}
        </>
      }
    >
      <Problem>{error ?? review.error}</Problem>
      {saved && <ChainBanner log={saved} />}
      {state?.start.trialOf && !saved && (
        <TrialNote run={summary.run} of={state.start.trialOf} hasEnded={hasEnded} />
      )}
      {hasTrustedEnding && (
        <EndingPanel run={summary} unseen={review.unseen}>
          <ReviewLink run={summary} />
          {summary.staged && <ApplyButton run={summary} isAdvised={!summary.halted} />}
          {!saved && !summary.trial && <ResumeButton run={summary} />}
        </EndingPanel>
      )}
      {children(review)}
    </Screen>
  )
}

/** `step` is where the route puts the playhead; anything under 1 follows the run. */
export function RunScreen({ run, step, show }: { run: string; step: number; show: string | null }) {
  // Asked first, so that it does not wait behind the log. If it fails, the log is still on its way.
  const { value: tail } = useCall('tail', { run }, { enabled: !isSavedLog(run) })
  const { value: feed, error, retry } = useFeed(run)
  const summary = useMemo(() => (feed ? cardOf(feed.record.state) : tail?.card), [feed, tail])
  const filter = parseFilter(show)
  const pending = <Pending error={error} retry={retry} />
  if (!summary || (error && !feed)) return pending
  return (
    <IsSaved value={feed?.saved !== undefined}>
      <Frame summary={summary} feed={feed} error={error}>
        {(review) => {
          if (feed) return <Replay {...{ feed, summary, review, step, filter, error }} />
          return !tail || step >= 1 || filter ? pending : <LastSteps tail={tail} review={review} />
        }}
      </Frame>
    </IsSaved>
  )
}
