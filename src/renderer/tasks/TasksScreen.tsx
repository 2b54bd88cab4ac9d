import type { Desk } from '../../shared/api/runs.ts'
import { Screen } from '../components/layout.tsx'
import { Empty, Pending, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { useTasks } from '../data/tasks.ts'
import { ChooseButton } from '../new-run/Chooser.tsx'
import { TaskCard } from './TaskCard.tsx'
import './tasks.css'

export function TasksScreen({ desk }: { desk: Desk }) {
  const { value: tasks, error, reload } = useTasks(desk)
  const adding = useAction()

  function refresh(): void {
    reload()
    refreshDesk()
  }
  const add = (path: string): void => adding.run(() => call('addTask', { path }).then(refresh))

  return (
    <Screen
      title="Tasks"
      subtitle="What stops each of these at 3 a.m.?"
      actions={
        <ChooseButton kind="task" onChoose={add}>
          Add a task file…
        </ChooseButton>
      }
    >
      <Problem>{adding.error ?? (tasks && error)}</Problem>
      {!tasks && <Pending error={error} retry={reload} />}
      {tasks?.length === 0 && (
        <Empty title="No task is saved yet">
          <p>A task appears here once you save it, run it or add its file.</p>
          <a className="button" href="#/new">
            Write a task
          </a>
        </Empty>
      )}
      {tasks?.map((task) => (
        <TaskCard key={task.path} task={task} onChange={refresh} />
      ))}
    </Screen>
  )
}
