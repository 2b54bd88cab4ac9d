// An operating-system lock on a file. The system lets go of it when the process dies, and only then: no timer,
// reused process id or sleeping laptop can mislead it.
import { existsSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { isBusy } from './database.ts'

/** Long enough for another process's look at the lock to end. */
const WAIT_MS = 1000

/** Returns the function that lets go. Throws an error that `isBusy` if another process has the lock. */
export function takeLock(file: string): () => void {
  const holder = new Sqlite(file, { timeout: WAIT_MS })
  try {
    holder.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    holder.close()
    throw error
  }
  return () => void holder.close()
}

export function isLocked(file: string): boolean {
  let probe: Sqlite.Database | undefined
  try {
    probe = new Sqlite(file, { readonly: true, fileMustExist: true, timeout: 0 })
    probe.pragma('schema_version')
    return false
  } catch (error) {
    // A lock that cannot be examined counts as held: calling a live process dead would be worse.
    return isBusy(error) || existsSync(file)
  } finally {
    probe?.close()
  }
}
