// Whose doing is a change that is found after a call? The sandbox mounts every protected entry that exists
// read-only, so a change under one is a person's, as is a file moved out from one. Any other is put down to the run.
import { type Entry, type FileChange, ancestorsOf, identityOf, isFolder } from '../../shared/log/files.ts'
import type { Watch } from '../../shared/log/events.ts'
import { inBackground } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { PathTest } from './glob.ts'

/** A `command` gets its mounts as it starts, a `server` got them when the run began, and `anything` has none. */
export type Writer = 'command' | 'server' | 'anything'

interface Circumstances {
  /** Those in flight. */
  calls: { watch: Watch; writer: Writer }[]
  /** As it was before these changes. */
  state: Pick<RunState, 'changes' | 'trespasses' | 'background'>
  /** What is there now. */
  entryAt: (path: string) => Entry | null
  isReadOnly: PathTest
  /** It may not be changed, though no mount covers it. */
  isPutBack: PathTest
  /** The append-only paths that no longer hold what they did. */
  losses: ReadonlySet<string>
  /** It is known to have come after the call. */
  isLater?: (change: FileChange) => boolean
}

/** A rename keeps a file's time, which tells it from a copy. */
const markOf = (entry: Entry | null): string | undefined =>
  entry?.kind === 'file' ? `${identityOf(entry)} ${entry.mtimeMs}` : undefined

const movedMarkOf = (entry: Entry | null): string | undefined =>
  entry?.kind === 'unkept' ? identityOf(entry) : markOf(entry)

/** Someone's changes, with the new folders that hold nothing else. Parents come first in `changes`. */
function withTheirFolders(changes: FileChange[], isOwn: (change: FileChange) => boolean): Set<FileChange> {
  const theirs = new Set<FileChange>()
  const holdsOnlyTheirs = new Map<string, boolean>()
  for (const change of changes.toReversed()) {
    const isTheirs = isOwn(change) || (!change.before && holdsOnlyTheirs.get(change.path) === true)
    if (isTheirs) theirs.add(change)
    const folder = ancestorsOf(change.path).at(-1) ?? ''
    holdsOnlyTheirs.set(folder, isTheirs && (holdsOnlyTheirs.get(folder) ?? true))
  }
  return theirs
}

/** `offences` are the paths that the run had no right to change, and `trespasses` all that is put back for them. */
export function attribute(
  changes: FileChange[],
  { calls, state, entryAt, isReadOnly, isPutBack, losses, isLater }: Circumstances,
): { run: FileChange[]; person: FileChange[]; offences: string[]; trespasses: string[] } {
  const earlier = new Map(changes.map(({ path, before }) => [path, before]))
  const entryBefore = (path: string) => (earlier.has(path) ? earlier.get(path) : entryAt(path))
  const writers = new Set(calls.flatMap(({ watch, writer }) => (watch === 'folder' ? [writer] : [])))
  const mountedAt = writers.has('server') ? 0 : (inBackground(state)[0]?.firstChange ?? Infinity)
  const newer = new Set(state.changes.slice(mountedAt).map(({ path }) => path))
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
  const offences = run.flatMap(({ path }) =>
    losses.has(path) || (!approved.has(path) && (isReadOnly(path) || isPutBack(path))) ? [path] : [],
  )
  return { run, person, offences, trespasses: withWhatTheyInvolve(offences, run) }
}

/** A file cannot be put back unless its folder is, nor a rename be taken back unless its other end goes. */
function withWhatTheyInvolve(offences: string[], changes: FileChange[]): string[] {
  if (offences.length === 0) return []
  const holders = new Set(offences.flatMap(ancestorsOf))
  const involved = new Set(offences)
  const replaced = new Set<string>()
  const idsThatArrived = new Set(changes.flatMap(({ before, after }) => (before ? [] : identityOf(after))))
  for (const { path, before, after } of changes) {
    const isRestorable = before?.kind !== 'unkept' || idsThatArrived.has(identityOf(before))
    // A new folder that has to go takes its caches with it, and one that has to return, all that it held.
    const isInOne = isRestorable && ancestorsOf(path).some((folder) => replaced.has(folder))
    if (isInOne || (before && holders.has(path))) involved.add(path)
    if (involved.has(path) && isFolder(before) !== isFolder(after)) replaced.add(path)
  }
  const moved = new Set(
    changes.flatMap(({ path, before }) => (involved.has(path) && movedMarkOf(before)) || []),
  )
  const arrivals = withTheirFolders(
    changes,
    ({ before, after }) => !before && moved.has(movedMarkOf(after) ?? ''),
  )
  return changes.flatMap((change) => (involved.has(change.path) || arrivals.has(change) ? [change.path] : []))
}
