import type { Host } from '../runs/host.ts'
import { readEval } from './records.ts'

const POLL_MS = 200
const ENDED = 'ended'

/** Tells of evals that any process starts, advances, ends or deletes. Returns the function that stops watching. */
export function watchEvals(host: Host, changed: (ids: string[]) => void): () => void {
  /** A running eval's whole record. One that has ended cannot change, so it is not read again. */
  let seen = new Map<string, string>()

  function look(id: string): string {
    const record = seen.get(id) === ENDED ? undefined : readEval(host, id)
    return record?.status === 'running' ? JSON.stringify(record) : ENDED
  }

  function poll(): string[] {
    const before = seen
    try {
      seen = new Map(host.store.evals.ids().map((id) => [id, look(id)]))
    } catch {
      // The watcher of runs reports a store that cannot be read, and the next poll catches up.
    }
    return [...new Set([...before.keys(), ...seen.keys()])].filter((id) => before.get(id) !== seen.get(id))
  }

  poll()
  const interval = setInterval(() => {
    const ids = poll()
    if (ids.length > 0) changed(ids)
  }, POLL_MS)
  return () => clearInterval(interval)
}
