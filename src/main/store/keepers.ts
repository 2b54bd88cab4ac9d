// The processes that keep schedules share a lock on one file, which the system takes from any that dies.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { isBusy } from './database.ts'

const FILE = 'schedules.lock'

/** Returns the function that leaves them. */
export function joinKeepers(home: string): () => void {
  const holder = new Sqlite(join(home, FILE))
  holder.exec('BEGIN; SELECT 1 FROM sqlite_schema')
  return () => void holder.close()
}

export function isAnyKeeperUp(home: string): boolean {
  const probe = new Sqlite(join(home, FILE), { timeout: 0 })
  try {
    probe.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    return false
  } catch (error) {
    if (isBusy(error)) return true
    throw error
  } finally {
    probe.close()
  }
}
