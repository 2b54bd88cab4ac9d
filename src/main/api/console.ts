import { API, type Input, type Method } from '../../shared/api/api.ts'
import type { Answer, Notice, Alert, Listeners } from '../../shared/api/bridge.ts'
import { waitingCalls } from '../../shared/log/selectors.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { openBackground, starterSchema } from './background.ts'
import { explainFailure, Client } from './client.ts'
import { closeHost, openHost } from '../runs/host.ts'
import { startRounds } from '../paging/rounds.ts'
import { indexWhenIdle } from '../review/search/indexing.ts'
import { inPlaceOfService } from '../service/presence.ts'
import { keepSchedules } from '../tasks/scheduler.ts'
import { watchEvals, watchStore } from './watcher.ts'

export { homeFolder } from '../config/home.ts'

export type Console = ReturnType<typeof openConsole>

const isMethod = (name: unknown): name is Method => typeof name === 'string' && Object.hasOwn(API, name)

function listen<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

/** The client, with the work that goes on while a console is open. The desktop app and the server carry it to a page. */
export function openConsole(host = openHost()) {
  const { store, reader } = host
  const { home } = store
  const client = new Client(host)
  const background = openBackground({ home })
  const noticeListeners = new Set<(notice: Notice) => void>()
  const alertListeners = new Set<(alert: Alert) => void>()
  const listeners: Listeners = {
    changed: (runs) => noticeListeners.forEach((listener) => listener({ kind: 'changed', runs })),
    alert: (alert) => alertListeners.forEach((listener) => listener(alert)),
  }
  const stopWatching = watchStore(host, listeners)
  const stopWatchingEvals = watchEvals(host, (ids) => listeners.changed(ids))
  const stopRounds = startRounds(host)
  const stopSchedules = inPlaceOfService(home, () =>
    keepSchedules(host, (path) => background.start({ method: 'startTask', input: { path } }), {
      onLapse: () => listeners.changed([]),
    }),
  )
  const stopIndexing = indexWhenIdle(store)

  return {
    /** Parses the method and its input, and never throws. */
    async call(method: unknown, input: unknown): Promise<Answer> {
      if (!isMethod(method)) return { ok: false, message: 'There is no such method.' }
      const starter = starterSchema.safeParse(method).data
      try {
        if (starter) return { ok: true, value: await background.start({ method: starter, input }) }
        // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the client parses it
        return { ok: true, value: await client.call(method, input as Input<Method>) }
      } catch (error) {
        return { ok: false, message: error instanceof Refusal ? error.plain : explainFailure(error) }
      }
    },
    subscribe: (listener: (notice: Notice) => void) => listen(noticeListeners, listener),
    /** A halt, a new approval, a long run or a call for review in any run, whichever process holds it. */
    onAlert: (listener: (alert: Alert) => void) => listen(alertListeners, listener),
    /** Whichever process holds them. Only the trials of this console's evals and drills end with it. */
    liveRuns: () =>
      store.leases
        .runs()
        .filter((run) => store.runs.has(run) && store.leases.isHeld(run))
        .map((run) => reader.state(run))
        .filter(({ ending }) => !ending)
        .map((state) => ({
          run: state.start.run,
          name: state.start.task.name,
          working: waitingCalls(state).length === 0,
          endsWithConsole: host.live.has(state.start.run),
        })),
    /** Ends this process's evals and drills as stopped, waits for them and closes the store. */
    async close() {
      stopWatching()
      stopWatchingEvals()
      await Promise.all([stopSchedules(), stopIndexing()])
      background.close()
      await Promise.all([
        stopRounds(),
        closeHost(host, { reason: 'stopped', detail: 'The console that was running it was closed.' }),
      ])
    },
  }
}
