import { useEffect, useMemo, useState } from 'react'
import { countChanges } from '../../shared/log/ignored.ts'
import { formatCount } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { folderMark } from '../../shared/views/attention.ts'
import { cardOf } from '../../shared/views/summary.ts'
import { describeOutage } from '../../shared/views/outage.ts'
import { Badge, FlagsTag, GuestTag, Label, ScriptedTag } from '../components/Badge.tsx'
import { Screen } from '../components/layout.tsx'
import { Meters } from '../components/Meters.tsx'
import { Caution, Pending, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { navigate, replaceRoute, reviewRoute, runRoute } from '../data/route.ts'
import { TrialNote } from '../evals/TrialNote.tsx'
import { ReviewLink } from '../review/ReviewLink.tsx'
import { ChainBanner } from '../sharing/ChainBanner.tsx'
import { IsSaved } from '../sharing/saved.ts'
import { changesAsOf } from './changes/as-of.ts'
import { ChangesTab, TrialChanges } from './changes/ChangesTab.tsx'
import { ApplyButton } from './changes/restoring.tsx'
import { ChecksTab } from './checks/ChecksTab.tsx'
import { EndingPanel } from './ending/EndingPanel.tsx'
import { OpenTrialTag, ResumeButton } from './ending/ResumeButton.tsx'
import { type Feed, useFeed } from './feed.ts'
import { byItem, parseFilter, stepsUnder } from './filter/filter.ts'
import { FilterMenu } from './filter/FilterMenu.tsx'
import { FlagsTab } from './flags/FlagsTab.tsx'
import { useReview } from './flags/review.ts'
import { Inspector } from './inspector/Inspector.tsx'
import { ItemsTab } from './items/ItemsTab.tsx'
import { FolderNotes, Reach } from './notices.tsx'
import { usePlayhead } from './playhead.ts'
import { readingOf } from './record.ts'
import { RunActions } from './RunActions.tsx'
import { TabbedPane } from './TabbedPane.tsx'
import { Timeline } from './timeline/Timeline.tsx'
import { TranscriptView } from './transcript/TranscriptView.tsx'
import { useKeys } from './use-keys.ts'
import './run.css'

/** The last two parts of a path. */
const shortPath = (path: string): string => path.replace(/^.+(?=(?:[\\/][^\\/]+){2}$)/, '…')

/** The first evidence of a run takes a reading of its log, so that is begun before anybody asks. */
function useEarlyTracing({ record, saved }: Feed): void {
  const isStored = !saved
  useEffect(() => {
    const { start, changes } = record.state
    const step = changes.at(-1)?.step
    if (!isStored || !step) return undefined
    // A failure is shown where the evidence is wanted.
    const timer = setTimeout(
      () => void call('evidence', { run: start.run, step }).catch(() => null),
      SECOND / 2,
    )
    return () => clearTimeout(timer)
  }, [record, isStored])
}

interface RunViewProps {
  feed: Feed
  step: number
  filter: string
  error: string | undefined
}

function RunView({ feed, step, filter, error }: RunViewProps) {
  const { record, saved } = feed
  const { state } = record
  const summary = useMemo(() => cardOf(feed.record.state), [feed])
  const among = useMemo(() => stepsUnder(feed.record, filter), [feed, filter])
  const playhead = usePlayhead({ run: summary.run, asked: step, total: state.steps.length, filter, among })
  const replayed = playhead.step === null ? undefined : record.readings[playhead.step - 1]
  const reading = replayed ?? readingOf(state)
  const view = useMemo(() => changesAsOf(feed.record.state.changes, playhead.step), [feed, playhead.step])
  const [tab, setTab] = useState('transcript')
  const inspected = playhead.step ?? among?.at(-1) ?? playhead.shown
  const hasTrustedEnding = state.ending !== null && saved?.chain.ok !== false
  const mark = folderMark(summary)
  const review = useReview(summary)
  useEarlyTracing(feed)
  const openReview = state.ledger ? () => navigate(reviewRoute(summary.run)) : undefined
  useKeys({ m: () => review.mark?.(review.at(inspected), true), s: openReview })

  function setFilter(chosen: string): void {
    replaceRoute(runRoute(summary.run, playhead.step, chosen))
    setTab('transcript')
  }

  return (
    <Screen
      className="run"
      title={summary.name}
      labels={
        <>
          {saved && <span className="tag">Saved log, read-only</span>}
          {(!saved || hasTrustedEnding) && <Badge standing={summary.standing} />}
          {mark && !saved && <Label tone={state.ending ? 'amber' : 'blue'} label={mark} />}
          <FlagsTag unseen={review.unseen.length} />
          {summary.awaitsGoAhead && !saved && !summary.trial && <OpenTrialTag run={summary} />}
          {summary.simulated && <ScriptedTag />}
          <GuestTag agent={summary.agent} />
        </>
      }
      subtitle={
        <span className="mono" title={summary.folder}>
          {saved ? saved.name : shortPath(summary.folder)}
          {!summary.simulated && ` · ${summary.model} on ${summary.provider}`}
        </span>
      }
      actions={
        <>
          {!hasTrustedEnding && <ReviewLink run={summary} />}
          {!saved && <RunActions state={state} card={summary} />}
        </>
      }
    >
      <Problem>{error ?? review.error}</Problem>
      {saved && <ChainBanner log={saved} />}
      {state.start.trialOf && !saved && (
        <TrialNote run={summary.run} of={state.start.trialOf} hasEnded={state.ending !== null} />
      )}
      {hasTrustedEnding && (
        <EndingPanel run={summary} unseen={review.unseen}>
          <ReviewLink run={summary} />
          {summary.staged && <ApplyButton run={summary} isAdvised={!summary.halted} />}
          {!saved && !summary.trial && <ResumeButton run={summary} />}
        </EndingPanel>
      )}
      {state.outage && !saved && <Caution>{describeOutage(state.outage)}</Caution>}
      <Reach state={state} />
      <FolderNotes state={state} />
      <Meters
        size="wide"
        reading={reading}
        limits={reading.limits}
        simulated={summary.simulated}
        workingSince={
          !replayed && !saved && !error && summary.status === 'running' && !state.outage ? state.at : null
        }
      />
      <Timeline
        state={state}
        usd={reading.usd}
        contextLimit={reading.limits.context}
        playhead={playhead}
        review={review}
      />
      <div className="run-panes">
        <TabbedPane
          label="Record"
          chosen={tab}
          onChoose={setTab}
          aside={
            (tab === 'transcript' || among) && (
              <FilterMenu record={record} filter={filter} count={among?.length} onChoose={setFilter} />
            )
          }
          tabs={[
            {
              id: 'transcript',
              label: 'Transcript',
              content: (
                <TranscriptView
                  key={filter}
                  feed={feed}
                  playhead={playhead}
                  review={review}
                  filter={filter}
                  steps={among}
                  onFilter={setFilter}
                />
              ),
            },
            ...(state.ledger
              ? [
                  {
                    id: 'items',
                    label: 'Items',
                    content: (
                      <ItemsTab feed={feed} step={playhead.step} onOpen={(item) => setFilter(byItem(item))} />
                    ),
                  },
                ]
              : []),
            {
              id: 'changes',
              label: `Changes ${formatCount(countChanges(view.changes))}`,
              content: summary.trial ? (
                <TrialChanges view={view} />
              ) : (
                <ChangesTab state={state} view={view} step={playhead.step} />
              ),
            },
            { id: 'checks', label: 'Checks', content: <ChecksTab record={record} step={playhead.step} /> },
            {
              id: 'flags',
              label: `Flags ${formatCount(review.all.length)}`,
              content: <FlagsTab run={summary.run} review={review} />,
            },
          ]}
        />
        <Inspector record={record} step={inspected} review={review} />
      </div>
    </Screen>
  )
}

/** `step` is where the route puts the playhead; anything under 1 follows the run. */
export function RunScreen({ run, step, show }: { run: string; step: number; show: string | null }) {
  const { value, error, retry } = useFeed(run)
  if (!value) return <Pending error={error} retry={retry} />
  return (
    <IsSaved value={value.saved !== undefined}>
      <RunView feed={value} step={step} filter={parseFilter(show)} error={error} />
    </IsSaved>
  )
}
