// Works out what taking changes back would do to a folder as it is now. Applying staged changes is the
// same sum, with each change turned round.
import {
  type Conflict,
  type Entry,
  type FileChange,
  UNKEPT_WORDS,
  ancestorsOf,
  identityOf,
  isFolder,
  isLeftOutFolder,
  isSame,
  withRenames,
} from '../../shared/log/files.ts'
import { isBytecodeFolder } from '../../shared/log/ignored.ts'
import { type Lineage, traceOf } from './lineage.ts'

/** What the record says about the paths, beyond the changes that are to be taken back. */
export interface Past {
  /** Whether finding nothing at a path means that the way has been cleared, rather than a conflict. */
  mayFill(path: string): boolean
  namesOf: Lineage
  /** Where a person has put the file that was at a path. */
  movedTo(path: string): string | undefined
  /** Whether it was the run itself, or an undo, that took the file away. */
  wasTaken(path: string): boolean
}

export const NO_PAST: Past = {
  mayFill: () => false,
  namesOf: (path) => new Set([path]),
  movedTo: () => undefined,
  wasTaken: () => false,
}

export interface Disk {
  entryAt(path: string): Entry | null
  /** The paths directly in a folder, but for bytecode, which goes with it. */
  childrenOf(path: string): string[]
  /** Whether something that has no snapshot can be fetched from elsewhere. */
  canFetch(path: string): boolean
  /** Whether a dependency folder holds only what the run installed, so that it can go whole. */
  isInstall(path: string): boolean
}

export interface Plan {
  /** From what is on disk to what is wanted, parents first. */
  changes: FileChange[]
  conflicts: Conflict[]
  /** Paths that stay as they are for another's conflict: a file's other names, and the folders that it is in. */
  held?: string[]
}

const NEW_FOLDER: Entry = { kind: 'folder', mode: 0o755 }
const CHANGED = 'someone else has changed it'
const LEFT_OUT = `it is ${UNKEPT_WORDS.dependencies}, of which no copy is kept`

export const reversed = ({ path, before, after }: FileChange): FileChange => ({
  path,
  before: after,
  after: before,
})

const contentOf = (entry: Entry | null): string => (entry?.kind === 'file' ? entry.hash : identityOf(entry))

/** Changes that brought a path back to where it began leave nothing to take back, whatever a person did next. */
function sinceLastReturn(history: FileChange[]): FileChange[] {
  let first = 0
  for (const [i, { before, after }] of history.entries()) {
    if (i > first && !isSame(before, history[i - 1]?.after ?? null)) break
    if (isSame(after, history[first]?.before ?? null)) first = i + 1
  }
  return history.slice(first)
}

/** Goes back through a path's changes for as long as each left what the next one found. */
function rewound(now: Entry | null, history: FileChange[]): Entry | null {
  let reached = now
  for (const { before, after } of history.toReversed()) {
    if (!isSame(reached, after)) break
    reached = before
  }
  return reached
}

/** `records` are the changes to take back, oldest first. */
export function planUndo(records: readonly FileChange[], disk: Disk, past: Past): Plan {
  const planner = new Planner(disk, past)
  for (const [path, history] of Map.groupBy(records, (record) => record.path))
    planner.rewind(path, sinceLastReturn(history))
  return planner.finish()
}

class Planner {
  readonly #disk: Disk
  readonly #past: Past
  readonly #changes = new Map<string, FileChange>()
  readonly #conflicts = new Map<string, string>()
  /** What stays only for a conflict elsewhere, which is reported in its place. */
  readonly #held = new Set<string>()
  /** Paths that are as wanted, but not by way of the changes that are being taken back, with the reason. */
  readonly #bypassed = new Map<string, string>()
  /** Content that was to be restored somewhere and cannot be, with that place. */
  readonly #stranded = new Map<string, string>()
  readonly #installs = new Set<string>()

  constructor(disk: Disk, past: Past) {
    this.#disk = disk
    this.#past = past
  }

  rewind(path: string, history: FileChange[]): void {
    if (history.length === 0) return
    const now = this.#disk.entryAt(path)
    const wanted = history[0]?.before ?? null
    const expected = history.at(-1)?.after ?? null
    // With the file moved aside, the edits that a person made along the way are no longer at stake.
    const isCleared = !now && expected !== null && this.#past.mayFill(path)
    const reached = isCleared ? wanted : rewound(now, history)
    const isMissing = !now && !isCleared && traceOf(expected) !== undefined
    const why = isMissing ? this.#whyGone(path) : CHANGED
    if (isSame(now, wanted)) {
      if (isMissing || !isSame(reached, wanted)) this.#bypassed.set(path, why)
      return
    }
    if (!wanted && [now, expected].every(isLeftOutFolder) && this.#disk.isInstall(path)) {
      this.#installs.add(path)
      this.#changes.set(path, { path, before: now, after: null })
      return
    }
    if (!isSame(reached, now)) this.#changes.set(path, { path, before: now, after: reached })
    if (isSame(reached, wanted) || (isFolder(reached) && isFolder(wanted))) return
    this.#conflict(path, wanted, isLeftOutFolder(reached) ? LEFT_OUT : why)
  }

  #whyGone(path: string): string {
    const place = this.#past.movedTo(path)
    if (place) return `someone has renamed or moved it to ${place}`
    return this.#past.wasTaken(path)
      ? 'a later step or an undo has moved or removed it'
      : 'someone has deleted it, or moved it away'
  }

  /** That is no conflict, unless the file lives on under a new name or would come back under another. */
  #examineBypassed(path: string, why: string): void {
    const names = this.#past.namesOf(path)
    const place = this.#past.movedTo(path)
    if ((place && !names.has(place)) || [...names].some((name) => this.#changes.get(name)?.after))
      this.#conflict(path, null, why)
  }

  #holdOtherNames(): void {
    for (const names of new Set([...this.#conflicts.keys()].map(this.#past.namesOf)))
      for (const name of names.size > 1 ? names : []) if (this.#changes.delete(name)) this.#held.add(name)
  }

  finish(): Plan {
    for (const [path, why] of this.#bypassed) this.#examineBypassed(path, why)
    // Leaving one thing alone can mean leaving another, such as the folder that it is in.
    for (let count = -1; count !== this.#changes.size;) {
      count = this.#changes.size
      this.#holdOtherNames()
      const renames = this.#renames()
      for (const change of this.#changes.values()) this.#examine(change, renames)
    }
    for (const { path, after } of this.#changes.values()) {
      for (const folder of after ? ancestorsOf(path) : []) {
        if (!this.#outcomeAt(folder))
          this.#changes.set(folder, {
            path: folder,
            before: this.#disk.entryAt(folder),
            after: this.#disk.entryAt(folder) ?? NEW_FOLDER,
          })
      }
    }
    const changes = [...this.#changes.values()].filter(({ before, after }) => !isSame(before, after))
    return {
      changes: changes.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
      conflicts: [...this.#conflicts].map(([path, why]) => ({ path, why })),
      held: [...this.#held],
    }
  }

  /** Both ends of each rename whose source stays in place until it is moved. */
  #renames(): Set<string> {
    const isSteady = (path: string): boolean =>
      ancestorsOf(path).every((folder) => isFolder(this.#outcomeAt(folder) ?? NEW_FOLDER))
    return new Set(
      withRenames([...this.#changes.values()]).flatMap(({ from, path }) =>
        from && isSteady(from) ? [from, path] : [],
      ),
    )
  }

  #examine(change: FileChange, renames: Set<string>): void {
    const { path, before, after } = change
    const mustBeEmpty =
      isFolder(before) && !isFolder(after) && !renames.has(path) && !this.#installs.has(path)
    const staying = mustBeEmpty
      ? this.#disk.childrenOf(path).filter((child) => this.#changes.get(child)?.after !== null)
      : []
    const occupied = isLeftOutFolder(before) ? LEFT_OUT : `it is a folder that still holds ${staying[0]}`
    const why = staying.length > 0 ? occupied : this.#obstacle(change, renames.has(path))
    if (!why) return
    this.#changes.delete(path)
    const isReported = (child: string): boolean => this.#conflicts.has(child) || this.#held.has(child)
    if (!after && staying.length > 0 && staying.every(isReported)) this.#held.add(path)
    else this.#conflict(path, after, why)
  }

  #obstacle({ path, before, after }: FileChange, isRename: boolean): string | undefined {
    if (after?.kind === 'unkept' && !isRename && !this.#disk.canFetch(path))
      return `it was ${UNKEPT_WORDS[after.why]}, of which no copy is kept`
    if (before?.kind === 'unkept' && !isRename && before.why !== 'dependencies' && before.why !== 'special') {
      return `it is ${UNKEPT_WORDS[before.why]}, of which no copy could be kept`
    }
    const inTheWay =
      after && ancestorsOf(path).find((folder) => !isFolder(this.#outcomeAt(folder) ?? NEW_FOLDER))
    if (inTheWay) return `${inTheWay} is no longer a folder`
    const home = !after && !isFolder(before) && this.#stranded.get(contentOf(before))
    return home ? `it is what belongs at ${home}, which could not be put back` : undefined
  }

  #outcomeAt(path: string): Entry | null {
    const change = this.#changes.get(path)
    return change ? change.after : this.#disk.entryAt(path)
  }

  #conflict(path: string, wanted: Entry | null, why: string): void {
    const isSpare = isBytecodeFolder(path, wanted ?? this.#disk.entryAt(path))
    if (isSpare && (wanted || this.#disk.childrenOf(path).length === 0)) return
    this.#conflicts.set(path, why)
    if (wanted && !(wanted.kind === 'file' && wanted.size === 0)) this.#stranded.set(contentOf(wanted), path)
  }
}
