import { ExactBlock } from '../components/Exact.tsx'
import { StepLink } from '../components/StepLink.tsx'
import { CallTitle } from '../run/transcript/CallLine.tsx'
import { Pictures } from '../run/Pictures.tsx'
import type { Read } from './reads.ts'

/** Files as the model read them, which may not be how they are now. */
export function ReadViews({ run, reads }: { run: string; reads: Read[] }) {
  return reads.map(({ step, call }) => (
    <div key={`${step} ${call.use.id}`} className="stack">
      <p className="prose muted">
        <CallTitle call={call} />, <StepLink run={run} step={step} />
      </p>
      <ExactBlock>{call.result?.text ?? ''}</ExactBlock>
      <Pictures of={call} size="full" />
    </div>
  ))
}
