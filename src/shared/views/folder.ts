// How much of a run's work is in the task's folder now.
import { changedByHand } from '../log/by-hand.ts'
import { isFolder, isSame, withRenames } from '../log/files.ts'
import { type ReviewedChange, filesToList, reviewChanges } from '../log/ignored.ts'
import { isUndone, unappliedChanges } from '../log/selectors.ts'
import type { RunState } from '../log/state.ts'

export type FolderState = 'unchanged' | 'changed' | 'staged' | 'partly_applied' | 'undone' | 'partly_undone'

export interface Folder {
  state: FolderState
  /** Everything that differs from the start by the run's doing, with folders and by-products. */
  changes: ReviewedChange[]
  /** The changes that are counted: to files that git does not ignore, a rename being one. */
  files: ReviewedChange[]
  /** In words, the files that git ignores. */
  ignored: string | null
  /** How many of `files` are in the task's folder as the run left them. */
  onDisk: number
  /** Those of `files` that were there, and that a person has been seen to edit, move or delete. */
  altered: string[]
  /** The run's files and items that a person has been seen to change since it ended, by the names that they had. */
  byHand: string[]
  /** Something waits for `apply`, if only a folder or a by-product. */
  isWaiting: boolean
  /** The files among that. A person's edits to the copy are too. */
  waiting: string[]
}

/** An apply or an undo that has left the folder between two states. */
export function partlyDone({ restoring, unapplied, isHalfUndone }: RunState): 'applied' | 'undone' | null {
  if (restoring?.purpose === 'apply' || unapplied) return 'applied'
  return restoring || isHalfUndone ? 'undone' : null
}

function stateOf(run: RunState, { changes, files, isWaiting }: Omit<Folder, 'state'>): FolderState {
  const partly = partlyDone(run)
  if (partly) return `partly_${partly}`
  if (isWaiting) return 'staged'
  if (isUndone(run)) return files.length > 0 ? 'partly_undone' : 'undone'
  return changes.length > 0 ? 'changed' : 'unchanged'
}

function alteredAmong(files: ReviewedChange[], { changes }: RunState): string[] {
  if (!changes.some(({ by }) => by === 'person')) return []
  const now = new Map(changes.map(({ path, after }) => [path, after]))
  return files.flatMap(({ path, from, after }) =>
    isSame(now.get(path) ?? null, after) && !(from && now.get(from)) ? [] : path,
  )
}

export function folderOf(run: RunState): Folder {
  const { changes } = reviewChanges(run.changes)
  const { files, ignored } = filesToList(changes)
  const unapplied = unappliedChanges(run)
  const held = new Set(unapplied.map(({ path }) => path))
  const folded = new Set(held.size > 0 ? changes.flatMap(({ path, fold }) => (fold ? path : [])) : [])
  const brought = files.filter(({ path, from = path }) => !held.has(path) && !held.has(from))
  const altered = alteredAmong(brought, run)
  const folder = {
    changes,
    files,
    ignored,
    onDisk: brought.length - altered.length,
    altered,
    byHand: changedByHand(run).map(({ path, from = path }) => from),
    isWaiting: held.size > 0,
    waiting: withRenames(unapplied).flatMap(({ path, before, after }) =>
      isFolder(after ?? before) || folded.has(path) ? [] : path,
    ),
  }
  return { ...folder, state: stateOf(run, folder) }
}
