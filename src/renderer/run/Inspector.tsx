import { formatCount } from '../../shared/format.ts'
import { Exact } from '../components/Exact.tsx'
import { Empty } from '../components/states.tsx'
import { type RunRecord, eventsOfStep } from './record.ts'
import { StepDetail } from './StepDetail.tsx'
import { TabbedPane } from './TabbedPane.tsx'
import { stepRowOf } from './transcript.ts'

interface InspectorProps {
  record: RunRecord
  step: number
}

function RawEvents({ record, step }: InspectorProps) {
  return (
    <pre className="padded prose">
      <Exact>{JSON.stringify(eventsOfStep(record, step), null, 2)}</Exact>
    </pre>
  )
}

export function Inspector({ record, step }: InspectorProps) {
  const row = stepRowOf(record, step)
  const ended = record.state.ending !== null
  const detail = row ? (
    <StepDetail row={row} ended={ended} />
  ) : (
    <Empty title={ended ? 'No step was taken' : 'No step yet'}>
      {ended ? 'The transcript says why.' : 'The first reply is on its way.'}
    </Empty>
  )
  return (
    <TabbedPane
      label="Inspector"
      tabs={[
        { id: 'step', label: row ? `Step ${formatCount(step)}` : 'Step', content: detail },
        { id: 'raw', label: 'Raw', content: <RawEvents record={record} step={step} /> },
      ]}
    />
  )
}
