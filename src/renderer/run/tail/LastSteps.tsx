import { useMemo, useState } from 'react'
import type { Tail } from '../../../shared/api/review.ts'
import type { EventOf } from '../../../shared/log/events.ts'
import { formatCount, plural } from '../../../shared/text/format.ts'
import { Meters, metersOf } from '../../components/Meters.tsx'
import { Ribbon } from '../../components/Ribbon.tsx'
import { replaceRoute, runRoute } from '../../data/route.ts'
import { FlagsUnder } from '../flags/FlagNote.tsx'
import type { Review } from '../flags/review.ts'
import { StepDetail } from '../inspector/StepDetail.tsx'
import { WholeOutput } from '../inspector/WholeOutput.tsx'
import { TabbedPane } from '../TabbedPane.tsx'
import { StepLine } from '../transcript/rows.tsx'
import { lastStepsOf } from './last-steps.ts'
import './tail.css'

/** How a long run ended, until all of it has been read. The parts are where they will be then. */
export function LastSteps({ tail, review }: { tail: Tail; review: Review }) {
  const { card } = tail
  const rows = useMemo(() => lastStepsOf(tail), [tail])
  const [trimmed, setTrimmed] = useState<EventOf<'call.finished'> | null>(null)
  const meters = metersOf(card)
  const last = rows.at(-1)
  const lines = (
    <ol className="last-steps">
      {rows.map((row) => (
        <li key={row.seq} className="line">
          <StepLine
            row={row}
            ended
            later={false}
            onChoose={(step) => replaceRoute(runRoute(card.run, step))}
          />
          <FlagsUnder step={row.reply.step} review={review} />
        </li>
      ))}
    </ol>
  )
  const detail = last && <StepDetail run={card.run} row={last} ended onShowWhole={setTrimmed} />
  return (
    <>
      <Meters size="wide" {...meters} reading={{ ...meters.reading, items: card.items }} />
      <div className="timeline-to-come panel">
        <output className="muted">Reading all {plural(card.steps, 'step')}…</output>
        <Ribbon marks={card.ribbon} slots={Math.max(1, card.ribbon.length)} />
      </div>
      <div className="run-panes">
        <TabbedPane label="Record" tabs={[{ id: 'last', label: 'The last steps', content: lines }]} />
        <TabbedPane
          label="Inspector"
          tabs={[{ id: 'step', label: `Step ${formatCount(card.steps)}`, content: detail }]}
        />
      </div>
      {trimmed && <WholeOutput run={card.run} result={trimmed} onClose={() => setTrimmed(null)} />}
    </>
  )
}
