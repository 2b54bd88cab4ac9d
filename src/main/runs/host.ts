import type { Ending } from '../../shared/log/endings.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { homeFolder } from '../config/home.ts'
import type { Clock } from '../engine/clock.ts'
import type { StoredJournal } from '../store/journal.ts'
import { type Store, openStore } from '../store/store.ts'
import { systemClock } from './clock.ts'
import { ReplyListener } from '../paging/listener.ts'
import { PageSender, type Paging } from '../paging/sender.ts'
import { RunReader } from '../store/reader.ts'
import { queueEnding, reopenRoute } from '../paging/routes.ts'

/** A run that this process holds. */
export interface LiveRun {
  id: string
  journal: StoredJournal
  halt(ending: Ending): void
  /** Never rejects: every failure is an ending. */
  done: Promise<Summary>
}

/** One process's place at the shared store. */
export interface Host extends Paging {
  live: Map<string, LiveRun>
  /** The evals and drills that this process holds, by id. Each goes on starting trials until it is stopped. */
  evals: Map<string, { stop(): void; done: Promise<unknown> }>
}

export function openHost(store: Store = openStore(homeFolder()), clock: Clock = systemClock): Host {
  const reader = new RunReader(store, clock, (state, hadNoEnding) => {
    if (hadNoEnding) reopenRoute(store, state)
    queueEnding(store, state, clock.now())
  })
  const records = { store, clock, reader }
  return {
    ...records,
    pageSender: new PageSender(records),
    replyListener: new ReplyListener(records),
    live: new Map(),
    evals: new Map(),
  }
}

export async function closeHost(host: Host, ending: Ending): Promise<void> {
  const runs = [...host.live.values()]
  const evals = [...host.evals.values()]
  for (const run of runs) run.halt(ending)
  for (const held of evals) held.stop()
  await Promise.allSettled(evals.map(({ done }) => done))
  await Promise.all(runs.map((run) => run.done))
  await leaveHost(host)
}

/** Closes the store, after a first try at any page that this process raised by noticing a dead run. */
export async function leaveHost({ store, pageSender, reader }: Host): Promise<void> {
  if (reader.closed.size > 0) pageSender.sendDue(({ run }) => run !== null && reader.closed.has(run))
  await pageSender.idle()
  await store.diagnostics.flush()
  store.close()
}
