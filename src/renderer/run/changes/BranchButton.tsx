import { useState } from 'react'
import type { MadeBranch } from '../../../shared/api/runs.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { describeBranch } from '../../../shared/text/branch.ts'
import { Button } from '../../components/Button.tsx'
import { Dialog, FormDialog } from '../../components/Dialog.tsx'
import { Exact } from '../../components/Exact.tsx'
import { Field } from '../../components/Field.tsx'
import { call } from '../../data/api.ts'
import { useCall } from '../../data/queries.ts'

const TITLE = 'Make a git branch'

function BranchDialog({ run, onClose }: { run: string; onClose: () => void }) {
  const [branch, setBranch] = useState(`nightdesk/${run}`)
  const [made, setMade] = useState<MadeBranch | null>(null)
  if (made) {
    return (
      <Dialog title="The branch is made" onClose={onClose}>
        <output className="prose">
          <Exact>{describeBranch(made)}</Exact>
        </output>
        {made.notes.map((note) => (
          <p key={note} className="prose">
            {note}
          </p>
        ))}
        <div className="row">
          <Button primary onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    )
  }
  return (
    <FormDialog
      title={TITLE}
      verb="Make the branch"
      disabled={!branch.trim()}
      job={async () => setMade(await call('commit', { run, branch: branch.trim() }))}
      onClose={onClose}
    >
      <p>
        It gets one commit on top of HEAD, with the run’s changes and nobody else’s. Your files and the branch
        that you are on stay as they are.
      </p>
      <Field label="Name of the branch" value={branch} onChange={setBranch} first />
    </FormDialog>
  )
}

export function BranchButton({ state: { start, ending } }: { state: RunState }) {
  const [isOpen, setOpen] = useState(false)
  const options = { dependsOn: start.task.folder, refetchOnWindowFocus: true }
  if (!useCall('hasRepository', { run: start.run }, options).value) return null
  return (
    <>
      <Button disabled={!ending} onClick={() => setOpen(true)}>
        {TITLE}
      </Button>
      {isOpen && <BranchDialog run={start.run} onClose={() => setOpen(false)} />}
    </>
  )
}
