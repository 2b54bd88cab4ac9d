// Entering an item: its new name and its row, both or neither.
import { existsSync } from 'node:fs'
import { lstat, readdir, rename } from 'node:fs/promises'
import path from 'node:path'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import type { Values } from '../../shared/task/fields.ts'
import { ToolFailure } from '../engine/tool.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { type Place, confine } from '../workspace/confine.ts'
import { orMissing, withParents } from '../workspace/files.ts'
import { refuseIfOpen } from '../workspace/locks.ts'
import { isHalfMoved, moveWithoutReplacing } from '../workspace/move.ts'
import { folded, pathsFor } from '../../shared/task/names.ts'
import type { Folder, Row, Table } from './table.ts'

export interface Entry {
  from: Place
  to: Place
  /** The table, and what it is to hold. */
  table?: { read: Table; after: Buffer }
}

export async function placeOfItem(folder: Folder, { name, path: now }: Item): Promise<Place> {
  const place = now === null ? undefined : await confine(folder, now, 'keep')
  if (place && (await orMissing(lstat(place.absolute)))?.isFile()) return place
  throw new ToolFailure(`${now ?? name} is no longer there: it has been renamed, moved or deleted.`)
}

export const beside = ({ absolute }: Place, relative: string): Place => ({
  absolute: path.join(path.dirname(absolute), path.posix.basename(relative)),
  relative,
})

/** Tells whether a place beside the file is free, also on a disk that ignores case. */
export async function freePlaces(from: Place): Promise<(to: Place) => Promise<boolean>> {
  const others = (await readdir(path.dirname(from.absolute))).filter(
    (name) => name !== path.basename(from.absolute),
  )
  const taken = new Set(others.map(folded))
  return async (to) =>
    !taken.has(folded(path.basename(to.absolute))) || isHalfMoved(from.absolute, to.absolute)
}

/** Under its present path; or, after a crash or an undo that left the table alone, under one that it had. */
export function ownRow(
  { root }: Folder,
  table: Table,
  { name, path: now, recordings = [] }: Item,
): Row | undefined {
  const former = [name, ...recordings.map((recording) => recording.path)]
  const own = [...former.filter((each) => !existsSync(path.join(root, each))), now ?? name]
  return own.map((each) => table.rowOf(each)).findLast(Boolean)
}

export interface Naming {
  folder: Folder
  ledger: Ledger
  table?: Table
  /** Whether an entry of the task, which has not been undone, gave a file this path. */
  wasEntered(path: string): Promise<boolean>
  /** It may still turn down a path that is free. */
  claim?(path: string): boolean
}

/** Where its values put an item. */
export async function placeFor(naming: Naming, item: Item, from: Place, values: Values): Promise<Place> {
  const { folder, ledger, table } = naming
  if (!ledger.rules.rename) return from
  const isFree = await freePlaces(from)
  const own = table && ownRow(folder, table, item)
  /** A row whose file has been put away keeps its name. One that an undo had to leave is this item's again. */
  const isOthers = async (file: string): Promise<boolean> => {
    const row = table?.rowOf(file)
    if (!table || !row || row === own) return false
    return (
      own !== undefined || Object.keys(table.differences(row, values)).length > 0 || naming.wasEntered(file)
    )
  }
  for (const paths = pathsFor(ledger.rules.rename, values, from.relative); ;) {
    const to = beside(from, paths.next().value)
    if (to.relative.normalize() === from.relative.normalize()) return from
    if ((await isFree(to)) && !(await isOthers(to.relative)) && (naming.claim?.(to.relative) ?? true))
      return to
  }
}

async function move(from: Place, to: Place): Promise<void> {
  if (from.absolute === to.absolute) return
  const [source, target] = await Promise.all([lstat(from.absolute), orMissing(lstat(to.absolute))])
  // Where case is ignored, a new spelling of a name is the same entry.
  const isRespelling = folded(from.relative) === folded(to.relative) && source.ino === target?.ino
  await (isRespelling ? rename : moveWithoutReplacing)(from.absolute, to.absolute)
}

/**
 * The name comes first: after a crash in between, the item has no row yet, or has one under a path that the log
 * knows. `lastLook` may throw just before the table is replaced.
 */
export async function enter({ from, to, table }: Entry, lastLook: (table: Place) => void): Promise<void> {
  if (!table || table.read.bytes?.equals(table.after)) return move(from, to)
  const { place } = table.read
  await refuseIfOpen(place)
  await move(from, to)
  try {
    await withParents(place.absolute, () =>
      writeAtomically(place.absolute, table.after, () => lastLook(place)),
    )
  } catch (error) {
    await move(to, from)
    throw error
  }
}
