import { type RefObject, useLayoutEffect, useRef } from 'react'
import { useChords } from './keys.ts'

/** For the window onto a scan. It goes to the focused value whenever `occasion` changes. */
export function useScanScroll(occasion: string): RefObject<HTMLDivElement | null> {
  const view = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const mark = view.current?.querySelector('[data-focused=true]')
    // With the value missing, another one at least finds the print on a wide, empty page.
    if (mark) mark.scrollIntoView({ block: 'center', inline: 'center' })
    else view.current?.querySelector('[data-focused]')?.scrollIntoView({ block: 'nearest', inline: 'center' })
    // oxlint-disable-next-line react/exhaustive-effect-dependencies -- It stands for what was drawn.
  }, [occasion])
  const move = (share: number) => () => view.current?.scrollBy(0, share * view.current.clientHeight)
  useChords({ 'Alt+ArrowUp': move(-0.6), 'Alt+ArrowDown': move(0.6) })
  return view
}
