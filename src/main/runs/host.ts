import type { Ending } from '../../shared/endings.ts'
import type { Summary } from '../../shared/summary.ts'
import { homeFolder } from '../config/home.ts'
import type { Clock } from '../engine/clock.ts'
import type { StoredJournal } from '../store/journal.ts'
import { type Store, openStore } from '../store/store.ts'
import { systemClock } from './clock.ts'
import { Courier } from './paging/courier.ts'
import { RunReader } from './reader.ts'

/** A run that this process holds. */
export interface LiveRun {
  id: string
  journal: StoredJournal
  halt(ending: Ending): void
  /** Never rejects: every failure is an ending. */
  done: Promise<Summary>
}

/** One process's place at the shared store. */
export interface Host {
  store: Store
  reader: RunReader
  clock: Clock
  courier: Courier
  live: Map<string, LiveRun>
  /** The evals and drills that this process holds, by id. Each goes on starting trials until it is stopped. */
  evals: Map<string, { stop(): void; done: Promise<unknown> }>
}

export function openHost(store: Store = openStore(homeFolder()), clock: Clock = systemClock): Host {
  return {
    store,
    clock,
    reader: new RunReader(store, clock),
    courier: new Courier(store, clock),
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
export async function leaveHost({ store, courier, reader }: Host): Promise<void> {
  if (reader.closed.size > 0) courier.sendDue(({ run }) => reader.closed.has(run))
  await courier.idle()
  store.close()
}
