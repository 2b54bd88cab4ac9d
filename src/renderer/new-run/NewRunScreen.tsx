import { Button } from '../components/Button.tsx'
import { Examples } from '../components/Examples.tsx'
import { Screen, Section } from '../components/layout.tsx'
import { Pending } from '../components/states.tsx'
import { overlay } from '../data/overlay.ts'
import { useCall } from '../data/queries.ts'
import { useStore } from '../data/store.ts'
import { TaskForm } from './TaskForm.tsx'
import { foldersGiven } from './unsaved.ts'
import './new-run.css'

function SavedTask({ path }: { path: string }) {
  const { value, error, reload } = useCall('readTask', { path })
  return value ? <TaskForm file={value} /> : <Pending error={error} retry={reload} />
}

function NewTask() {
  const formKey = useStore(foldersGiven)
  const { value, error, reload } = useCall('settings', { withKey: false })
  if (!value) return <Pending error={error} retry={reload} />
  return (
    <>
      <TaskForm key={formKey} usualModel={value.settings.new_tasks} />
      <Section title="Or try an example, with no key and at no cost">
        <Examples />
      </Section>
    </>
  )
}

export function NewRunScreen({ path }: { path: string | null }) {
  return (
    <Screen
      className="new-run"
      title="New run"
      subtitle="This form reads and writes a task file, which the command line can run too."
      actions={<Button onClick={() => overlay.set('open-task')}>Open a task file…</Button>}
    >
      {path ? <SavedTask path={path} /> : <NewTask />}
    </Screen>
  )
}
