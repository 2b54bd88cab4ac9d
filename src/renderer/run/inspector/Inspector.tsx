import { useState } from 'react'
import type { EventOf } from '../../../shared/log/events.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Exact } from '../../components/Exact.tsx'
import { Empty, Problem } from '../../components/states.tsx'
import { useIsSaved } from '../../sharing/saved.ts'
import { changesIn } from '../changes/as-of.ts'
import { ChangeList } from '../changes/ChangeList.tsx'
import { UndoButton } from '../changes/restoring.tsx'
import { Evidence } from '../evidence/Evidence.tsx'
import { FlagNote, SeenButton } from '../flags/FlagNote.tsx'
import type { Review } from '../flags/review.ts'
import { type RunRecord, eventsOfStep } from '../record.ts'
import { RequestTab } from '../request/RequestTab.tsx'
import { TabbedPane } from '../TabbedPane.tsx'
import { stepRowOf } from '../transcript/transcript.ts'
import { useWhole } from '../whole.tsx'
import { ForkDialog } from './ForkDialog.tsx'
import { StepDetail } from './StepDetail.tsx'
import { WholeOutput } from './WholeOutput.tsx'

interface InspectorProps {
  record: RunRecord
  step: number
}

function RawEvents({ record, step }: InspectorProps) {
  const events = eventsOfStep(record, step)
  const { isWhole, problem } = useWhole(record.state.start.run, events)
  if (!isWhole) return <Problem>{problem}</Problem>
  return (
    <pre className="padded prose">
      <Exact>{JSON.stringify(events, null, 2)}</Exact>
    </pre>
  )
}

export function Inspector({ record, step, review }: InspectorProps & { review: Review }) {
  const isSaved = useIsSaved()
  const flags = review.at(step)
  const row = stepRowOf(record, step)
  const { state } = record
  const ended = state.ending !== null
  const changes = changesIn(state.changes, step)
  // Both are held apart from `step`, which moves on while a live run is followed.
  const [forkStep, setForkStep] = useState<number | null>(null)
  const [trimmed, setTrimmed] = useState<EventOf<'call.finished'> | null>(null)
  const detail = row ? (
    <>
      {flags.length > 0 && (
        <div className="stack step-flags">
          {flags.map((flag, index) => (
            <FlagNote key={index} flag={flag} isSeen={review.isSeen(flag)} />
          ))}
        </div>
      )}
      {changes.length > 0 && <Evidence record={record} step={step} />}
      <StepDetail run={state.start.run} row={row} ended={ended} onShowWhole={setTrimmed} />
      {changes.length > 0 && (
        <section className="stack step-changes">
          <h2 className="caption">What this step changed</h2>
          <ChangeList key={step} label="Changed in this step" changes={changes} />
        </section>
      )}
      {trimmed && <WholeOutput run={state.start.run} result={trimmed} onClose={() => setTrimmed(null)} />}
    </>
  ) : (
    <Empty title={ended ? 'No step was taken' : 'No step yet'}>
      {ended ? 'The transcript says why.' : 'The first reply is on its way.'}
    </Empty>
  )
  const footer = row && !isSaved && (
    <>
      <SeenButton flags={flags} review={review} />
      {changes.length > 0 && !state.start.trialOf && (
        <UndoButton state={state} title="Undo this change" scope={{ onlyStep: step }} />
      )}
      <Button onClick={() => setForkStep(step)}>Fork from here</Button>
      {forkStep !== null && <ForkDialog state={state} step={forkStep} onClose={() => setForkStep(null)} />}
    </>
  )
  return (
    <TabbedPane
      footer={footer}
      label="Inspector"
      tabs={[
        { id: 'step', label: row ? `Step ${formatCount(step)}` : 'Step', content: detail },
        { id: 'request', label: 'What the model saw', content: <RequestTab record={record} step={step} /> },
        { id: 'raw', label: 'Raw', content: <RawEvents record={record} step={step} /> },
      ]}
    />
  )
}
