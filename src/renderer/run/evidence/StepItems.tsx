import type { Item } from '../../../shared/log/ledger.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { valuesOf } from '../../../shared/views/item-values.ts'
import { Label } from '../../components/Badge.tsx'
import { Exact, ExactCode } from '../../components/Exact.tsx'
import { lookOfState } from '../../review/looks.ts'
import { ItemLink } from '../../review/ReviewLink.tsx'
import './evidence.css'

const MOST = { items: 10, values: 12 }

/** How the values of the items that a step finished stand now. Their scans are in the review. */
export function StepItems({ run, items }: { run: string; items: Item[] }) {
  return (
    <section className="stack evidence" aria-label="Evidence">
      {items.slice(0, MOST.items).map((item) => (
        <div key={item.name} className="stack">
          <h2 className="caption prose">
            <Exact>{item.name}</Exact> · <ItemLink run={run} item={item.name} />
          </h2>
          <ul className="step-values">
            {valuesOf(item)
              .slice(0, MOST.values)
              .map(({ text, state }, index) => (
                <li key={index}>
                  <ExactCode className="prose">{text}</ExactCode> <Label {...lookOfState(state)} />
                </li>
              ))}
          </ul>
        </div>
      ))}
      {items.length > MOST.items && (
        <p className="muted">And {formatCount(items.length - MOST.items)} more.</p>
      )}
    </section>
  )
}
