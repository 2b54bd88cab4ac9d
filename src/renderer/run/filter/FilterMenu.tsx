import { Command } from 'cmdk'
import { Check, ChevronDown, X } from 'lucide-react'
import { Popover } from 'radix-ui'
import { useState } from 'react'
import { caseless, formatCount, plural } from '../../../shared/text/format.ts'
import { Exact } from '../../components/Exact.tsx'
import { Some } from '../../components/rationed.tsx'
import type { RunRecord } from '../record.ts'
import { EVERYTHING, FACTS, byItem, byTool, labelOf, stepsUnder } from './filter.ts'
import '../../components/menu.css'
import './filter.css'

const MOST_ITEMS = 30

interface FilterProps {
  record: RunRecord
  filter: string
  onChoose: (filter: string) => void
}

function FilterList({ record, filter: chosen, onChoose }: FilterProps) {
  const [search, setSearch] = useState('')
  const wanted = caseless(search.trim())
  const has = (text: string | null): boolean => text !== null && caseless(text).includes(wanted)
  const matching = (filters: string[]): string[] => filters.filter((filter) => has(labelOf(filter)))
  const items = record.state.ledger?.items.filter(({ name, path }) => has(name) || has(path)) ?? []
  const groups = Object.entries({
    Steps: matching([EVERYTHING, ...Object.keys(FACTS)]),
    'By tool': matching([...record.stepsByTool.keys()].toSorted().map(byTool)),
    'By item': items.slice(0, MOST_ITEMS).map(({ name }) => byItem(name)),
  }).filter(([, filters]) => filters.length > 0)

  return (
    <Command className="palette stack" label="Find a filter" shouldFilter={false} vimBindings={false} loop>
      <Command.Input
        className="input"
        placeholder={record.state.ledger ? 'Find a tool or an item' : 'Find a tool'}
        value={search}
        onValueChange={setSearch}
      />
      <Command.List>
        {groups.map(([heading, filters]) => (
          <Command.Group key={heading} heading={heading}>
            <Some of={filters}>
              {(filter) => (
                <Command.Item
                  key={filter}
                  className="row"
                  value={`show ${filter}`}
                  onSelect={() => onChoose(filter)}
                >
                  <span className="truncate">
                    <Exact>{labelOf(filter)}</Exact>
                  </span>
                  {filter === chosen && <Check aria-label="chosen" />}{' '}
                  <span className="muted push">
                    {formatCount((stepsUnder(record, filter) ?? record.state.steps).length)}
                  </span>
                </Command.Item>
              )}
            </Some>
          </Command.Group>
        ))}
      </Command.List>
      {groups.length === 0 && <p className="muted">Nothing has that name.</p>}
      {items.length > MOST_ITEMS && (
        <p className="muted">Type a name to find any of the {plural(items.length, 'item')}.</p>
      )}
    </Command>
  )
}

/** `count` is how many steps the filter leaves, if there is one. */
export function FilterMenu({ count, ...props }: FilterProps & { count: number | undefined }) {
  const { filter, onChoose } = props
  const [open, setOpen] = useState(false)
  function choose(chosen: string): void {
    setOpen(false)
    onChoose(chosen)
  }
  return (
    <div className="row filter push" data-on={count !== undefined}>
      <Popover.Root open={open} onOpenChange={setOpen}>
        <Popover.Trigger className="row">
          <span className="truncate">
            Show: <Exact>{labelOf(filter)}</Exact>
          </span>{' '}
          {count !== undefined && formatCount(count)}
          <ChevronDown />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            className="floating panel filter-choices"
            aria-label="Which steps to show"
            align="end"
            collisionPadding={10}
          >
            <FilterList {...props} onChoose={choose} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      {count !== undefined && (
        <button
          type="button"
          className="row"
          aria-label="Show everything"
          title="Show everything"
          onClick={() => onChoose(EVERYTHING)}
        >
          <X />
        </button>
      )}
    </div>
  )
}
