import { type RefObject, useLayoutEffect, useRef } from 'react'
import { useChords } from './keys.ts'

/** For the window onto a scan. It goes to the focused value whenever `occasion` changes. */
export function useScanScroll(occasion: string): RefObject<HTMLDivElement | null> {
  const view = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => {
    const box = view.current
    const marks = (place: string) => [...(box?.querySelectorAll(`[data-mark=${place}]`) ?? [])]
    const [own, earlier] = [marks('focused')[0], marks('earlier').at(-1)]
    if (own) own.scrollIntoView({ block: 'center', inline: 'center' })
    // A missing value is likeliest to stand below the one before it. Any other finds the print on a wide page.
    else if (earlier) earlier.scrollIntoView({ block: 'start', inline: 'center' })
    else {
      marks('later')[0]?.scrollIntoView({ inline: 'center' })
      box?.scrollTo({ top: 0 })
    }
    // oxlint-disable-next-line react/exhaustive-effect-dependencies -- It stands for what was drawn.
  }, [occasion])
  const move = (share: number) => () => view.current?.scrollBy(0, share * view.current.clientHeight)
  useChords({ 'Alt+ArrowUp': move(-0.6), 'Alt+ArrowDown': move(0.6) })
  return view
}
