// Watches the shared store for what any process has changed.
import { approvalsOf } from '../../shared/views/summary.ts'
import type { Host } from '../runs/host.ts'
import type { Listeners } from '../../shared/api/bridge.ts'
import { readEval } from '../evals/records.ts'

const POLL_MS = 100
/** Waking up is most of what an idle console costs. */
const IDLE = { afterMs: 10_000, pollMs: 400 }

/** Returns the function that stops watching. */
export function watchStore({ store, reader }: Host, listeners: Listeners): () => void {
  const alerted = new Set<string>()
  let revision = store.runs.revision()
  let lastPage = store.pages.lastId()
  let runlessChanges = store.pages.runlessChanges()
  const reportFailure = store.diagnostics.reporter('Cannot watch the store')
  let changedAt = performance.now()

  /** An approval that joins one already announced and still waiting raises nothing more. */
  function alertToApprovals(run: string): void {
    const waiting = approvalsOf(reader.state(run))
    const [first] = waiting
    if (!first || waiting.some(({ id }) => alerted.has(id)) || store.pages.routeOf(run)?.quiet) return
    for (const { id } of waiting) alerted.add(id)
    const { id, runName, preview } = first
    listeners.alert({
      title: `${runName} is waiting for you`,
      body: preview.title,
      route: `/approvals/${id}`,
    })
  }

  function alertToPages(): void {
    for (const { id, run, event, title, detail, summary } of store.pages.after(lastPage)) {
      lastPage = id
      const isOwnDoing = event === 'halted' && summary?.halted === false && summary.reason === 'answered'
      if (event !== 'approval' && !isOwnDoing)
        listeners.alert({ title, body: detail, route: run ? `/runs/${run}` : '/tasks' })
    }
  }

  function poll(): void {
    const changed = store.runs.changedSince(revision)
    const runless = store.pages.runlessChanges()
    if (changed.length === 0 && runless === runlessChanges) return
    runlessChanges = runless
    changedAt = performance.now()
    revision = changed.at(-1)?.revision ?? revision
    listeners.changed(changed.map(({ id }) => id))
    for (const { id } of changed)
      if (reader.working.has(id) || (store.runs.has(id) && store.leases.isHeld(id))) alertToApprovals(id)
    alertToPages()
  }

  let timer = setTimeout(look, POLL_MS)
  function look(): void {
    timer = setTimeout(look, performance.now() - changedAt > IDLE.afterMs ? IDLE.pollMs : POLL_MS)
    try {
      poll()
    } catch (error) {
      // The runs that this process holds must outlive a failure to watch.
      reportFailure(error)
    }
  }
  return () => clearTimeout(timer)
}

const EVAL_POLL_MS = 200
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
  }, EVAL_POLL_MS)
  return () => clearInterval(interval)
}
