import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { timeOf } from '../../shared/views/attention.ts'
import { scheduleInWords } from '../../shared/task/schedule-choice.ts'
import { ONLY_NEW } from '../../shared/views/recurring.ts'
import { type SavedTask, limitsInWords, nextInWords } from '../../shared/views/saved-tasks.ts'
import { Badge, Label } from '../components/Badge.tsx'
import { Exact, ExactText, Sentence } from '../components/Exact.tsx'
import { formatWhen } from '../components/when.ts'
import { runRoute } from '../data/route.ts'
import { DrillVerdict } from './DrillDialog.tsx'

function Cell({ title, wide, children }: { title: string; wide?: boolean; children: ReactNode }) {
  return (
    <div data-wide={wide}>
      <dt className="caption">{title}</dt>
      <dd>{children}</dd>
    </div>
  )
}

function Check({ checks }: { checks: string[] }) {
  if (checks.length > 0)
    return [...new Set(checks)].map((check) => <ExactText key={check}>{check}</ExactText>)
  return (
    <>
      <Label tone="amber" Icon={TriangleAlert} label="No check" />
      <p className="muted">It ends when the model says that it is done.</p>
    </>
  )
}

function Schedule({ task: { schedule, next } }: { task: SavedTask }) {
  if (schedule === null) return <p className="muted">Only when you start it</p>
  return (
    <>
      <p>{next && nextInWords(next, formatWhen)}</p>
      <p className="muted">{scheduleInWords(schedule)}</p>
    </>
  )
}

function LastResult({ last }: Pick<SavedTask, 'last'>) {
  if (!last) return <p className="muted">Never run</p>
  return (
    <>
      <a className="row wrap" href={`#${runRoute(last.run)}`}>
        <Badge standing={last.standing} /> {formatWhen(timeOf(last))}
      </a>
      {last.reason && (
        <p className="muted">
          <Sentence>{last.detail}</Sentence>
        </p>
      )}
    </>
  )
}

export function TaskFacts({ task }: { task: SavedTask }) {
  const { outline } = task
  return (
    <dl className="task-facts">
      {outline && (
        <>
          <Cell title="Stops at">{limitsInWords(outline.limits).join(' · ')}</Cell>
          <Cell title="Check">
            <Check checks={outline.checks} />
            {outline.onlyNew && <p className="muted">{ONLY_NEW}</p>}
          </Cell>
        </>
      )}
      <Cell title="Schedule">
        <Schedule task={task} />
      </Cell>
      <Cell title="Last drill">
        {task.drill ? <DrillVerdict report={task.drill} /> : <p className="muted">Never drilled</p>}
      </Cell>
      <Cell title="Last result">
        <LastResult last={task.last} />
      </Cell>
      {outline && (
        <Cell title="Tools" wide>
          <Exact>{outline.tools.join(' ')}</Exact>
        </Cell>
      )}
    </dl>
  )
}
