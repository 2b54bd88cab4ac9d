import { Square } from 'lucide-react'
import { useState } from 'react'
import { Dialog } from '../components/Dialog.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { type Action, useAction } from '../data/queries.ts'
import { navigate } from '../data/route.ts'
import { refreshEvals, startSuite } from './data.ts'
import type { EvalRun } from './history.ts'

function DeleteDialog({ run, onClose }: { run: EvalRun; onClose: () => void }) {
  const action = useAction()
  async function remove(): Promise<void> {
    await call('deleteEval', { id: run.id })
    refreshEvals()
    navigate('/evals')
  }
  return (
    <Dialog title={`Delete run ${run.number} of ${run.name}?`} onClose={onClose}>
      <p>Its scores and its trials are deleted for good. The suite’s file and its other runs stay.</p>
      <Problem>{action.error}</Problem>
      <div className="row">
        <button
          type="button"
          className="button"
          data-tone="red"
          disabled={action.busy}
          onClick={() => action.run(remove)}
        >
          Delete the eval run
        </button>
        <button type="button" className="button" onClick={onClose}>
          Keep it
        </button>
      </div>
    </Dialog>
  )
}

export function EvalActions({ run, action }: { run: EvalRun; action: Action }) {
  const [deleting, setDeleting] = useState(false)
  const stop = (): void => action.run(() => call('stopEval', { id: run.id }).then(refreshEvals))
  const again = (): void => action.run(() => startSuite(run.suite))
  // The keys keep the focus from passing from Stop to a button that spends money.
  if (run.status === 'running')
    return (
      <button
        key="stop"
        type="button"
        className="button"
        data-tone="red"
        disabled={action.busy}
        onClick={stop}
      >
        <Square /> Stop
      </button>
    )
  return (
    <>
      <button key="again" type="button" className="button primary" disabled={action.busy} onClick={again}>
        Run again
      </button>
      <button type="button" className="button" onClick={() => setDeleting(true)}>
        Delete…
      </button>
      {deleting && <DeleteDialog run={run} onClose={() => setDeleting(false)} />}
    </>
  )
}
