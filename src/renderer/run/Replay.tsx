import { useEffect, useMemo, useState } from 'react'
import { countChanges } from '../../shared/log/ignored.ts'
import { formatCount } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { describeOutage } from '../../shared/views/outage.ts'
import type { RunCard } from '../../shared/views/summary.ts'
import { Meters } from '../components/Meters.tsx'
import { Caution } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { navigate, replaceRoute, reviewRoute, runRoute } from '../data/route.ts'
import { changesAsOf } from './changes/as-of.ts'
import { ChangesTab, TrialChanges } from './changes/ChangesTab.tsx'
import { ChecksTab } from './checks/ChecksTab.tsx'
import type { Feed } from './feed.ts'
import { byItem, stepsUnder } from './filter/filter.ts'
import { FilterMenu } from './filter/FilterMenu.tsx'
import { FlagsTab } from './flags/FlagsTab.tsx'
import type { Review } from './flags/review.ts'
import { Inspector } from './inspector/Inspector.tsx'
import { ItemsTab } from './items/ItemsTab.tsx'
import { FolderNotes, Reach } from './notices.tsx'
import { usePlayhead } from './playhead.ts'
import { readingOf } from './record.ts'
import { TabbedPane } from './TabbedPane.tsx'
import { Timeline } from './timeline/Timeline.tsx'
import { TranscriptView } from './transcript/TranscriptView.tsx'
import { useKeys } from './use-keys.ts'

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

interface ReplayProps {
  feed: Feed
  summary: RunCard
  review: Review
  step: number
  filter: string
  error: string | undefined
}

/** All of the Run screen that takes the whole log. */
export function Replay({ feed, summary, review, step, filter, error }: ReplayProps) {
  const { record, saved } = feed
  const { state } = record
  const among = useMemo(() => stepsUnder(feed.record, filter), [feed, filter])
  const playhead = usePlayhead({ run: summary.run, asked: step, total: state.steps.length, filter, among })
  const replayed = playhead.step === null ? undefined : record.readings[playhead.step - 1]
  const reading = replayed ?? readingOf(state)
  const view = useMemo(() => changesAsOf(feed.record.state.changes, playhead.step), [feed, playhead.step])
  const [tab, setTab] = useState('transcript')
  const inspected = playhead.step ?? among?.at(-1) ?? playhead.shown
  useEarlyTracing(feed)
  const openReview = state.ledger ? () => navigate(reviewRoute(summary.run)) : undefined
  useKeys({ m: () => review.mark?.(review.at(inspected), true), s: openReview })

  function setFilter(chosen: string): void {
    replaceRoute(runRoute(summary.run, playhead.step, chosen))
    setTab('transcript')
  }

  return (
    <>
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
    </>
  )
}
