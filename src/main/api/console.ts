import { z } from 'zod'
import { API, type Handlers, type Input, type Method } from '../../shared/api/api.ts'
import type { Answer, Notice } from '../../shared/api/bridge.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { waitingCalls } from '../../shared/log/state.ts'
import { watchEvals } from '../evals/watch.ts'
import { explainFailure } from '../runs/error-ending.ts'
import { handlersFor } from '../runs/handlers.ts'
import { type Host, closeHost, openHost } from '../runs/host.ts'
import { startRounds } from '../paging/rounds.ts'
import { indexWhenIdle } from '../review/search/indexing.ts'
import { keepSchedules } from '../tasks/scheduler.ts'
import { type Alert, watchStore } from './watcher.ts'

/** Everything that the desktop shell and the server need; they only carry it to a page. */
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

// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- M ties the schema to its handler
function dispatch<M extends Method>(handlers: Handlers, method: M, input: unknown): unknown {
  const schemas: { [Name in Method]: { input: z.ZodType<Input<Name>> } } = API
  const parsed = schemas[method].input.safeParse(input)
  if (!parsed.success) throw new Refusal(z.prettifyError(parsed.error))
  return handlers[method](parsed.data)
}

function listen<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function openConsole(host: Host = openHost()): Console {
  const handlers = handlersFor(host)
  const noticeListeners = new Set<(notice: Notice) => void>()
  const alertListeners = new Set<(alert: Alert) => void>()
  const listeners: Parameters<typeof watchStore>[1] = {
    changed: (runs) => noticeListeners.forEach((listener) => listener({ kind: 'changed', runs })),
    alert: (alert) => alertListeners.forEach((listener) => listener(alert)),
  }
  const stopWatching = watchStore(host, listeners)
  const stopWatchingEvals = watchEvals(host, (ids) => listeners.changed(ids))
  const stopRounds = startRounds(host)
  const stopSchedules = keepSchedules(host, listeners)
  const stopIndexing = indexWhenIdle(host.store)

  return {
    async call(method, input) {
      if (!isMethod(method)) return { ok: false, message: 'There is no such method.' }
      try {
        return { ok: true, value: await dispatch(handlers, method, input) }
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
