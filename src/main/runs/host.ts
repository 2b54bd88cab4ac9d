import type { Ending } from '../../shared/endings.ts'
import type { Summary } from '../../shared/summary.ts'
import { homeFolder } from '../config/home.ts'
import type { Clock } from '../engine/clock.ts'
import type { StoredJournal } from '../store/journal.ts'
import { type Store, openStore } from '../store/store.ts'
import { systemClock } from './clock.ts'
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
  live: Map<string, LiveRun>
}

export function openHost(store: Store = openStore(homeFolder()), clock: Clock = systemClock): Host {
  return { store, clock, reader: new RunReader(store, clock), live: new Map() }
}

export async function closeHost({ live, store }: Host, ending: Ending): Promise<void> {
  const runs = [...live.values()]
  for (const run of runs) run.halt(ending)
  await Promise.all(runs.map((run) => run.done))
  store.close()
}
