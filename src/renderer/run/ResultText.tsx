import type { EventOf } from '../../shared/log/events.ts'
import { ExactBlock } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { useWhole } from './whole.ts'

/** What came back from a call, as the model saw it. */
export function ResultText({ run, result }: { run: string; result: EventOf<'call.finished'> }) {
  const { problem } = useWhole(run, [result])
  return (
    <>
      <Problem>{problem}</Problem>
      <ExactBlock>{result.text}</ExactBlock>
    </>
  )
}
