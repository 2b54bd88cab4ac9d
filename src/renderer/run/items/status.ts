import type { Item } from '../../../shared/log/ledger.ts'
import { type RunState, waitingCalls } from '../../../shared/log/state.ts'

export type ItemStatus = Item['status'] | 'working' | 'waiting' | 'aside'

export interface ItemView {
  item: Item
  status: ItemStatus
  remark: string | undefined
  step: number | undefined
}

/** The ledger's items, with what their own loops are doing. */
export function itemViewsOf(state: RunState): ItemView[] {
  const asking = new Map(waitingCalls(state).map((call) => [state.steps[call.step - 1]?.loop, call]))
  return (state.ledger?.items ?? []).map((item): ItemView => {
    const { name, status, path, why, setAside, step } = item
    const call = asking.get(name)
    if (call) return { item, status: 'waiting', remark: call.approval.preview.title, step: call.step }
    if (!state.ending && state.loops.has(name) && (status === 'left' || setAside))
      return { item, status: 'working', remark: undefined, step }
    if (setAside) return { item, status: 'aside', remark: setAside.detail, step }
    return { item, status, remark: path === null ? 'The file was deleted or overwritten.' : why, step }
  })
}
