// What snapshots know of a folder's entries, and what a run's changes to them come to.
import { z } from 'zod'
import { nameOf } from '../task/checks.ts'

/** Larger files are not copied, so only a rename of one can be undone. */
export const MAX_KEPT_BYTES = 250_000_000

export const entrySchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('file'),
    hash: z.string(),
    size: z.number(),
    mode: z.number(),
    mtimeMs: z.number(),
  }),
  z.object({ kind: z.literal('link'), target: z.string() }),
  z.object({ kind: z.literal('folder'), mode: z.number() }),
  /** Known by `id`, so that it can be followed through a rename, but with no copy kept. */
  z.object({
    kind: z.literal('unkept'),
    why: z.enum(['dependencies', 'large', 'unreadable', 'special', 'no_room']),
    id: z.string(),
  }),
])
export type Entry = z.output<typeof entrySchema>
export type UnkeptReason = Extract<Entry, { kind: 'unkept' }>['why']

/** `path` is relative to the folder, with `/`. Null means that nothing is there. */
export const fileChangeSchema = z.object({
  path: z.string(),
  before: entrySchema.nullable(),
  after: entrySchema.nullable(),
})
export type FileChange = z.output<typeof fileChangeSchema>

export const ignoredSchema = z.object({
  /** The outermost path that git ignores. */
  under: z.string(),
  /** Only a `.gitignore` that the run made says so. */
  isByRun: z.literal(true).optional(),
  /** That folder was tagged as a cache before the run. */
  isCache: z.literal(true).optional(),
})
export type Ignored = z.output<typeof ignoredSchema>

/** What set-up changes is the run's to undo, but is no step's and none of the agent's work. */
export const SETUP_STEP = 0

/** For a change that no call made. A check or a guest can make one before the first step, and is not set-up. */
export const latestStepOf = ({ steps }: { steps: readonly unknown[] }): number => steps.length || 1

export interface ChangeRecord extends FileChange {
  /** `person` is whatever was found changed before a call began. It is never undone. */
  by: 'run' | 'undo' | 'person'
  /** Only the agent's and the checks' changes belong to a step; the others lie half-way between two. */
  step: number
  /** Nightdesk's own taking back of a change to a protected path. */
  isPutBack?: true
  /** A person's, found after a crash. The run may have changed the file first. */
  isAfterCrash?: true
  /** It was made while the checks ran. */
  isByCheck?: true
  /** A command was running in the background, and may have made it. */
  isAmidBackground?: true
  isBySetup?: true
  /** A person's, found while the run stood ended. */
  isAfterEnd?: true
  /** A command made it, and git ignores it. */
  ignored?: Ignored
}

/** The same for two entries exactly if one would do for the other. Times do not count. */
export function identityOf(entry: Entry | null): string {
  if (!entry) return ''
  if (entry.kind === 'file') return `file ${entry.hash} ${entry.mode}`
  // What there was no room for is known by its hash and mode, and is the same file once there is room.
  if (entry.kind === 'unkept') return `${entry.why === 'no_room' ? 'file' : 'unkept'} ${entry.id}`
  return entry.kind === 'link' ? `link ${entry.target}` : `folder ${entry.mode}`
}

export const isSame = (a: Entry | null, b: Entry | null): boolean => identityOf(a) === identityOf(b)

/** The folders that a path is in, outermost first. */
export function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))
}

/** From first to last, one change a path. */
export function netOf(changes: readonly FileChange[]): FileChange[] {
  const net = new Map<string, FileChange>()
  for (const { path, before, after } of changes)
    net.set(path, { path, before: net.has(path) ? (net.get(path)?.before ?? null) : before, after })
  return [...net.values()].filter(({ before, after }) => !isSame(before, after))
}

/** The same, leaving out what a person did. A path that is as it was starts afresh from what they make of it. */
export function netChanges(records: readonly ChangeRecord[]): FileChange[] {
  const net = new Map<string, FileChange>()
  for (const { path, before, after, by } of records) {
    const known = net.get(path)
    if (by !== 'person') net.set(path, { path, before: known ? known.before : before, after })
    else if (known && isSame(known.before, known.after)) net.delete(path)
  }
  return [...net.values()].filter(({ before, after }) => !isSame(before, after))
}

/** The same, from the folder as set-up left it. */
export const changesSinceSetup = (records: readonly ChangeRecord[]): FileChange[] =>
  netChanges(records.filter(({ isBySetup }) => !isBySetup))

export interface DescribedChange extends FileChange {
  what: 'added' | 'removed' | 'changed' | 'renamed'
  /** The old path of a rename, to which `before` then belongs. */
  from?: string
}

/** Pairs what went from one path with the same thing arriving at another. */
export function withRenames(changes: readonly FileChange[]): DescribedChange[] {
  const gone = new Map<string, FileChange[]>()
  // The first comes last, where taking it out moves few others.
  for (const change of changes.toReversed()) {
    if (change.after || change.before?.kind === 'folder') continue
    const twins = gone.get(identityOf(change.before)) ?? []
    gone.set(identityOf(change.before), twins)
    twins.push(change)
  }
  const moved = new Set<string>()
  const described = changes.map((change): DescribedChange => {
    const twins = change.before ? [] : (gone.get(identityOf(change.after)) ?? [])
    const name = nameOf(change.path)
    const next = twins.slice(-100)
    const namesake = next.findLastIndex(({ path }) => nameOf(path) === name)
    const [source] = twins.splice(namesake < 0 ? -1 : namesake - next.length, 1)
    if (!source) return { ...change, what: change.before ? (change.after ? 'changed' : 'removed') : 'added' }
    moved.add(source.path)
    return { ...change, before: source.before, what: 'renamed', from: source.path }
  })
  return described.filter(({ path }) => !moved.has(path))
}

export interface Conflict {
  path: string
  /** Completes "… was left alone, because". */
  why: string
}

/** What an undo or an apply does, or would do. */
export interface Restoration {
  changes: DescribedChange[]
  conflicts: Conflict[]
  /** A digest of the above. Passed back, it makes sure that only what was previewed is done. */
  binding: string
}

export interface Applying extends Restoration {
  /** What the staged work lacks, in a sentence: items left or unknown, or checks that have not passed. */
  unfinished: string | null
}

export const UNKEPT_WORDS: Record<UnkeptReason, string> = {
  dependencies: 'a dependency, cache or version-control folder',
  large: `a file over ${MAX_KEPT_BYTES / 1e6} MB`,
  unreadable: 'something that cannot be read',
  no_room: 'a file that Nightdesk’s disk had no room for',
  special: 'a pipe, socket or device',
}

export const isLeftOutFolder = (entry: Entry | null | undefined): boolean =>
  entry?.kind === 'unkept' && entry.why === 'dependencies'
export const isFolder = (entry: Entry | null | undefined): boolean =>
  entry?.kind === 'folder' || isLeftOutFolder(entry)
