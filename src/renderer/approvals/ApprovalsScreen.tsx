import { useState } from 'react'
import { plural } from '../../shared/text/format.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Checkbox } from '../components/Field.tsx'
import { Screen } from '../components/layout.tsx'
import { Empty } from '../components/states.tsx'
import { replaceRoute } from '../data/route.ts'
import { Decision } from './Decision.tsx'
import { ApprovalCard, ApprovalDialog } from './Request.tsx'
import { usePointerInside, useSteadyList } from './steady.ts'

export function ApprovalsScreen({
  approvals,
  openId,
}: {
  approvals: Approval[]
  openId: string | undefined
}) {
  const [pointerInside, pointerHandlers] = usePointerInside()
  const slots = useSteadyList(approvals, { arrivals: false, departures: pointerInside }, () => true)
  const [ticked, setTicked] = useState<string[]>([])
  // Each question needs its own answer.
  const waitingIds = approvals.flatMap(({ id, question }) => (question ? [] : [id]))
  const selected = waitingIds.filter((id) => ticked.includes(id))
  const allSelected = selected.length > 0 && selected.length === waitingIds.length

  const toggle = (id: string): void =>
    setTicked(selected.includes(id) ? selected.filter((other) => other !== id) : [...selected, id])

  return (
    <Screen
      className="approvals"
      title="Approvals"
      subtitle={
        approvals.length > 0
          ? `${plural(approvals.length, 'request')} waiting, oldest first`
          : 'No request is waiting'
      }
    >
      {slots.length === 0 ? (
        <Empty title="Nothing to decide">
          When a run asks a question, or asks before an action, all of it appears here.
        </Empty>
      ) : (
        <>
          <div className="row approvals-bar">
            <Checkbox checked={allSelected} onChange={() => setTicked(allSelected ? [] : waitingIds)}>
              Select all
            </Checkbox>
            <Decision
              requests={approvals.filter(({ id }) => selected.includes(id))}
              approveLabel={selected.length > 0 ? `Approve ${selected.length} selected` : 'Approve selected'}
              onDecided={() => setTicked([])}
            />
          </div>
          <div className="stack" {...pointerHandlers}>
            {slots.map(({ item, gone }) => (
              <ApprovalCard
                key={item.id}
                approval={item}
                gone={gone}
                lead={
                  !item.question && (
                    <input
                      type="checkbox"
                      aria-label={`Select ${item.runName}, run ${item.run}, step ${item.step}`}
                      disabled={gone}
                      checked={selected.includes(item.id)}
                      onChange={() => toggle(item.id)}
                    />
                  )
                }
              />
            ))}
          </div>
        </>
      )}
      {openId && (
        <ApprovalDialog
          key={openId}
          id={openId}
          waiting={approvals}
          onClose={() => replaceRoute('/approvals')}
        />
      )}
    </Screen>
  )
}
