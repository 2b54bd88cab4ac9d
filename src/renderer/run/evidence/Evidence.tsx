import type { WrittenValue } from '../../../shared/views/evidence.ts'
import { Problem } from '../../components/states.tsx'
import { useCall } from '../../data/queries.ts'
import { useIsSaved } from '../../sharing/saved.ts'
import type { RunRecord } from '../record.ts'
import { stepRowOf } from '../transcript/transcript.ts'
import { lastReadBefore, readsBehind } from './reads.ts'
import { ReadViews } from './ReadViews.tsx'
import { ValueList } from './ValueList.tsx'
import { unsupportedIn } from './values.ts'

interface EvidenceProps {
  record: RunRecord
  step: number
  /** Keeps to the values written to this file, whose source is already on show. */
  only?: string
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

function Values({ record, step, only, values }: EvidenceProps & { values: WrittenValue[] }) {
  const wanted = values.filter(({ path }) => !only || path.normalize() === only.normalize())
  const doubtful = wanted.find(({ source }) => !source)
  if (wanted.length === 0) return null
  return (
    <section className="stack evidence" aria-label="Evidence">
      <h2 className="caption">Where each value came from</h2>
      <ValueList
        run={record.state.start.run}
        values={wanted}
        showsPictures={!only}
        doubt={!only && doubtful && <HadRead record={record} step={step} path={doubtful.path} />}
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

export function Evidence(props: EvidenceProps) {
  const isSaved = useIsSaved()
  const row = stepRowOf(props.record, props.step)
  if (!row) return null
  const known = unsupportedIn(row)
  if (isSaved) return <Values {...props} values={known} />
  const finished = row.calls.filter(({ result }) => result).length
  return <Traced key={`${props.step} ${finished}`} {...props} known={known} />
}
