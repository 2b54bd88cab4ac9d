import { withRenames } from '../../shared/log/files.ts'
import { type RunState, unappliedChanges } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Caution, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { navigate } from '../data/route.ts'

export function DeleteDialog({ state, onClose }: { state: RunState; onClose: () => void }) {
  const action = useAction()
  const unapplied = withRenames(unappliedChanges(state)).length
  const remove = (): void =>
    action.run(async () => {
      await call('deleteRun', { run: state.start.run, force: unapplied > 0 && !state.restoring })
      refreshDesk()
      navigate('/runs')
    })
  return (
    <Dialog title="Delete this run?" onClose={onClose}>
      <p>
        Its record and its snapshots are deleted for good, and its undo goes with them. The task’s folder is
        not touched.
      </p>
      {unapplied > 0 && <Caution>{`${plural(unapplied, 'unapplied change')} will be lost.`}</Caution>}
      {state.restoring && (
        <Caution>{`Its ${state.restoring.purpose} was cut short, and the folder is half changed. Finish that first.`}</Caution>
      )}
      <Problem>{action.error}</Problem>
      <div className="row">
        <button type="button" className="button" data-tone="red" disabled={action.busy} onClick={remove}>
          Delete the run
        </button>
        <button type="button" className="button" onClick={onClose}>
          Keep it
        </button>
      </div>
    </Dialog>
  )
}
