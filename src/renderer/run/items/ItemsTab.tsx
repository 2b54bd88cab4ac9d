import { Check, CircleDashed, CircleHelp, Hourglass, OctagonAlert, Play } from 'lucide-react'
import { useDeferredValue, useMemo, useState } from 'react'
import type { Item } from '../../../shared/log/ledger.ts'
import { waitingCalls } from '../../../shared/log/selectors.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { caseless, formatCount } from '../../../shared/text/format.ts'
import { ITEM_GONE, countStates, valuesInWords, valuesOf } from '../../../shared/views/item-values.ts'
import { Label, type Look } from '../../components/Badge.tsx'
import { Button } from '../../components/Button.tsx'
import { ExactCode, ExactText } from '../../components/Exact.tsx'
import { Choices } from '../../components/Field.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { Empty } from '../../components/states.tsx'
import { VirtualList } from '../../components/VirtualList.tsx'
import { useAnswer } from '../../data/queries.ts'
import { reviewRoute } from '../../data/route.ts'
import type { Feed } from '../feed.ts'
import { stateAfter } from '../record.ts'
import './items.css'

const ALL = 'all'
const ROW_ESTIMATE_PX = 37

type ItemStatus = Item['status'] | 'working' | 'waiting' | 'aside'

interface ItemView {
  item: Item
  status: ItemStatus
  remark: string | undefined
  step: number | undefined
}

/** The ledger's items, with what their own loops are doing. */
function itemViewsOf(state: RunState): ItemView[] {
  const asking = new Map(waitingCalls(state).map((call) => [state.steps[call.step - 1]?.loop, call]))
  return (state.ledger?.items ?? []).map((item): ItemView => {
    const { name, status, path, why, setAside, step } = item
    const call = asking.get(name)
    if (call) return { item, status: 'waiting', remark: call.approval.preview.title, step: call.step }
    if (!state.ending && state.loops.has(name) && (status === 'left' || setAside))
      return { item, status: 'working', remark: undefined, step }
    if (setAside) return { item, status: 'aside', remark: setAside.detail, step }
    return { item, status, remark: path === null ? ITEM_GONE : why, step }
  })
}

/** Going back replays the log, which must not hold up the playhead. Meanwhile the last list stays, as behind. */
function useItemViews(feed: Feed, step: number | null): { views: ItemView[]; isBehind: boolean } {
  const isLive = step === null
  const now = useMemo(() => (isLive ? itemViewsOf(feed.record.state) : undefined), [feed, isLive])
  const { value: then, stale } = useAnswer({
    queryKey: ['items', step, step && feed.record.state.steps[step - 1]?.lastSeq],
    enabled: !isLive,
    async queryFn({ signal }) {
      const views = itemViewsOf(await stateAfter(feed.record, step ?? 0, signal))
      // The next replay changes the items in place.
      for (const view of views) view.item = { ...view.item }
      return views
    },
  })
  const [first] = useState(() => now ?? [])
  return { views: now ?? then ?? first, isBehind: !isLive && (stale || !then) }
}

/** In the order of the filter. `separate` marks those that only an item with its own loop can have. */
const STATUSES: Record<ItemStatus, Look & { separate?: true }> = {
  waiting: { label: 'Waiting', tone: 'amber', Icon: Hourglass, separate: true },
  working: { label: 'Working', tone: 'blue', Icon: Play, separate: true },
  aside: { label: 'Set aside', tone: 'red', Icon: OctagonAlert, separate: true },
  done: { label: 'Done', tone: 'green', Icon: Check },
  unknown: { label: 'Unknown', tone: 'violet', Icon: CircleHelp },
  left: { label: 'Left', tone: 'plain', Icon: CircleDashed },
}

function namesOf({ name, path, output, status }: Item): string {
  return [name, path !== name && path, status === 'done' && output].filter(Boolean).join(' → ')
}

interface ItemRowProps {
  run: string
  view: ItemView
  /** Shows the item's steps, if it has any. */
  onOpen: ((item: string) => void) | undefined
}

function ItemRow({ run, view: { item, status, remark, step }, onOpen }: ItemRowProps) {
  const values = valuesInWords(countStates(valuesOf(item)))
  return (
    <>
      <Label {...STATUSES[status]} />
      <div className="row wrap item-account">
        <ExactCode className="prose">{namesOf(item)}</ExactCode>
        {remark && <ExactText className="muted prose">{remark}</ExactText>}
        {values && <a href={`#${reviewRoute(run, item.name)}`}>Values: {values}</a>}
        <div className="row push">
          {step !== undefined && <StepLink run={run} step={step} />}
          {onOpen && (
            <Button aria-label={`Transcript of ${item.name}`} onClick={() => onOpen(item.name)}>
              Transcript
            </Button>
          )}
        </div>
      </div>
    </>
  )
}

interface ItemsTabProps {
  feed: Feed
  /** The playhead's; null follows the run. */
  step: number | null
  onOpen: (item: string) => void
}

export function ItemsTab({ feed, step, onOpen }: ItemsTabProps) {
  const { state, stepsByItem } = feed.record
  const [status, setStatus] = useState(ALL)
  const [search, setSearch] = useState('')
  const { views, isBehind } = useItemViews(feed, step)
  const wanted = useDeferredValue(caseless(search.trim()))

  const { items, counts } = useMemo(() => {
    const found = views.filter(({ item }) => !wanted || caseless(namesOf(item)).includes(wanted))
    const groups = Map.groupBy(found, (view): string => view.status).set(ALL, found)
    return { items: groups.get(status) ?? [], counts: (key: string) => groups.get(key)?.length ?? 0 }
  }, [views, status, wanted])

  const options = Object.entries({ [ALL]: { label: 'All' }, ...STATUSES })
    .filter(([, look]) => state.ledger?.rules.separately || !('separate' in look))
    .map(([value, { label }]) => [value, `${label} ${formatCount(counts(value))}`] as const)
  return (
    <div className="items-tab" aria-busy={isBehind}>
      <div className="row wrap">
        <Choices label="Status" value={status} options={Object.fromEntries(options)} onChange={setStatus} />
        <input
          className="input"
          type="search"
          aria-label="Find an item"
          placeholder="Find by name"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <a className="button" aria-keyshortcuts="S" href={`#${reviewRoute(state.start.run)}`}>
          Review <kbd aria-hidden>S</kbd>
        </a>
      </div>
      {items.length === 0 ? (
        !isBehind && <Empty title="No such items" />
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
              onOpen={stepsByItem.has(view.item.name) ? onOpen : undefined}
            />
          )}
        />
      )}
    </div>
  )
}
