// Nothing watches an ended run's folder. Whatever opens the run or is about to work there looks first, and records what a person has done.
import { existsSync, lstatSync } from 'node:fs'
import { type Entry, isFolder, isLeftOutFolder } from '../../shared/log/files.ts'
import { pathsOfWork } from '../../shared/log/by-hand.ts'
import { unappliedChanges, workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { findMoved } from '../snapshots/moved.ts'
import { onDisk } from '../snapshots/names.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import type { Host } from './host.ts'
import { withEndedRun } from './reopen.ts'
import { scannerFromLog } from './scanners.ts'

/** A copy may be cleared away by accident, so what is gone from it counts only if the run had made it. */
export function countsInCopy(state: RunState): (change: { path: string; after: Entry | null }) => boolean {
  const made = new Set(unappliedChanges(state).flatMap(({ path, before }) => (before ? [] : path)))
  return ({ path, after }) => after !== null || made.has(path)
}

/** Spares each correction from reading every item again. What is about to be replaced is read in any case. */
function looksAsItWas(file: string | Buffer, entry: Entry | null): boolean {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false })
    if (!stats || !entry) return !stats && !entry
    if (entry.kind !== 'file') return isFolder(entry)
    return (
      stats.size === entry.size &&
      Math.abs(stats.mtimeMs - entry.mtimeMs) < 0.01 &&
      (stats.mode & 0o7777) === entry.mode
    )
  } catch {
    // A closer look meets the same failure, and knows what it means.
    return false
  }
}

function firstLook(store: Store, state: RunState) {
  const root = workFolderOf(state)
  if (state.restoring || !existsSync(root)) return undefined
  const scanner = scannerFromLog(store, state)
  // The record has what an apply left out as it is in the copy, and a trespass is settled by putting it back.
  const apart = new Set(
    [...(state.unapplied?.changes ?? []), ...state.trespasses.values()].map(({ path }) => path),
  )
  const paths = [...pathsOfWork(state)].filter(
    (path) => !apart.has(path) && !looksAsItWas(onDisk(root, path), scanner.entryAt(path)),
  )
  return paths.length > 0 ? { root, scanner, apart, paths } : undefined
}

/** The caller holds the lease. Only the run's own files and items are looked at, wherever they have been moved. */
export async function noteHandEdits(store: Store, journal: StoredJournal): Promise<void> {
  const { state } = journal
  const look = firstLook(store, state)
  if (!look) return
  const { root, scanner, apart, paths } = look
  const found = await scanner.scan(paths)
  const moved = await findMoved(root, found, (path) => scanner.tree.has(path) || apart.has(path))
  const changes = [...found, ...(await scanner.scan([...moved.values()]))]
    .filter(({ path, before, after }) => !apart.has(path) && ![before, after].some(isLeftOutFolder))
    .filter(state.staging ? countsInCopy(state) : () => true)
  if (changes.length > 0) journal.record({ type: 'files.changed', by: 'person', changes })
}

/**
 * For a person who opens the run. Once another run has worked in the folder, this one is history: a nightly job's
 * table would otherwise make every earlier night "Changed since".
 */
export async function lookAgain(host: Host, run: string): Promise<void> {
  const { store, reader } = host
  if (store.runs.isTrial(run) || store.runs.isFollowed(run) || store.leases.isHeld(run)) return
  const state = reader.state(run)
  if (!state.ending || !firstLook(store, state)) return
  // Reading must still work while the folder is in use or the disk is full.
  await Promise.allSettled([withEndedRun(host, run, (journal) => noteHandEdits(store, journal), 'reading')])
}
