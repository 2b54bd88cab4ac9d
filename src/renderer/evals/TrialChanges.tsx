import type { ChangesView } from '../run/changes/as-of.ts'
import { ChangeList } from '../run/changes/ChangeList.tsx'
import { Empty } from '../components/states.tsx'

/** The Changes tab of a trial, whose copy is gone and has nothing to undo. */
export function TrialChanges({ view: { changes } }: { view: ChangesView }) {
  return (
    <div className="changes-tab">
      {changes.length === 0 ? <Empty title="No changes" /> : <ChangeList label="Changes" changes={changes} />}
    </div>
  )
}
