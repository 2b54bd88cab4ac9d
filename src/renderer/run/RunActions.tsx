import { Hourglass, Square } from 'lucide-react'
import { useState } from 'react'
import type { RunState } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import { lossesOf } from '../../shared/views/deleting.ts'
import type { RunCard } from '../../shared/views/summary.ts'
import { ApprovalDialog } from '../approvals/Request.tsx'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog, FormDialog } from '../components/Dialog.tsx'
import { NoteField } from '../components/Field.tsx'
import { Menu } from '../components/Menu.tsx'
import { namedByState } from '../components/Origin.tsx'
import { Caution, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk, useDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { navigate, taskRoute } from '../data/route.ts'
import { SaveAsEval } from '../evals/SaveAsEval.tsx'
import { ExportDialog } from '../sharing/ExportDialog.tsx'

function SteerDialog({ run, onClose }: { run: string; onClose: () => void }) {
  const [text, setText] = useState('')
  const send = () => call('steer', { run, text: text.trim() }).then(onClose)
  return (
    <FormDialog
      title="Steer the run"
      verb="Send the note"
      job={send}
      disabled={!text.trim()}
      onClose={onClose}
    >
      <NoteField
        value={text}
        onChange={setText}
        hint="The model reads it at its next step. It changes no limit, rule or check."
      />
    </FormDialog>
  )
}

function DeleteDialog({ state, onClose }: { state: RunState; onClose: () => void }) {
  const losses = lossesOf(state)

  async function remove(): Promise<void> {
    // The dialog warns of each loss, which is consent. A half-changed folder is never forced.
    const force = losses.length > 0 && !losses.some(({ isHalfDone }) => isHalfDone)
    await call('deleteRun', { run: state.start.run, force })
    refreshDesk()
    navigate('/runs')
  }

  return (
    <ConfirmDialog
      title="Delete this run?"
      about={namedByState(state)}
      verb="Delete the run"
      job={remove}
      onClose={onClose}
    >
      <p>
        Its record and its snapshots are deleted for good, and its undo goes with them. The task’s folder is
        not touched.
      </p>
      {losses.map(({ text }) => (
        <Caution key={text}>{text}</Caution>
      ))}
    </ConfirmDialog>
  )
}

/** Always about the run as it is now, wherever the playhead stands. Nothing takes the place of Stop. */
export function RunActions({ state, card }: { state: RunState; card: RunCard }) {
  const waiting = useDesk().value?.approvals.filter(({ run }) => run === card.run) ?? []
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
      {!state.ending && !card.trial && card.agent !== 'command' && (
        <Button onClick={() => setSteering(true)}>Steer…</Button>
      )}
      {!state.ending && (
        <Button tone="red" disabled={action.busy} onClick={stop}>
          <Square /> Stop
        </Button>
      )}
      <Menu label="More actions">
        <Button onClick={() => setExporting(true)}>Export…</Button>
        {state.start.program?.hasTaskFile !== false && (
          <a className="button" href={`#${taskRoute(state.start.taskFile)}`}>
            Open the task
          </a>
        )}
        {state.ending && !card.trial && (
          <>
            <SaveAsEval run={card.run} />
            <Button tone="red" onClick={() => setDeleting(true)}>
              Delete…
            </Button>
          </>
        )}
      </Menu>
      {exporting && <ExportDialog run={card} onClose={() => setExporting(false)} />}
      {steering && <SteerDialog run={card.run} onClose={() => setSteering(false)} />}
      {deleting && <DeleteDialog state={state} onClose={() => setDeleting(false)} />}
      {openId && (
        <ApprovalDialog key={openId} id={openId} waiting={waiting} onClose={() => setOpenId(null)} />
      )}
    </>
  )
}
