// Anyone can have written a saved log, and laying out megabytes or thousands of elements would freeze the console.
// So its texts and lists are drawn a share at a time. In a stored run they are drawn whole.
import { type ReactNode, useState } from 'react'
import { formatCount } from '../../shared/text/format.ts'
import { useIsSaved } from '../sharing/saved.ts'

const SHARES = { characters: 5000, entries: 20 }

function useShare(total: number, unit: keyof typeof SHARES): { count: number; more: ReactNode } {
  const [count, setCount] = useState(SHARES[unit])
  if (!useIsSaved() || total <= count) return { count: total, more: null }
  const more = (
    <button type="button" className="show-more" onClick={() => setCount(count * 2)}>
      Show more ({formatCount(count)} of {formatCount(total)} {unit} shown)
    </button>
  )
  return { count, more }
}

/** The part of a text to draw, and the button that follows it if that is not all. */
export function useRationed(text: string): [shown: string, more: ReactNode] {
  const { count, more } = useShare(text.length, 'characters')
  return [more ? text.slice(0, count).toWellFormed() : text, more]
}

export function Long({ children }: { children: string }) {
  const [shown, more] = useRationed(children)
  return (
    <>
      {shown}
      {more}
    </>
  )
}

interface SomeProps<Entry> {
  of: readonly Entry[]
  children: (entry: Entry, index: number) => ReactNode
}

export function Some<Entry>({ of, children }: SomeProps<Entry>) {
  const { count, more } = useShare(of.length, 'entries')
  return (
    <>
      {of.slice(0, count).map(children)}
      {more}
    </>
  )
}
