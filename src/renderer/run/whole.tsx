import { EVENTS_PER_BATCH } from '../../shared/api/review.ts'
import type { EventOf, RunEvent } from '../../shared/log/events.ts'
import { isOutline } from '../../shared/log/outline.ts'
import { ExactBlock } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAnswer } from '../data/queries.ts'

async function fillIn(run: string, events: RunEvent[]): Promise<void> {
  const bySeq = new Map(events.map((event) => [event.seq, event]))
  const seqs = [...bySeq.keys()]
  for (let from = 0; from < seqs.length; from += EVENTS_PER_BATCH)
    for (const whole of await call('wholeEvents', { run, seqs: seqs.slice(from, from + EVENTS_PER_BATCH) }))
      Object.assign(bySeq.get(whole.seq) ?? {}, whole)
}

/** Fills in, in place, those of `events` that came in outline, and then draws again. */
export function useWhole(run: string, events: RunEvent[]): { isWhole: boolean; problem?: string } {
  const outlines = events.filter(isOutline)
  const isWhole = outlines.length === 0
  const { error } = useAnswer({
    queryKey: ['wholeEvents', run, outlines.map(({ seq }) => seq)],
    queryFn: () => fillIn(run, outlines).then(() => null),
    enabled: !isWhole,
  })
  return { isWhole, problem: error && `Only part of this could be loaded. ${error}` }
}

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
