import { API, type Input, type Method } from '../../shared/api/api.ts'
import type { Answer, Notice, Alert, Listeners } from '../../shared/api/bridge.ts'
import { waitingCalls } from '../../shared/log/state.ts'
import { watchEvals } from '../evals/watch.ts'
import { explainFailure, Client } from './client.ts'
import { type Host, closeHost, openHost } from '../runs/host.ts'
import { startRounds } from '../paging/rounds.ts'
import { indexWhenIdle } from '../review/search/indexing.ts'
import { keepSchedules } from '../tasks/scheduler.ts'
import { watchStore } from './watcher.ts'

export { homeFolder } from '../config/home.ts'

/** The client, with the work that goes on while a console is open. The desktop app and the server carry it to a page. */
export interface Console {
  /** Parses the method and its input, and never throws. */
  call(method: unknown, input: unknown): Promise<Answer>
  subscribe(listener: (notice: Notice) => void): () => void
  /** A halt, a new approval, a long run or a call for review in any run, whichever process holds it. `route` opens it. */
  onAlert(listener: (alert: Alert) => void): () => void
  /** The runs held by this process, which end if it quits. */
  liveRuns(): { run: string; name: string; working: boolean }[]
  /** Ends this process's runs and evals as stopped, waits for them and closes the store. */
  close(): Promise<void>
}

const isMethod = (name: unknown): name is Method => typeof name === 'string' && Object.hasOwn(API, name)

function listen<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function openConsole(host: Host = openHost()): Console {
  const client = new Client(host)
  const noticeListeners = new Set<(notice: Notice) => void>()
  const alertListeners = new Set<(alert: Alert) => void>()
  const listeners: Listeners = {
    changed: (runs) => noticeListeners.forEach((listener) => listener({ kind: 'changed', runs })),
    alert: (alert) => alertListeners.forEach((listener) => listener(alert)),
  }
  const stopWatching = watchStore(host, listeners)
  const stopWatchingEvals = watchEvals(host, (ids) => listeners.changed(ids))
  const stopRounds = startRounds(host)
  const stopSchedules = keepSchedules(host, (path) => client.call('startTask', { path }), listeners)
  const stopIndexing = indexWhenIdle(host.store)

  return {
    async call(method, input) {
      if (!isMethod(method)) return { ok: false, message: 'There is no such method.' }
      try {
        // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the client parses it
        return { ok: true, value: await client.call(method, input as Input<Method>) }
      } catch (error) {
        return { ok: false, message: explainFailure(error) }
      }
    },
    subscribe: (listener) => listen(noticeListeners, listener),
    onAlert: (listener) => listen(alertListeners, listener),
    liveRuns: () =>
      [...host.live.values()].map(({ id, journal: { state } }) => ({
        run: id,
        name: state.start.task.name,
        working: waitingCalls(state).length === 0,
      })),
    async close() {
      stopWatching()
      stopWatchingEvals()
      await Promise.all([stopSchedules(), stopIndexing()])
      await Promise.all([
        stopRounds(),
        closeHost(host, { reason: 'stopped', detail: 'The console that was running it was closed.' }),
      ])
    },
  }
}
