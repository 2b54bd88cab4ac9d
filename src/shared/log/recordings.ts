// Which of the values that were recorded for an item stand, as undo moves its name and the table to and fro.
import type { Values } from '../task/fields.ts'
import type { ChangeRecord } from './files.ts'

/** The table as one of the run's changes left it. */
interface TableVersion {
  parent?: TableVersion
  step: number
  /** The table is this version, or was made from it. */
  isLive: boolean
  /** An item was entered by it. Any other came from a tool or a command, and may have spoilt rows. */
  isEntry?: true
}

export interface TableHistory {
  now: TableVersion
  /** All but the one that the run found. */
  made: TableVersion[]
  byContent: Map<string | undefined, TableVersion>
}

/** Values that the model or a person gave, with the name and the row that came of them. */
export interface Recording {
  /** Absent for a name alone, and where taking a correction back has left the item with none. */
  values?: Values
  path: string
  step?: number
  table: TableVersion
  /** A person's: the fields that they typed, and how the item stood before. */
  correction?: { fields: string[]; from: string; why?: string; replaces?: Recording }
}

export const newTableHistory = (): TableHistory => ({
  now: { step: 0, isLive: true },
  made: [],
  byContent: new Map(),
})

/** Returns whether the table has gone to a version that it had before. */
export function followTable(
  history: TableHistory,
  { by, step }: ChangeRecord,
  before?: string,
  after?: string,
): boolean {
  if (!history.byContent.has(before)) history.byContent.set(before, history.now)
  const known = by === 'run' ? undefined : history.byContent.get(after)
  if (by === 'run') history.made.push((history.now = { parent: history.now, step, isLive: true }))
  if (!known) {
    history.byContent.set(after, history.now)
    return false
  }
  history.now = known
  for (const version of history.made) version.isLive = false
  for (let version: TableVersion | undefined = known; version; version = version.parent) version.isLive = true
  return true
}

/** The version that holds a row which has just been entered. Another item's may have come since. */
export function versionEnteredAt({ made, now }: TableHistory, step: number): TableVersion {
  const version = made.findLast((each) => each.step === step && each.isLive)
  if (version) version.isEntry = true
  return version ?? now
}

/** Its row is in the table and, where the name is part of the job, the file has that name. */
export const standing = (recordings: readonly Recording[], path: string | null): Recording | undefined =>
  recordings.findLast((recording) => recording.table.isLive && recording.path === path)
