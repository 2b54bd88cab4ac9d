import { useState } from 'react'
import { Button } from '../components/Button.tsx'
import { Examples } from '../components/Examples.tsx'
import { Screen, Section } from '../components/layout.tsx'
import { Pending } from '../components/states.tsx'
import { overlay } from '../data/overlay.ts'
import { useCall } from '../data/queries.ts'
import { navigate, taskRoute } from '../data/route.ts'
import { useStore } from '../data/store.ts'
import { TaskForm } from './TaskForm.tsx'
import { foldersGiven } from './unsaved.ts'
import './new-run.css'

function SavedTask({ path }: { path: string }) {
  const { value, error, reload } = useCall('readTask', { path })
  return value ? <TaskForm file={value} /> : <Pending error={error} retry={reload} />
}

function NewTask({ onCreated }: { onCreated: (path: string) => void }) {
  const { value, error, reload } = useCall('settings', { withKey: false })
  if (!value) return <Pending error={error} retry={reload} />
  return (
    <>
      <TaskForm usualModel={value.settings.new_tasks} onCreated={onCreated} />
      <Section title="Or try an example, with no key and at no cost">
        <Examples />
      </Section>
    </>
  )
}

export function NewRunScreen({ path }: { path: string | null }) {
  // Each address has a form of its own, except that a new task's form follows it to its file's address.
  // So "New run" never leads to a form that is tied to a file.
  const [form, setForm] = useState({ key: 0, opened: path, address: path })
  if (form.address !== path) setForm({ key: form.key + 1, opened: path, address: path })
  const given = useStore(foldersGiven)

  function follow(created: string): void {
    setForm({ ...form, address: created })
    navigate(taskRoute(created))
  }

  return (
    <Screen
      className="new-run"
      title="New run"
      subtitle={path ? 'Change the job, or start it.' : 'What kind of job is it?'}
      actions={<Button onClick={() => overlay.set('open-task')}>Open a task file…</Button>}
    >
      {form.opened ? (
        <SavedTask key={form.key} path={form.opened} />
      ) : (
        <NewTask key={`${form.key} ${given}`} onCreated={follow} />
      )}
    </Screen>
  )
}
