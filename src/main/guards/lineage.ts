// The names that one file has had. They are taken back or brought over together, or the file would be there twice.
import { type Entry, type FileChange, isFolder, isSame, netOf } from '../../shared/log/files.ts'
import { contentOf } from '../../shared/log/ledger.ts'

/** A path with every other that is joined to it by a rename. */
export type Lineage = (path: string) => ReadonlySet<string>

type Change = FileChange & { step?: number }

/** One empty file is no sign of another. */
export const traceOf = (entry: Entry | null): string | undefined =>
  isFolder(entry) || (entry?.kind === 'file' && entry.size === 0) ? undefined : contentOf(entry)

/** The changes that one snapshot could have found. */
function snapshotsIn(changes: readonly Change[]): Change[][] {
  const snapshots: Map<string, Change>[] = []
  let step: number | undefined
  for (const change of changes) {
    const last = snapshots.at(-1)
    if (last && step === change.step && !last.has(change.path)) last.set(change.path, change)
    else snapshots.push(new Map([[change.path, change]]))
    step = change.step
  }
  return snapshots.map((snapshot) => [...snapshot.values()])
}

/** Unlike `withRenames`, it also finds a file that has landed on another. */
function movesIn(snapshot: Change[]): [string, string][] {
  const changes = snapshot.filter(({ before, after }) => !isSame(before, after))
  const leaving = Map.groupBy(changes.toReversed(), ({ before }) => traceOf(before))
  leaving.delete(undefined)
  return changes.flatMap(({ path, after }) => {
    const source = leaving.get(traceOf(after))?.pop()
    return source ? [[source.path, path]] : []
  })
}

export function lineageIn(...histories: (readonly Change[])[]): Lineage {
  const names = new Map<string, Set<string>>()
  const namesOf = (path: string): Set<string> => names.get(path) ?? new Set([path])
  // From first to last as well, since a move may be a copy in one step and a deletion in another.
  const snapshots = histories.flatMap((history) => [...snapshotsIn(history), netOf(history)])
  for (const [from, to] of snapshots.flatMap(movesIn)) {
    const [one, other] = [namesOf(from), namesOf(to)]
    const [few, many] = one.size < other.size ? [one, other] : [other, one]
    for (const name of few) names.set(name, many.add(name))
    names.set(from, many).set(to, many)
  }
  return namesOf
}
