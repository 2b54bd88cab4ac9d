import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { ChevronLeft, ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { Item } from '../../shared/log/ledger.ts'
import type { Scan } from '../../shared/views/scans.ts'
import { IconButton } from '../components/Button.tsx'
import { Exact } from '../components/Exact.tsx'
import { Empty, Pending } from '../components/states.tsx'
import { useChords } from './keys.ts'
import { PictureView } from './PictureView.tsx'
import { type Marking, isMarkOf, placeOf, scanQuery } from './scans.ts'
import { useScanScroll } from './scroll.ts'

function TextView({ scan: { text, marks }, values, focused }: Marking & { scan: Scan & { kind: 'text' } }) {
  const view = useScanScroll(`${focused?.field} ${focused?.text}`)
  const wanted = marks.filter((mark) => placeOf(mark, { values, focused }))
  const parts: ReactNode[] = []
  let end = 0
  for (const first of wanted.toSorted((a, b) => a.at - b.at)) {
    const { at, length } = first
    if (at < end) continue
    const isFocused = wanted.some((mark) => mark.at >= at && mark.at < at + length && isMarkOf(mark, focused))
    parts.push(
      <Exact key={`before ${at}`}>{text.slice(end, at)}</Exact>,
      <mark key={at} data-mark={isFocused ? 'focused' : placeOf(first, { values, focused })}>
        <Exact>{text.slice(at, at + length)}</Exact>
      </mark>,
    )
    end = at + length
  }
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it.
    <div ref={view} className="scan-view" tabIndex={0}>
      <pre className="prose">
        {parts}
        <Exact>{text.slice(end)}</Exact>
      </pre>
    </div>
  )
}

interface ScanPaneProps extends Marking {
  run: string
  item: Item
  /** Called once the scan is on the screen, or the reason that there is none. */
  onShown: () => void
}

export function ScanPane({ run, item, values, focused, onShown }: ScanPaneProps) {
  const first = useQuery(scanQuery(run, item)).data
  const marks = first?.kind === 'picture' ? first.marks : []
  // A page that was turned to by hand holds until another value has the focus.
  const focus = `${focused?.field} ${focused?.text}`
  const [turnedTo, setTurnedTo] = useState<{ page: number; focus: string }>()
  const valuePage = marks.find((mark) => isMarkOf(mark, focused))?.page
  const page = (turnedTo?.focus === focus ? turnedTo.page : (valuePage ?? turnedTo?.page)) ?? 1
  const query = useQuery({ ...scanQuery(run, item, page), placeholderData: keepPreviousData })
  const { data: scan, error } = query

  const isShown = scan !== undefined || error !== null
  useEffect(() => {
    if (isShown) onShown()
  }, [isShown, onShown])

  const pages = first?.kind === 'picture' ? first.pages : 1
  const turnTo = (to: number) => (to >= 1 && to <= pages ? () => setTurnedTo({ page: to, focus }) : undefined)
  const [back, on] = [turnTo(page - 1), turnTo(page + 1)]
  useChords({ 'Alt+PageUp': back, 'Alt+PageDown': on })

  if (!scan) return <Pending error={error?.message} retry={() => void query.refetch()} />
  if (scan.kind === 'none') return <Empty title="This item cannot be shown">{scan.why}</Empty>
  if (scan.kind === 'text') return <TextView scan={scan} values={values} focused={focused} />
  return (
    <PictureView scan={scan} name={item.name} values={values} focused={focused}>
      {pages > 1 && (
        <>
          <IconButton label="Previous page (Alt PgUp)" Icon={ChevronLeft} disabled={!back} onClick={back} />
          <output>
            Page {scan.page} of {pages}
          </output>
          <IconButton label="Next page (Alt PgDn)" Icon={ChevronRight} disabled={!on} onClick={on} />
        </>
      )}
    </PictureView>
  )
}
