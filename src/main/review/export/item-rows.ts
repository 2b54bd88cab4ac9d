import { openFlags } from '../../../shared/log/corrections.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { countStates, valuesOf } from '../../../shared/views/item-values.ts'

/** An item's flags are those that name it, and of the others those of its own loop, or else of the step that settled it. */
export function itemRowsOf({ ledger, flags, steps }: RunState) {
  const flagged = Map.groupBy(
    openFlags({ ledger, flags }),
    ({ item, step }) => item ?? (steps[step - 1]?.loop || step),
  )
  return (ledger?.items ?? []).map((item) => {
    const { name, status, path, output = '', why = '', setAside, step } = item
    return {
      item: name,
      status: setAside && status === 'left' ? 'set aside' : status,
      /** Where the item is now. */
      path: path ?? '',
      output: status === 'done' ? output : '',
      why: path === null ? 'The file was deleted or overwritten.' : (setAside?.detail ?? why),
      step,
      flags: [name, step ?? 0].flatMap((key) => flagged.get(key) ?? []),
      counts: countStates(valuesOf(item)),
    }
  })
}
