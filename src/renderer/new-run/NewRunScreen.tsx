import { useState } from 'react'
import { Examples } from '../components/Examples.tsx'
import { Page, Section } from '../components/Page.tsx'
import { Pending } from '../components/states.tsx'
import { useQuery } from '../data/hooks.ts'
import { navigate, taskRoute } from '../data/route.ts'
import { Chooser } from './Chooser.tsx'
import { TaskForm } from './TaskForm.tsx'
import './new-run.css'

function SavedTask({ path }: { path: string }) {
  const { value, error, reload } = useQuery('readTask', { path })
  return value ? <TaskForm file={value} /> : <Pending error={error} retry={reload} />
}

export function NewRunScreen({ path }: { path: string | null }) {
  const [opening, setOpening] = useState(false)
  return (
    <Page
      className="new-run"
      title="New run"
      subtitle="This form reads and writes a task file, which the command line can run too."
      actions={
        <button type="button" className="button" onClick={() => setOpening(true)}>
          Open a task file…
        </button>
      }
    >
      {path ? (
        <SavedTask path={path} />
      ) : (
        <>
          <TaskForm />
          <Section title="Or try an example, with no key and at no cost">
            <Examples />
          </Section>
        </>
      )}
      {opening && (
        <Chooser
          kind="task"
          onChoose={(chosen) => navigate(taskRoute(chosen))}
          onClose={() => setOpening(false)}
        />
      )}
    </Page>
  )
}
