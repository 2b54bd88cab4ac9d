import { Check, CircleDashed, CircleHelp, Hourglass, OctagonAlert, Play } from 'lucide-react'
import type { Item } from '../../../shared/log/ledger.ts'
import { type RunState, waitingCalls } from '../../../shared/log/state.ts'
import { Label, type Look } from '../../components/Badge.tsx'
import { Button } from '../../components/Button.tsx'
import { Exact } from '../../components/Exact.tsx'
import { StepLink } from '../../components/StepLink.tsx'

type ItemStatus = Item['status'] | 'working' | 'waiting' | 'aside'

interface ItemView {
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

/** In the order of the filter. `separate` marks those that only an item with its own loop can have. */
export const STATUSES: Record<ItemStatus, Look & { separate?: true }> = {
  waiting: { label: 'Waiting', tone: 'amber', Icon: Hourglass, separate: true },
  working: { label: 'Working', tone: 'blue', Icon: Play, separate: true },
  aside: { label: 'Set aside', tone: 'red', Icon: OctagonAlert, separate: true },
  done: { label: 'Done', tone: 'green', Icon: Check },
  unknown: { label: 'Unknown', tone: 'violet', Icon: CircleHelp },
  left: { label: 'Left', tone: 'plain', Icon: CircleDashed },
}

export function namesOf({ name, path, output, status }: Item): string {
  return [name, path !== name && path, status === 'done' && output].filter(Boolean).join(' → ')
}

interface ItemRowProps {
  run: string
  view: ItemView
  /** Opens the item's own transcript, if it has one. */
  onOpen: ((item: string) => void) | undefined
}

export function ItemRow({ run, view: { item, status, remark, step }, onOpen }: ItemRowProps) {
  return (
    <>
      <Label {...STATUSES[status]} />
      <div className="prose">
        <code>
          <Exact>{namesOf(item)}</Exact>
        </code>
        {remark && (
          <p className="muted">
            <Exact>{remark}</Exact>
          </p>
        )}
      </div>
      <div className="row">
        {step !== undefined && <StepLink run={run} step={step} />}
        {onOpen && (
          <Button aria-label={`Transcript of ${item.name}`} onClick={() => onOpen(item.name)}>
            Transcript
          </Button>
        )}
      </div>
    </>
  )
}
