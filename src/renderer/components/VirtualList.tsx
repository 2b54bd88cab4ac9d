import { useVirtualizer } from '@tanstack/react-virtual'
import { type ReactNode, useEffect, useRef } from 'react'

interface VirtualListProps<Entry> {
  label: string
  entries: readonly Entry[]
  className?: string
  rowEstimatePx: number
  /** The place of an entry to keep in view. */
  follows?: number
  render: (entry: Entry) => ReactNode
}

/** Draws only the rows in view. */
export function VirtualList<Entry>({
  label,
  entries,
  className = '',
  rowEstimatePx,
  follows = -1,
  render,
}: VirtualListProps<Entry>) {
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- Only matters to the React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowEstimatePx,
    overscan: 8,
    useFlushSync: false,
  })
  useEffect(() => {
    if (follows >= 0) virtualizer.scrollToIndex(follows)
  }, [virtualizer, follows])
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it.
    <div ref={scroller} className={`virtual-list ${className}`} tabIndex={0}>
      <ul className="virtual-rows" aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const entry = entries[index]
          return (
            <li
              key={index}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={entries.length}
              style={{ top: start }}
            >
              {entry !== undefined && render(entry)}
            </li>
          )
        })}
      </ul>
    </div>
  )
}
