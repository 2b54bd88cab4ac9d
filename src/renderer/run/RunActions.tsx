import { Hourglass, Square } from 'lucide-react'
import { useState } from 'react'
import type { RunState } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import { type RunCard, approvalsOf } from '../../shared/views/summary.ts'
import { ApprovalDialog } from '../approvals/ApprovalDialog.tsx'
import { Button } from '../components/Button.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { taskRoute } from '../data/route.ts'
import { SaveAsEval } from '../evals/SaveAsEval.tsx'
import { ExportDialog } from '../sharing/ExportDialog.tsx'
import { DeleteDialog } from './DeleteDialog.tsx'
import { ResumeButton } from './ending/ResumeButton.tsx'
import { SteerDialog } from './SteerDialog.tsx'

/** Always about the run as it is now, wherever the playhead stands. */
export function RunActions({ state, card }: { state: RunState; card: RunCard }) {
  const waiting = approvalsOf(state)
  const [next] = waiting
  const [openId, setOpenId] = useState<string | null>(null)
  const [deleting, setDeleting] = useState(false)
  const [steering, setSteering] = useState(false)
  const [exporting, setExporting] = useState(false)
  const action = useAction()
  const stop = (): void => action.run(() => call('stop', { run: state.start.run }))
  return (
    <>
      <Problem>{action.error}</Problem>
      {next && (
        <Button tone="amber" onClick={() => setOpenId(next.id)}>
          <Hourglass /> Review {plural(waiting.length, 'waiting request')}
        </Button>
      )}
      <Button onClick={() => setExporting(true)}>Export…</Button>
      {state.ending ? (
        <>
          {!card.trial && (
            <>
              <ResumeButton run={card} />
              <SaveAsEval run={card.run} />
            </>
          )}
          <a className="button" href={`#${taskRoute(state.start.taskFile)}`}>
            Open the task
          </a>
          {!card.trial && <Button onClick={() => setDeleting(true)}>Delete…</Button>}
        </>
      ) : (
        <>
          {!card.trial && <Button onClick={() => setSteering(true)}>Steer…</Button>}
          <Button tone="red" disabled={action.busy} onClick={stop}>
            <Square /> Stop
          </Button>
        </>
      )}
      {exporting && <ExportDialog run={card} onClose={() => setExporting(false)} />}
      {steering && <SteerDialog run={card.run} onClose={() => setSteering(false)} />}
      {deleting && <DeleteDialog state={state} onClose={() => setDeleting(false)} />}
      {openId && (
        <ApprovalDialog key={openId} id={openId} waiting={waiting} onClose={() => setOpenId(null)} />
      )}
    </>
  )
}
