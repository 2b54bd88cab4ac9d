// Whose doing is a change that is found after a call? The sandbox mounts every protected entry that exists
// read-only, so a change under one is a person's, as is a file moved out from one. Any other is put down to the run.
import { type Entry, type FileChange, ancestorsOf, identityOf } from '../../shared/log/files.ts'
import type { Watch } from '../../shared/log/events.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { PathTest } from './glob.ts'

/** A `command` gets its mounts as it starts, a `server` got them when the run began, and `anything` has none. */
export type Writer = 'command' | 'server' | 'anything'

interface Circumstances {
  /** Those in flight. */
  calls: { watch: Watch; writer: Writer }[]
  /** As it was before these changes. */
  state: Pick<RunState, 'changes' | 'trespasses'>
  /** What is there now. */
  entryAt: (path: string) => Entry | null
  isReadOnly: PathTest
  /** It is known to have come after the call. */
  isLater?: (change: FileChange) => boolean
}

/** A rename keeps a file's time, which tells it from a copy. */
const markOf = (entry: Entry | null): string | undefined =>
  entry?.kind === 'file' ? `${identityOf(entry)} ${entry.mtimeMs}` : undefined

/** A person's changes, with the new folders that hold nothing else. Parents come first in `changes`. */
function withTheirFolders(
  changes: FileChange[],
  isPersons: (change: FileChange) => boolean,
): Set<FileChange> {
  const theirs = new Set<FileChange>()
  const holdsOnlyTheirs = new Map<string, boolean>()
  for (const change of changes.toReversed()) {
    const isTheirs = isPersons(change) || (!change.before && holdsOnlyTheirs.get(change.path) === true)
    if (isTheirs) theirs.add(change)
    const folder = ancestorsOf(change.path).at(-1) ?? ''
    holdsOnlyTheirs.set(folder, isTheirs && (holdsOnlyTheirs.get(folder) ?? true))
  }
  return theirs
}

export function attribute(
  changes: FileChange[],
  { calls, state, entryAt, isReadOnly, isLater }: Circumstances,
): { run: FileChange[]; person: FileChange[]; trespasses: string[] } {
  const earlier = new Map(changes.map(({ path, before }) => [path, before]))
  const entryBefore = (path: string) => (earlier.has(path) ? earlier.get(path) : entryAt(path))
  const writers = new Set(calls.flatMap(({ watch, writer }) => (watch === 'folder' ? [writer] : [])))
  const newer = new Set(writers.has('server') ? state.changes.map(({ path }) => path) : [])
  function isMount(path: string): boolean {
    const entry = entryBefore(path)
    // A link cannot be mounted on, and a trespass that still stands came after the mounts.
    return (
      Boolean(entry) &&
      entry?.kind !== 'link' &&
      !state.trespasses.has(path) &&
      !newer.has(path) &&
      isReadOnly(path)
    )
  }
  // What a file tool names has been through the rules, and perhaps a person.
  const named = calls.flatMap(({ watch }) => (watch === 'folder' ? [] : watch))
  const approved = new Set([...named, ...named.flatMap(ancestorsOf)])
  const isUnderMount = ({ path }: FileChange): boolean =>
    !writers.has('anything') && !approved.has(path) && [...ancestorsOf(path), path].some(isMount)

  const movedOut = new Set(
    changes.flatMap((change) => (!change.after && isUnderMount(change) ? (markOf(change.before) ?? []) : [])),
  )
  const theirs = withTheirFolders(
    changes,
    (change) =>
      isLater?.(change) ||
      isUnderMount(change) ||
      (!change.before && movedOut.has(markOf(change.after) ?? '')),
  )
  const { run = [], person = [] } = Object.groupBy(changes, (change) =>
    theirs.has(change) ? 'person' : 'run',
  )
  const trespasses = new Set<string>()
  for (const { path } of run) {
    // A new folder that has to go takes its caches with it.
    const isInOne = ancestorsOf(path).some((folder) => trespasses.has(folder) && !entryBefore(folder))
    if (!approved.has(path) && (isInOne || isReadOnly(path))) trespasses.add(path)
  }
  return { run, person, trespasses: [...trespasses] }
}
