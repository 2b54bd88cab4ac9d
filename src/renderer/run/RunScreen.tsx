import { useMemo, useState } from 'react'
import { standingOf } from '../../shared/endings.ts'
import { formatCount } from '../../shared/format.ts'
import { cardOf } from '../../shared/summary.ts'
import { changesAsOf } from '../changes/as-of.ts'
import { ChangesTab } from '../changes/ChangesTab.tsx'
import { ChecksTab } from '../checks/ChecksTab.tsx'
import { Badge, ScriptedTag, TrialTag } from '../components/Badge.tsx'
import { Meters } from '../components/Meters.tsx'
import { Page } from '../components/Page.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { EndingPanel } from '../ending/EndingPanel.tsx'
import { ItemsTab } from '../items/ItemsTab.tsx'
import { type Feed, useFeed } from './feed.ts'
import { FolderNotes } from './FolderNotes.tsx'
import { Inspector } from './Inspector.tsx'
import { usePlayhead } from './playhead.ts'
import { Reach } from './Reach.tsx'
import { inheritedSteps, readingOf } from './record.ts'
import { RunActions } from './RunActions.tsx'
import { TabbedPane } from './TabbedPane.tsx'
import { Timeline } from './Timeline.tsx'
import { TranscriptView } from './TranscriptView.tsx'
import './run.css'

/** The last two parts of a path. */
const shortPath = (path: string): string => path.replace(/^.+(?=(?:[\\/][^\\/]+){2}$)/, '…')

function RunView({ feed, step, error }: { feed: Feed; step: number; error: string | undefined }) {
  const { record } = feed
  const { state } = record
  const summary = useMemo(() => cardOf(feed.record.state), [feed])
  const playhead = usePlayhead(summary.run, step, summary.steps)
  const replayed = playhead.step === null ? undefined : record.readings[playhead.step - 1]
  const view = useMemo(() => changesAsOf(feed.record.state.changes, playhead.step), [feed, playhead.step])
  const [tab, setTab] = useState('transcript')
  const [item, setItem] = useState<string | null>(null)
  const latestOfItem = item === null ? undefined : state.steps.findLast(({ loop }) => loop === item)?.step

  function openItem(name: string): void {
    setItem(name)
    setTab('transcript')
  }

  return (
    <Page
      className="run"
      title={summary.name}
      labels={
        <>
          <Badge standing={standingOf(summary)} />
          {summary.awaitsGoAhead && <TrialTag />}
          {summary.simulated && <ScriptedTag />}
        </>
      }
      subtitle={
        <span className="mono" title={summary.folder}>
          {shortPath(summary.folder)}
          {!summary.simulated && ` · ${summary.model}`}
        </span>
      }
      actions={<RunActions state={state} card={summary} />}
    >
      <Problem>{error}</Problem>
      {state.ending && <EndingPanel run={summary} />}
      <Reach state={state} />
      <FolderNotes state={state} />
      <Meters
        size="large"
        reading={replayed ?? readingOf(state)}
        limits={{ ...state.limits, steps: state.limits.steps - inheritedSteps(state) }}
        simulated={summary.simulated}
        workingSince={!replayed && !error && summary.status === 'running' ? state.at : null}
      />
      <Timeline state={state} playhead={playhead} />
      <div className="run-panes">
        <TabbedPane
          label="Record"
          chosen={tab}
          onChoose={setTab}
          tabs={[
            {
              id: 'transcript',
              label: 'Transcript',
              content: (
                <TranscriptView
                  key={item}
                  feed={feed}
                  playhead={playhead}
                  item={item}
                  onChooseItem={setItem}
                />
              ),
            },
            ...(state.ledger
              ? [
                  {
                    id: 'items',
                    label: 'Items',
                    content: <ItemsTab feed={feed} step={playhead.step} onOpen={openItem} />,
                  },
                ]
              : []),
            {
              id: 'changes',
              label: `Changes ${formatCount(view.changes.length)}`,
              content: <ChangesTab state={state} view={view} step={playhead.step} />,
            },
            { id: 'checks', label: 'Checks', content: <ChecksTab record={record} step={playhead.step} /> },
          ]}
        />
        <Inspector record={record} step={playhead.step ?? latestOfItem ?? playhead.shown} />
      </div>
    </Page>
  )
}

/** `step` is where the route puts the playhead; anything under 1 follows the run. */
export function RunScreen({ run, step }: { run: string; step: number }) {
  const { value, error, retry } = useFeed(run)
  return value ? <RunView feed={value} step={step} error={error} /> : <Pending error={error} retry={retry} />
}
