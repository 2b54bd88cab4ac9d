import { useState } from 'react'
import { FIRST_ITEMS } from '../../shared/task/checks.ts'
import type { DrillReport } from '../../shared/views/drills.ts'
import { type SavedTask, clearingOf, warningsOf } from '../../shared/views/saved-tasks.ts'
import { GuestTag, ScriptedTag } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { ServiceLacks } from '../components/ServiceLacks.tsx'
import { Problem, Warning } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { showRun, taskRoute } from '../data/route.ts'
import { DrillDialog } from './DrillDialog.tsx'
import { NotesDialog } from './NotesDialog.tsx'
import { TaskFacts } from './TaskFacts.tsx'
import { guestTitle } from '../../shared/task/agent.ts'

export function TaskCard({ task, onChange }: { task: SavedTask; onChange: () => void }) {
  const { path, name, outline, last, problem, next } = task
  const clearing = clearingOf(task)
  const [dialog, setDialog] = useState<'drill' | 'notes' | 'forget' | null>(null)
  const action = useAction()
  const drilling = useAction()
  const [drilled, setDrilled] = useState<DrillReport | null>(null)
  // The list is read again a moment after a drill has answered.
  const report = drilled && drilled.at > (task.drill?.at ?? 0) ? drilled : task.drill
  const cannotStart = action.busy || !outline || (last !== null && last.status !== 'ended')

  function close(): void {
    setDialog(null)
    onChange()
  }
  const start = (tryFirst?: number): void =>
    action.run(() => call('startTask', { path, tryFirst }).then(showRun))
  function drill(): void {
    setDialog('drill')
    if (!drilling.busy) drilling.run(() => call('drillTask', { path }).then(setDrilled).then(onChange))
  }
  const clear = (): void => action.run(() => call('clearTask', { path }).finally(close))
  const forget = () => call('forgetTask', { path }).then(close)

  return (
    <section className="panel padded stack task" aria-label={name}>
      <div className="row">
        <h2 className="task-name truncate">{name}</h2>
        {outline?.scripted && <ScriptedTag />}
        {outline && <GuestTag agent={outline.agent} />}
        <span className="task-path muted truncate" title={path}>
          {path}
        </span>
      </div>
      <Problem>{problem === next?.why ? null : problem}</Problem>
      {warningsOf(task, formatWhen).map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
      <ServiceLacks path={path} said={next?.why} />
      <TaskFacts task={task} />
      <Problem>{action.error ?? (dialog === 'drill' ? undefined : drilling.error)}</Problem>
      <div className="row wrap">
        <Button disabled={cannotStart} onClick={() => start()}>
          Run now
        </Button>
        {outline?.separately && (
          <Button disabled={cannotStart} onClick={() => start(FIRST_ITEMS)}>
            Try the first five
          </Button>
        )}
        {!(outline && guestTitle(outline.agent)) && (
          <Button disabled={!outline} onClick={drill}>
            {drilling.busy ? 'Drilling…' : 'Drill'}
          </Button>
        )}
        {report && !drilling.busy && <Button onClick={() => setDialog('drill')}>Drill results</Button>}
        {clearing && (
          <Button disabled={action.busy} onClick={clear}>
            {clearing}
          </Button>
        )}
        <a className="button push" href={`#${taskRoute(path)}`}>
          Edit
        </a>
        {outline?.agent !== 'command' && (
          <Button onClick={() => setDialog('notes')}>Notes{task.notes > 0 && ` (${task.notes})`}</Button>
        )}
        <Button onClick={() => setDialog('forget')}>Forget…</Button>
      </div>
      {dialog === 'drill' && <DrillDialog task={name} report={report} drilling={drilling} onClose={close} />}
      {dialog === 'notes' && <NotesDialog task={name} path={path} onClose={close} />}
      {dialog === 'forget' && (
        <ConfirmDialog title={`Forget ${name}?`} verb="Forget the task" job={forget} onClose={close}>
          <p>
            It leaves this list{task.schedule && ', and its schedule stops'}. Its file, notes and runs are
            kept, and running or adding it brings it back.
          </p>
        </ConfirmDialog>
      )}
    </section>
  )
}
