// What a person has done to a run's work, as far as Nightdesk has seen.
import {
  type ChangeRecord,
  type DescribedChange,
  type FileChange,
  isFolder,
  isSame,
  netChanges,
  netOf,
  withRenames,
} from './files.ts'
import { contentOf } from './ledger.ts'
import type { RunState } from './state.ts'

/** Each path that the run changed or had as an item, and each that a person has since moved such a file to. */
export function pathsOfWork({ changes, ledger }: RunState): Set<string> {
  const paths = new Set(ledger?.items.flatMap(({ name, path }) => [name, path ?? name]))
  const contents = new Set<string | undefined>()
  for (const { path, by } of changes) if (by !== 'person') paths.add(path)
  const theirs = changes.filter(({ by }) => by === 'person')
  for (const { path, before } of theirs) if (paths.has(path)) contents.add(contentOf(before))
  contents.delete(undefined)
  for (const { path, after } of theirs) if (contents.has(contentOf(after))) paths.add(path)
  return paths
}

/** Since the run's last step and its last checks. What git ignores is a by-product, and no part of the work. */
export function changedByHand(state: RunState): DescribedChange[] {
  const { ending, changes, round, steps } = state
  if (!ending) return []
  const edits = changes
    .slice(round.firstChange)
    .filter(({ isAfterEnd, step }) => isAfterEnd && step > steps.length)
  if (edits.length === 0) return []
  const work = pathsOfWork(state)
  for (const { path, ignored } of changes) if (ignored) work.delete(path)
  return withRenames(
    netOf(edits).filter(({ path, before, after }) => work.has(path) && !isFolder(after ?? before)),
  )
}

/** Whether a person has saved something else over what the run had left at the path. */
export function wasEditedByHand(history: readonly ChangeRecord[]): boolean {
  const first = history.findIndex(({ by }) => by !== 'person')
  return history.slice(first + 1).some(({ by, before, after }) => by === 'person' && before && after)
}

/** The run's net changes. After an undo, what a person had already put back is undone with the rest. */
export function standingChanges(records: readonly ChangeRecord[]): FileChange[] {
  const net = netChanges(records)
  if (records.findLast(({ by }) => by !== 'person')?.by !== 'undo') return net
  const now = new Map(records.map(({ path, after }) => [path, after]))
  const differing = netOf(records)
  const arrived = new Set(differing.map(({ after }) => contentOf(after)))
  const gone = new Set(differing.map(({ before }) => contentOf(before)))
  // A file that they have moved on, or deleted under the name that the run gave it, is not put back.
  const isElsewhere = (content?: string): boolean =>
    content !== undefined && (arrived.has(content) || gone.has(content))
  return net.filter(
    ({ path, before, after }) => !isSame(now.get(path) ?? null, before) || isElsewhere(contentOf(after)),
  )
}
