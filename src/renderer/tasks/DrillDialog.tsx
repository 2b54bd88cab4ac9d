import { Check, X } from 'lucide-react'
import {
  DRILL_TITLES,
  type DrillReport,
  type DrillResult,
  OUTCOME_LABELS,
  caveatsOf,
  tallyOf,
} from '../../shared/views/drills.ts'
import { Label, type Tone } from '../components/Badge.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { ExactText } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import type { Action } from '../data/queries.ts'
import { runRoute } from '../data/route.ts'

const TONES: Record<DrillResult['outcome'], Tone> = {
  caught: 'green',
  delivered: 'green',
  other_guard: 'amber',
  not_tried: 'plain',
  got_through: 'red',
  broken_check: 'red',
  undelivered: 'red',
}

export function DrillVerdict({ report }: { report: DrillReport }) {
  const { passed, changed, at, results } = report
  const tone = passed ? (changed ? 'amber' : 'green') : 'red'
  return (
    <div>
      <p className="row wrap">
        <Label tone={tone} Icon={passed ? Check : X} label={passed ? 'Passed' : 'Failed'} />
        {formatWhen(at)}
      </p>
      <p className="muted">{[`${tallyOf(results)}.`, ...caveatsOf(report, formatWhen)].join(' ')}</p>
    </div>
  )
}

function ResultRow({ result: { drill, outcome, detail, notes, run, steps } }: { result: DrillResult }) {
  const title = DRILL_TITLES[drill]
  return (
    <li>
      <div className="row">
        <strong>{title}</strong>
        <Label tone={TONES[outcome]} label={OUTCOME_LABELS[outcome]} />
        {run && (
          <a className="push" href={`#${runRoute(run, steps)}`} aria-label={`Replay: ${title}`}>
            Replay
          </a>
        )}
      </div>
      <ExactText>{detail}</ExactText>
      {notes.length > 0 && <ExactText className="muted">{notes.join(' ')}</ExactText>}
    </li>
  )
}

interface DrillDialogProps {
  task: string
  report: DrillReport | null
  drilling: Action
  onClose: () => void
}

export function DrillDialog({ task, report, drilling, onClose }: DrillDialogProps) {
  const shown = drilling.busy ? null : report
  return (
    <Dialog title={`Drill of ${task}`} onClose={onClose}>
      <p className="muted">
        Scripted models misbehave on a copy of the folder, under the task’s own guards. It costs nothing.
      </p>
      <Problem>{drilling.error}</Problem>
      <div aria-live="polite">
        {drilling.busy && <p>Drilling… It goes on if you close this.</p>}
        {shown && <DrillVerdict report={shown} />}
      </div>
      {shown && (
        <ul className="drill-results">
          {shown.results.map((result) => (
            <ResultRow key={result.drill} result={result} />
          ))}
        </ul>
      )}
    </Dialog>
  )
}
