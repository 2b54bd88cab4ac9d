import { Play } from 'lucide-react'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'
import { showRun } from '../data/route.ts'
import { ScriptedTag } from './Badge.tsx'
import { Button } from './Button.tsx'
import { Pending, Problem } from './states.tsx'

export function Examples() {
  const examples = useCall('examples', {})
  const action = useAction()
  if (!examples.value) return <Pending error={examples.error} retry={examples.reload} />

  const start = (name: string): void => action.run(() => call('startExample', { name }).then(showRun))

  return (
    <>
      <ul className="examples">
        {examples.value.map(({ name, title, description }) => (
          <li key={name} className="panel padded stack">
            <div className="row">
              <h3>{title}</h3>
              <ScriptedTag />
            </div>
            <p className="muted">{description}</p>
            <Button disabled={action.busy} onClick={() => start(name)}>
              <Play /> Start {name}
            </Button>
          </li>
        ))}
      </ul>
      <Problem>{action.error}</Problem>
    </>
  )
}
