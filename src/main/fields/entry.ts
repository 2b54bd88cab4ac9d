// Entering an item: its new name and its row, both or neither.
import { lstat, readdir, rename } from 'node:fs/promises'
import path from 'node:path'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import type { Values } from '../../shared/task/fields.ts'
import { ToolFailure } from '../engine/tool.ts'
import { type Place, confine } from '../workspace/confine.ts'
import { orMissing } from '../workspace/files.ts'
import { isHalfMoved, moveWithoutReplacing } from '../workspace/move.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { folded, pathsFor } from '../../shared/task/names.ts'

type Folder = Pick<Workspace, 'root' | 'seenAt'>

export async function placeOfItem(folder: Folder, { name, path: now }: Item): Promise<Place> {
  const place = now === null ? undefined : await confine(folder, now, 'keep')
  if (place && (await orMissing(lstat(place.absolute)))?.isFile()) return place
  throw new ToolFailure(`${now ?? name} is no longer there: it has been renamed, moved or deleted.`)
}

const beside = ({ absolute }: Place, relative: string): Place => ({
  absolute: path.join(path.dirname(absolute), path.posix.basename(relative)),
  relative,
})

/** Where its values put a file. `claim` may still turn down a path that is free on the disk. */
export async function placeFor(
  { rules }: Ledger,
  from: Place,
  values: Values,
  claim: (path: string) => boolean,
): Promise<Place> {
  if (!rules.rename) return from
  const others = (await readdir(path.dirname(from.absolute))).filter(
    (name) => name !== path.basename(from.absolute),
  )
  const taken = new Set(others.map(folded))
  for (const paths = pathsFor(rules.rename, values, from.relative); ;) {
    const to = beside(from, paths.next().value)
    if (to.relative === from.relative.normalize()) return from
    const isFree =
      !taken.has(folded(path.basename(to.absolute))) || (await isHalfMoved(from.absolute, to.absolute))
    if (isFree && claim(to.relative)) return to
  }
}

export async function move(from: Place, to: Place): Promise<void> {
  if (from.absolute === to.absolute) return
  const [source, target] = await Promise.all([lstat(from.absolute), orMissing(lstat(to.absolute))])
  // Where case is ignored, a new spelling of a name is the same entry.
  const isRespelling = folded(from.relative) === folded(to.relative) && source.ino === target?.ino
  await (isRespelling ? rename : moveWithoutReplacing)(from.absolute, to.absolute)
}
