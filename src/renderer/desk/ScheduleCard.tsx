import { CalendarX } from 'lucide-react'
import {
  type SavedTask,
  clearingOf,
  lapsesInWords,
  nextInWords,
  troublesOf,
} from '../../shared/views/saved-tasks.ts'
import { Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { ExactText } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { askAgain, useAction } from '../data/queries.ts'

async function clear({ path }: SavedTask): Promise<void> {
  await call('clearTask', { path })
  askAgain('tasks')
  refreshDesk()
}

/** On the card of the run whose first items the schedule waits for. */
export function WaitingSchedule({ task, gone }: { task: SavedTask; gone: boolean }) {
  const action = useAction()
  return (
    <>
      <div className="row wrap">
        <p className="prose">
          {['Its schedule waits until you decide.', ...lapsesInWords(task, formatWhen)].join(' ')}
        </p>
        <Button disabled={gone || action.busy} onClick={() => action.run(() => clear(task))}>
          {clearingOf(task)}
        </Button>
      </div>
      <Problem>{action.error}</Problem>
    </>
  )
}

export function ScheduleCard({ task, gone }: { task: SavedTask; gone: boolean }) {
  const { path, name, next, missed, refused } = task
  const action = useAction()
  const tone = gone ? 'plain' : 'amber'
  const clearing = clearingOf(task)

  return (
    <article className="attention panel padded stack" data-tone={tone} aria-label={`Schedule of ${name}`}>
      <div className="row">
        <Label
          tone={tone}
          Icon={CalendarX}
          label={gone ? 'Settled' : missed || refused ? 'Did not start' : 'Will not start'}
        />
        <h2 className="truncate" title={path}>
          {name}
        </h2>
        {next?.at && <span className="muted push">{nextInWords(next, formatWhen)}</span>}
      </div>
      {troublesOf(task, formatWhen).map((trouble) => (
        <ExactText key={trouble} className="prose">
          {trouble}
        </ExactText>
      ))}
      <div className="row wrap">
        <a className="button" href="#/tasks">
          Open Tasks
        </a>
        {clearing && (
          <Button
            className="push"
            disabled={gone || action.busy}
            onClick={() => action.run(() => clear(task))}
          >
            {clearing}
          </Button>
        )}
      </div>
      <Problem>{action.error}</Problem>
    </article>
  )
}
