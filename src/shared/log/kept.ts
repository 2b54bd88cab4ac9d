// The versions of files that a run, or Nightdesk on its behalf, has replaced or removed. What a person
// saves during a command cannot be told from the command's work, so any of them may be a person's.
import type { ChangeRecord, Entry } from './files.ts'
import type { RunState } from './state.ts'

export interface KeptVersion {
  path: string
  hash: string
  size: number
  /** The step in which, or after which, it was taken away. */
  step: number
  why: 'protected' | 'undo' | 'run' | 'crash'
  entry: Extract<Entry, { kind: 'file' }>
}

export const KEPT_WORDS: Record<KeptVersion['why'], string> = {
  protected: 'taken from a protected path',
  undo: 'taken away by an undo',
  run: 'replaced or removed by the run',
  crash: 'replaced just before or after a crash',
}

export const versionKey = ({ path, hash }: { path: string; hash: string }): string => `${hash} ${path}`

/** Oldest first, each once. */
export function keptVersions({ changes, intended, trespasses, steps }: RunState): KeptVersion[] {
  // One that still stands may have been put back just before a crash.
  const due = [...trespasses.values()].map(({ path, before, after }): ChangeRecord => ({
    path,
    before: after,
    after: before,
    by: 'person',
    step: steps.length,
    isAfterCrash: true,
  }))
  return versionsIn([...changes, ...intended, ...due])
}

function versionsIn(records: ChangeRecord[]): KeptVersion[] {
  const versions = new Map<string, KeptVersion>()
  for (const { path, before: entry, after, by, step, isPutBack, isAfterCrash } of records) {
    if (by === 'person' && !isAfterCrash) continue
    if (entry?.kind !== 'file' || (after?.kind === 'file' && after.hash === entry.hash)) continue
    const { hash, size } = entry
    const key = versionKey({ path, hash })
    if (isPutBack || !versions.has(key))
      versions.set(key, {
        path,
        hash,
        size,
        step: Math.floor(step),
        why: isPutBack ? 'protected' : by === 'person' ? 'crash' : by,
        entry,
      })
  }
  return [...versions.values()]
}

/** Taken from protected paths without anybody's say, and not restored since. */
export function takenAway({ changes, restored }: RunState): KeptVersion[] {
  const putBack = changes.filter(({ isPutBack }) => isPutBack)
  return versionsIn(putBack).filter((version) => !restored.has(versionKey(version)))
}
