import { useDeferredValue, useMemo, useState } from 'react'
import { formatCount } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Choices } from '../../components/Field.tsx'
import { Empty } from '../../components/states.tsx'
import { VirtualList } from '../../components/VirtualList.tsx'
import type { Feed } from '../feed.ts'
import { stateAfter } from '../record.ts'
import { ItemRow, STATUSES, itemViewsOf, namesOf } from './ItemRow.tsx'
import './items.css'

const ALL = 'all'
const ROW_ESTIMATE_PX = 37

interface ItemsTabProps {
  feed: Feed
  /** The playhead's; null follows the run. */
  step: number | null
  onOpen: (item: string) => void
  onSpotCheck: () => void
}

export function ItemsTab({ feed, step, onOpen, onSpotCheck }: ItemsTabProps) {
  const { state, separateItems } = feed.record
  const [status, setStatus] = useState(ALL)
  const [search, setSearch] = useState('')
  // Going back replays the log, which must not hold up the playhead.
  const shownStep = useDeferredValue(step)
  const wanted = useDeferredValue(search.trim().normalize().toLowerCase())

  const { items, counts } = useMemo(() => {
    const found = itemViewsOf(stateAfter(feed.record, shownStep)).filter(
      ({ item }) => !wanted || namesOf(item).normalize().toLowerCase().includes(wanted),
    )
    const groups = Map.groupBy(found, (view): string => view.status).set(ALL, found)
    return { items: groups.get(status) ?? [], counts: (key: string) => groups.get(key)?.length ?? 0 }
  }, [feed, shownStep, status, wanted])

  const options = Object.entries({ [ALL]: { label: 'All' }, ...STATUSES })
    .filter(([, look]) => state.ledger?.rules.separately || !('separate' in look))
    .map(([value, { label }]) => ({ value, label: `${label} ${formatCount(counts(value))}` }))
  return (
    <div className="items-tab">
      <div className="row wrap">
        <Choices label="Status" value={status} options={options} onChange={setStatus} />
        <input
          className="input"
          type="search"
          aria-label="Find an item"
          placeholder="Find by name"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <Button aria-keyshortcuts="S" onClick={onSpotCheck}>
          Spot check <kbd aria-hidden>S</kbd>
        </Button>
      </div>
      {items.length === 0 ? (
        <Empty title="No such items" />
      ) : (
        <VirtualList
          key={`${status} ${wanted}`}
          label="Items"
          entries={items}
          rowEstimatePx={ROW_ESTIMATE_PX}
          render={(view) => (
            <ItemRow
              run={state.start.run}
              view={view}
              onOpen={separateItems.has(view.item.name) ? onOpen : undefined}
            />
          )}
        />
      )}
    </div>
  )
}
