import { StepLink } from '../../components/StepLink.tsx'
import { CallTitle } from '../transcript/CallLine.tsx'
import { Pictures } from '../Pictures.tsx'
import { ResultText } from '../ResultText.tsx'
import type { Read } from './reads.ts'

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
