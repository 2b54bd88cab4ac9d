import { Check, CircleDashed, CircleHelp, Hourglass, OctagonAlert, Play } from 'lucide-react'
import type { Item } from '../../../shared/log/ledger.ts'
import { Label, type Look } from '../../components/Badge.tsx'
import { Button } from '../../components/Button.tsx'
import { Exact } from '../../components/Exact.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import type { ItemStatus, ItemView } from './status.ts'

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
