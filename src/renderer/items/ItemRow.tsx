import { Check, CircleDashed, CircleHelp, type LucideIcon } from 'lucide-react'
import type { Item } from '../../shared/ledger.ts'
import type { Tone } from '../components/Badge.tsx'
import { Exact } from '../components/Exact.tsx'
import { StepLink } from '../components/StepLink.tsx'

/** In the order of the filter. */
export const STATUSES: Record<Item['status'], { word: string; tone: Tone; Icon: LucideIcon }> = {
  done: { word: 'Done', tone: 'green', Icon: Check },
  unknown: { word: 'Unknown', tone: 'violet', Icon: CircleHelp },
  left: { word: 'Left', tone: 'plain', Icon: CircleDashed },
}

export function namesOf({ name, path, output, status }: Item): string {
  return [name, path !== name && path, status === 'done' && output].filter(Boolean).join(' → ')
}

export function ItemRow({ run, item }: { run: string; item: Item }) {
  const { word, tone, Icon } = STATUSES[item.status]
  const remark = item.path === null ? 'The file was deleted or overwritten.' : item.why
  return (
    <>
      <span className="badge" data-tone={tone}>
        <Icon /> {word}
      </span>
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
      {item.step !== undefined && <StepLink run={run} step={item.step} />}
    </>
  )
}
