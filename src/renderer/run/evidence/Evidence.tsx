import { fieldOf } from '../../../shared/log/tool-traits.ts'
import type { WrittenValue } from '../../../shared/views/evidence.ts'
import { Problem } from '../../components/states.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { useCall } from '../../data/queries.ts'
import { useIsSaved } from '../../sharing/saved.ts'
import { Pictures } from '../Pictures.tsx'
import type { RunRecord } from '../record.ts'
import { CallTitle } from '../transcript/CallLine.tsx'
import { type StepRow, stepRowOf } from '../transcript/transcript.ts'
import { ResultText } from '../whole.tsx'
import { type Read, lastReadBefore, readsBehind } from './reads.ts'
import { ValueList } from './ValueList.tsx'

interface EvidenceProps {
  record: RunRecord
  step: number
}

/** Files as the model read them, which may not be how they are now. */
export function ReadViews({ run, reads }: { run: string; reads: Read[] }) {
  return reads.map(({ step, call }) => (
    <div key={`${step} ${call.use.id}`} className="stack">
      <p className="prose muted">
        <CallTitle call={call} />, <StepLink run={run} step={step} />
      </p>
      {call.result && <ResultText run={run} result={call.result} />}
      <Pictures of={call} size="full" />
    </div>
  ))
}

function HadRead({ record, step, path }: EvidenceProps & { path: string }) {
  const own = readsBehind(record, step, path)
  const reads = own.length > 0 ? own : lastReadBefore(record, step)
  if (reads.length === 0) return <p className="muted">It had opened no file.</p>
  return (
    <>
      <h3 className="caption">
        {own.length > 0 ? 'What it had read of that file' : 'The last file that it read'}
      </h3>
      <ReadViews run={record.state.start.run} reads={reads} />
    </>
  )
}

function Values({ record, step, values }: EvidenceProps & { values: WrittenValue[] }) {
  const doubtful = values.find(({ source }) => !source)
  if (values.length === 0) return null
  return (
    <section className="stack evidence" aria-label="Evidence">
      <h2 className="caption">Where each value came from</h2>
      <ValueList
        run={record.state.start.run}
        values={values}
        doubt={doubtful && <HadRead record={record} step={step} path={doubtful.path} />}
      />
    </section>
  )
}

function Traced({ known, ...props }: EvidenceProps & { known: WrittenValue[] }) {
  const { record, step } = props
  const { value, error } = useCall('evidence', { run: record.state.start.run, step })
  return (
    <>
      <Values {...props} values={value ?? known} />
      <Problem>{error && `The sources of this step’s values could not be found: ${error}`}</Problem>
    </>
  )
}

/** The values that the log itself marks as having no source. Finding the others' sources takes the snapshots. */
function unsupportedIn({ calls }: StepRow): WrittenValue[] {
  return calls.flatMap(({ use, result }, call) => {
    const renamedTo = fieldOf(use.input, 'to')
    const path = renamedTo || fieldOf(use.input, 'path')
    return (result?.unsupported ?? []).map((text) => ({
      call,
      path,
      inName: !!renamedTo,
      text,
      source: null,
    }))
  })
}

export function Evidence(props: EvidenceProps) {
  const isSaved = useIsSaved()
  const row = stepRowOf(props.record, props.step)
  if (!row) return null
  const known = unsupportedIn(row)
  if (isSaved) return <Values {...props} values={known} />
  const finished = row.calls.filter(({ result }) => result).length
  return <Traced key={`${props.step} ${finished}`} {...props} known={known} />
}
