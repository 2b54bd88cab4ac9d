import { type MorningReport, headlineOf } from '../../shared/views/report.ts'
import { Button } from '../components/Button.tsx'
import { Choices } from '../components/Field.tsx'
import { Screen } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { useCall } from '../data/queries.ts'
import { replaceRoute, useRoute } from '../data/route.ts'
import { Changes, Costs, Decisions, Doubts, Endings } from './sections.tsx'
import './report.css'

const PERIODS = [
  { value: '12h', label: '12 hours' },
  { value: '24h', label: '24 hours' },
  { value: '3d', label: '3 days' },
  { value: '7d', label: '7 days' },
]

function Sections({ report }: { report: MorningReport }) {
  return (
    <>
      <p className="report-headline">{headlineOf(report)}</p>
      <Decisions report={report} />
      <Endings report={report} />
      {report.runs.length > 0 && (
        <>
          <Doubts report={report} />
          <Changes report={report} />
        </>
      )}
      <Costs report={report} />
    </>
  )
}

/** It stands still while it is read, unlike the Desk. */
export function ReportScreen() {
  const since = useRoute().query.get('since') ?? '24h'
  const { value, error, reload } = useCall('report', { since })
  return (
    <Screen
      title="Morning report"
      subtitle={
        value && `Since ${formatWhen(value.since)}. Computed from the record at ${formatWhen(value.until)}.`
      }
      actions={
        <div className="row wrap">
          <Choices
            label="Period"
            value={since}
            options={PERIODS}
            onChange={(period) => replaceRoute(`/report?since=${period}`)}
          />
          <Button onClick={reload}>Refresh</Button>
        </div>
      }
    >
      {value && <Problem>{error}</Problem>}
      {value ? <Sections report={value} /> : <Pending error={error} retry={reload} />}
    </Screen>
  )
}
