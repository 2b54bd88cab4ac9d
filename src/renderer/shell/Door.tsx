import { type ReactNode, useState } from 'react'
import { connection } from '../data/api.ts'
import { useStore } from '../data/store.ts'

/** A tab that was never let in has nothing to show but how to get in. One that was keeps its screen. */
export function Door({ children }: { children: ReactNode }) {
  const status = useStore(connection)
  const [wasIn, setWasIn] = useState(false)
  if (status === 'connected' && !wasIn) setWasIn(true)
  if (wasIn || status !== 'refused') return children
  return (
    <main className="door stack">
      <h1>This tab is not connected to Nightdesk</h1>
      <p>
        Open the whole address that Nightdesk printed when it started. It ends in <code>?token=</code> and a
        long code, which is new at each start.
      </p>
      <p>
        If you no longer have it, run <code>nightdesk serve</code> in a terminal for another. Your runs are
        not affected.
      </p>
    </main>
  )
}
