import { openFlags } from '../../../shared/log/corrections.ts'
import { unappliedChanges } from '../../../shared/log/selectors.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { isTableOf } from '../../../shared/task/checks.ts'
import { ITEM_GONE, countStates, valuesOf } from '../../../shared/views/item-values.ts'

/** An item's flags are those that name it, and of the others those of its own loop, or else of the step that settled it. */
export function itemRowsOf(state: RunState) {
  const { ledger, flags, steps } = state
  const waiting = new Set(unappliedChanges(state).map(({ path }) => path))
  const isTableWaiting = [...waiting].some((path) => ledger && isTableOf(ledger.rules, path))
  const flagged = Map.groupBy(
    openFlags({ ledger, flags }),
    ({ item, step }) => item ?? (steps[step - 1]?.loop || step),
  )
  return (ledger?.items ?? []).map((item) => {
    const { name, status, path, output = '', why = '', setAside, step } = item
    const isWaiting = isTableWaiting || [name, path ?? '', output].some((one) => waiting.has(one))
    return {
      item: name,
      status: setAside && status === 'left' ? 'set aside' : status,
      /** Whether what was done for it has reached the task's folder. */
      applied: status === 'done' ? (isWaiting ? 'no' : 'yes') : '',
      /** Where the item is now. */
      path: path ?? '',
      output: status === 'done' ? output : '',
      why: path === null ? ITEM_GONE : (setAside?.detail ?? why),
      step,
      flags: [name, step ?? 0].flatMap((key) => flagged.get(key) ?? []),
      counts: countStates(valuesOf(item)),
    }
  })
}
