import { lstat, readdir, stat } from 'node:fs/promises'
import path from 'node:path'
import type { Place } from './confine.ts'
import { entryKindOf, orMissing, systemCause, type EntryKind } from './files.ts'
import { Pace } from './pace.ts'

export const DEPENDENCY_FOLDERS = new Set([
  '.git',
  '.hg',
  '.svn',
  'node_modules',
  '.venv',
  'venv',
  '__pycache__',
  '.tox',
])
/** Runs of digits are padded to this length, so that `scan-2` sorts before `scan-10`. */
const SORTED_DIGITS = 20

export interface Entry extends Place {
  kind: EntryKind
  /** Why a folder's contents do not follow it. */
  closed?: 'dependencies' | 'unreadable'
}

interface WalkOptions {
  signal?: AbortSignal
  /** Whether to go into the dependency folder of this name. */
  enters?: (name: string) => boolean
  /** How many levels to go down; 1 gives only what is in `start` itself. */
  depth?: number
}

/** Everything below `start`, or `start` itself if it is a file, in natural order. Links are never followed. */
export async function* walk(
  start: Place,
  { signal, enters, depth = Infinity }: WalkOptions,
): AsyncGenerator<Entry> {
  const pace = new Pace(signal)
  const kind = entryKindOf(await stat(start.absolute))
  const pending = kind === 'folder' ? await entriesLastFirst(start, pace) : [{ ...start, kind }]
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    if (pace.isDue()) await pace.rest()
    if (entry.kind !== 'folder' || levelOf(entry) - levelOf(start) >= depth) {
      yield entry
      continue
    }
    const name = path.basename(entry.absolute)
    if (DEPENDENCY_FOLDERS.has(name) && !enters?.(name)) {
      yield { ...entry, closed: 'dependencies' }
      continue
    }
    const children = await entriesLastFirst(entry, pace).catch((error: unknown) => {
      if (systemCause(error) === undefined) throw error
      return undefined
    })
    yield children ? entry : { ...entry, closed: 'unreadable' }
    for (const child of children ?? []) pending.push(child)
  }
}

const levelOf = ({ relative }: Place): number => (relative === '.' ? 0 : relative.split('/').length)

/** What a move or a copy takes along, each as what follows the source's own path; empty for the source itself. */
export async function namesBelow(source: Place): Promise<string[]> {
  const names = ['']
  if (source.relative === '.' || !(await orMissing(lstat(source.absolute)))?.isDirectory()) return names
  for await (const { relative } of walk(source, { enters: () => true }))
    names.push(relative.slice(source.relative.length))
  return names
}

async function entriesLastFirst(folder: Place, pace: Pace): Promise<Entry[]> {
  const prefix = folder.relative === '.' ? '' : `${folder.relative}/`
  const keyed: { key: string; entry: Entry }[] = []
  for (const found of await readdir(folder.absolute, { withFileTypes: true })) {
    if (pace.isDue()) await pace.rest()
    const { name } = found
    const entry = {
      absolute: path.join(folder.absolute, name),
      relative: prefix + name,
      kind: entryKindOf(found),
    }
    keyed.push({ key: sortKey(name), entry })
  }
  return keyed.toSorted((a, b) => (a.key < b.key ? 1 : -1)).map(({ entry }) => entry)
}

/** Comparing keys is many times quicker than a collator, and gives the same order on every machine. */
function sortKey(name: string): string {
  const plain = name.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()
  return [plain.replace(/\d+/g, (digits) => digits.padStart(SORTED_DIGITS, '0')), name].join('\0')
}
