import type { RunState } from '../../shared/log/state.ts'
import type { Approval, Summary } from '../../shared/views/summary.ts'
import { Exact } from './Exact.tsx'
import { formatWhen } from './when.ts'

export type NamedRun = Pick<Approval, 'run' | 'runName' | 'runStartedAt' | 'folder'>

export const namedByCard = (card: Pick<Summary, 'run' | 'name' | 'started_at' | 'folder'>): NamedRun => ({
  run: card.run,
  runName: card.name,
  runStartedAt: Date.parse(card.started_at),
  folder: card.folder,
})

export const namedByState = ({ start }: RunState): NamedRun => ({
  run: start.run,
  runName: start.task.name,
  runStartedAt: start.at,
  folder: start.task.folder,
})

/** Where a run works, and what tells it from other runs of its task. `withName` is for where no title names it. */
export function Origin({ of, withName }: { of: NamedRun; withName?: boolean }) {
  return (
    <p className="muted prose origin">
      {withName && <strong>{of.runName}</strong>}
      <span>
        <Exact>{of.folder}</Exact> ·
      </span>{' '}
      <span>
        run {of.run} · {formatWhen(of.runStartedAt)}
      </span>
    </p>
  )
}
