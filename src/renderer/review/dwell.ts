import { useCallback, useRef } from 'react'

/** Longer than the gap in a doubled key, and shorter than a look. */
const LOOK_MS = 350

/** A key or a click. */
export type Press = { timeStamp: number; repeat?: boolean }

/** Keeps a held or doubled Enter from acting on what nobody has had time to see. */
export function useDwell(): { begin: () => void; isOver: (event: Press) => boolean } {
  const since = useRef<number>(null)
  const begin = useCallback(() => void (since.current ??= performance.now()), [])
  // A key that waited in the queue counts from when it was pressed.
  const isOver = (event: Press): boolean =>
    !event.repeat && event.timeStamp - (since.current ?? Infinity) >= LOOK_MS
  return { begin, isOver }
}
