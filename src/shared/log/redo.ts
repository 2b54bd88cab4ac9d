// What a redo would take back: the undos that nothing has been built on.
import { type ChangeRecord, netOf } from './files.ts'
import type { RunState } from './state.ts'

export interface Redo {
  records: ChangeRecord[]
  /** Why an earlier undo can no longer be taken back as such, and the last step before it. */
  overtaken?: { why: string; step: number }
}

export function redoOf({ changes, steps }: RunState): Redo {
  const undos = changes.filter(({ by }) => by === 'undo')
  const lastWork = changes.findLastIndex(({ by }) => by === 'run')
  const records = changes.slice(lastWork + 1).filter(({ by, step }) => by === 'undo' && step > steps.length)
  if (netOf(records).length > 0) return { records }
  const standing = [...Map.groupBy(undos, ({ step }) => step)].findLast(([, some]) => netOf(some).length > 0)
  if (!standing) return { records: [] }
  const step = Math.floor(standing[0])
  const since = step < steps.length ? 'The run was resumed' : 'An item was corrected'
  return { records: [], overtaken: { why: `${since} after the undo, so there is nothing to redo.`, step } }
}
