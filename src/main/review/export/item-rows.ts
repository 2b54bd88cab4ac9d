import type { RunState } from '../../../shared/log/state.ts'

/** An item's flags are those of its own loop, or else of the step that settled it. */
export function itemRowsOf({ ledger, flags, steps }: RunState) {
  const flagged = Map.groupBy(flags, ({ step }) => steps[step - 1]?.loop || step)
  return (ledger?.items ?? []).map(({ name, status, path, output = '', why = '', setAside, step }) => ({
    item: name,
    status: setAside && status === 'left' ? 'set aside' : status,
    /** Where the item is now. */
    path: path ?? '',
    output: status === 'done' ? output : '',
    why: path === null ? 'The file was deleted or overwritten.' : (setAside?.detail ?? why),
    step,
    flags: flagged.get(name) ?? flagged.get(step ?? 0) ?? [],
  }))
}
