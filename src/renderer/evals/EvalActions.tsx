import { Square } from 'lucide-react'
import { useState } from 'react'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { call } from '../data/api.ts'
import type { Action } from '../data/queries.ts'
import { navigate } from '../data/route.ts'
import { refreshEvals, startSuite } from './data.ts'
import type { EvalRun } from './history.ts'

function DeleteDialog({ run, onClose }: { run: EvalRun; onClose: () => void }) {
  async function remove(): Promise<void> {
    await call('deleteEval', { id: run.id })
    refreshEvals()
    navigate('/evals')
  }
  return (
    <ConfirmDialog
      title={`Delete run ${run.number} of ${run.name}?`}
      verb="Delete the eval run"
      job={remove}
      onClose={onClose}
    >
      <p>Its scores and its trials are deleted for good. The suite’s file and its other runs stay.</p>
    </ConfirmDialog>
  )
}

export function EvalActions({ run, action }: { run: EvalRun; action: Action }) {
  const [deleting, setDeleting] = useState(false)
  const stop = (): void => action.run(() => call('stopEval', { id: run.id }).then(refreshEvals))
  const again = (): void => action.run(() => startSuite(run.suite))
  // The keys keep the focus from passing from Stop to a button that spends money.
  if (run.status === 'running')
    return (
      <Button
        key="stop"

        tone="red"
        disabled={action.busy}
        onClick={stop}
      >
        <Square /> Stop
      </Button>
    )
  return (
    <>
      <Button key="again" primary disabled={action.busy} onClick={again}>
        Run again
      </Button>
      <Button onClick={() => setDeleting(true)}>Delete…</Button>
      {deleting && <DeleteDialog run={run} onClose={() => setDeleting(false)} />}
    </>
  )
}
