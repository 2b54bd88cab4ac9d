import { withRenames } from '../../shared/log/files.ts'
import { type RunState, unappliedChanges } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { Caution } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { navigate } from '../data/route.ts'

export function DeleteDialog({ state, onClose }: { state: RunState; onClose: () => void }) {
  const unapplied = withRenames(unappliedChanges(state)).length

  async function remove(): Promise<void> {
    // The dialog warns of unapplied changes, which is consent. A half-changed folder is never forced.

    await call('deleteRun', { run: state.start.run, force: unapplied > 0 && !state.restoring })
    refreshDesk()
    navigate('/runs')
  }

  return (
    <ConfirmDialog title="Delete this run?" verb="Delete the run" job={remove} onClose={onClose}>
      <p>
        Its record and its snapshots are deleted for good, and its undo goes with them. The task’s folder is
        not touched.
      </p>
      {unapplied > 0 && <Caution>{`${plural(unapplied, 'unapplied change')} will be lost.`}</Caution>}
      {state.restoring && (
        <Caution>{`Its ${state.restoring.purpose} was cut short, and the folder is half changed. Finish that first.`}</Caution>
      )}
    </ConfirmDialog>
  )
}
