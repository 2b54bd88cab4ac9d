// Watches the shared store for what any process has changed.
import { isHalt, standingOf } from '../../shared/endings.ts'
import { messageOf } from '../../shared/errors.ts'
import { approvalsOf, summaryOf } from '../../shared/summary.ts'
import type { Host } from './host.ts'

const POLL_MS = 100
const POLLS_PER_SWEEP = 10

export interface Alert {
  title: string
  body: string
  route: string
}

interface Listeners {
  changed(runs: string[]): void
  alert(alert: Alert): void
}

/** Returns the function that stops watching. */
export function watchStore({ store, reader, clock }: Host, listeners: Listeners): () => void {
  const startedAt = clock.now()
  const alerted = new Set<string>()
  let revision = store.runs.changedSince(0).at(-1)?.revision ?? 0
  let polls = 0
  let lastFailure = ''

  function raise(key: string, alert: Alert): void {
    if (!alerted.has(key)) listeners.alert(alert)
    alerted.add(key)
  }

  function raiseAlerts(run: string): void {
    const state = reader.state(run)
    for (const { id, runName, preview } of approvalsOf(state)) {
      raise(id, { title: `${runName} is waiting for you`, body: preview.title, route: `/approvals/${id}` })
    }
    if (!state.ending || state.ending.at < startedAt) return
    const summary = summaryOf(state)
    if (!isHalt(summary)) return
    const title = `${summary.name}: ${standingOf(summary).toLowerCase()}`
    raise(`${run} ${state.ending.at}`, { title, body: summary.detail, route: `/runs/${run}` })
  }

  function poll(): void {
    if (polls++ % POLLS_PER_SWEEP === 0) reader.sweep()
    const changed = store.runs.changedSince(revision)
    if (changed.length === 0) return
    revision = changed.at(-1)?.revision ?? revision
    listeners.changed(changed.map(({ id }) => id))
    for (const { id } of changed) if (store.runs.has(id)) raiseAlerts(id)
  }

  const interval = setInterval(() => {
    try {
      poll()
    } catch (error) {
      // The runs that this process holds must outlive a failure to watch.
      if (messageOf(error) !== lastFailure)
        console.error(`Cannot watch the store: ${(lastFailure = messageOf(error))}`)
    }
  }, POLL_MS)
  return () => clearInterval(interval)
}
