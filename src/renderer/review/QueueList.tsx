import { useDeferredValue, useState } from 'react'
import { caseless } from '../../shared/text/format.ts'
import { Label } from '../components/Badge.tsx'
import { Exact } from '../components/Exact.tsx'
import { VirtualList } from '../components/VirtualList.tsx'
import { keepFocus } from './keys.ts'
import { UNSAVED, lookOfEntry } from './looks.ts'
import type { Entry } from './queue.ts'
import type { Typed } from './typed.ts'

const ROW_PX = 54

interface QueueListProps {
  queue: Entry[]
  current: Entry | undefined
  typed: Typed
  onChoose: (entry: Entry) => void
}

export function QueueList({ queue, current, typed, onChoose }: QueueListProps) {
  const [search, setSearch] = useState('')
  const wanted = useDeferredValue(caseless(search.trim()))
  const entries = !wanted
    ? queue
    : queue.filter(({ item: { name, path, values = {} } }) =>
        caseless([name, path, ...Object.values(values)].join('\n')).includes(wanted),
      )
  return (
    <nav className="review-list" aria-label="All items">
      <input
        className="input"
        type="search"
        aria-label="Find an item"
        placeholder="Find an item"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return
          event.preventDefault()
          if (entries[0]) onChoose(entries[0])
        }}
      />
      {entries.length === 0 && <p className="muted padded">No such item.</p>}
      <VirtualList
        label="Items"
        entries={entries}
        rowEstimatePx={ROW_PX}
        follows={entries.findIndex((entry) => entry === current)}
        render={(entry) => (
          <button
            type="button"
            aria-current={entry === current}
            onMouseDown={keepFocus}
            onClick={() => onChoose(entry)}
          >
            <span className="truncate" title={entry.item.name}>
              <Exact>{entry.item.name}</Exact>
            </span>
            <Label {...(typed.all.has(entry.item.name) ? UNSAVED : lookOfEntry(entry))} />
          </button>
        )}
      />
    </nav>
  )
}
