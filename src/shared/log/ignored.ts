// Which of a run's changes are folded away in review, as the by-products of its commands.
import { nameOf } from '../task/checks.ts'
import { formatList, plural } from '../text/format.ts'
import { standingChanges } from './by-hand.ts'
import {
  type ChangeRecord,
  type DescribedChange,
  type Entry,
  isFolder,
  isLeftOutFolder,
  withRenames,
} from './files.ts'

export const BYTECODE_FOLDER = '__pycache__'
/** Up to so many doubtful changes under one ignored path are shown like any other. */
const MOST_UNFOLDED = 3

export interface ReviewedChange extends DescribedChange {
  /** The ignored file or folder under which it is folded away. */
  fold?: string
  /** Set-up made it, and the agent left it so. */
  isBySetup?: true
}

export interface Fold {
  path: string
  /** Such as "12 files added and 1 file removed". */
  why: string
}

/** Python makes it again whenever it is missing. */
export const isBytecodeFolder = (path: string, entry: Entry | null | undefined): boolean =>
  isLeftOutFolder(entry) && nameOf(path) === BYTECODE_FOLDER

const isOfFile = ({ before, after }: DescribedChange): boolean => !isFolder(after ?? before)

/** Whether either end of a change is at or in one of `places`. With none, any is. */
export const isAmong =
  (places: readonly string[]) =>
  ({ path, from = path }: { path: string; from?: string }): boolean =>
    places.length === 0 ||
    places.some(
      (place) =>
        place === '.' ||
        [path, from].some((end) => `${end}/`.normalize().startsWith(`${place}/`.normalize())),
    )

/**
 * A cache, and a new file that was ignored from the start, are always folded. It is doubtful to change an ignored
 * file that was there, such as `.env`, or to make a folder that ignores itself, so those are folded only in
 * bulk. `places` narrows the changes, and one that is itself ignored is not folded.
 */
export function reviewChanges(
  records: readonly ChangeRecord[],
  places: readonly string[] = [],
): { changes: ReviewedChange[]; folds: Fold[] } {
  const marks = new Map<string, ChangeRecord['ignored']>()
  for (const { path, by, ignored } of records)
    if (by === 'run' && (!marks.has(path) || !ignored)) marks.set(path, ignored)
  const changes: ReviewedChange[] = withRenames(standingChanges(records)).filter(isAmong(places))
  const worked = new Set(
    records.flatMap(({ path, by, isBySetup }) => (by === 'run' && !isBySetup ? path : [])),
  )
  const setUp = new Set(
    records.flatMap(({ path, isBySetup }) => (isBySetup && !worked.has(path) ? path : [])),
  )
  for (const change of changes)
    if (setUp.has(change.path) && setUp.has(change.from ?? change.path)) change.isBySetup = true
  const groups = Map.groupBy(changes, ({ path, from = path, before, after }) => {
    if (isBytecodeFolder(path, after ?? before)) return `${path}/`
    return marks.get(from) && marks.get(path)?.under
  })

  const isByRun = ({ path }: ReviewedChange): boolean => marks.get(path)?.isByRun === true
  const isPlain = (change: ReviewedChange): boolean =>
    isBytecodeFolder(change.path, change.after ?? change.before) ||
    marks.get(change.path)?.isCache === true ||
    (change.what === 'added' && !isByRun(change))
  const ranked = [...groups].flatMap(([path, group]) => {
    if (path === undefined || places.some((place) => isAmong([path.replace(/\/$/, '')])({ path: place })))
      return []
    const doubts = group.filter((change) => isOfFile(change) && !isPlain(change)).length
    const folded = doubts > MOST_UNFOLDED ? group : group.filter(isPlain)
    for (const change of folded) change.fold = path
    const remark = folded.some(isByRun) ? ', and ignored by a .gitignore that the run made' : ''
    return folded.length > 0 ? { path, why: countsOf(folded) + remark, doubts } : []
  })
  const folds = ranked.toSorted((a, b) => b.doubts - a.doubts).map(({ path, why }) => ({ path, why }))
  return { changes, folds }
}

/** Changes are counted by the file. The folders that hold them count only where there is no file. */
export const countChanges = (changes: readonly DescribedChange[]): number =>
  changes.filter(isOfFile).length || changes.length

export function countsOf(changes: DescribedChange[], noun = 'file'): string {
  const files = changes.filter(isOfFile)
  if (files.length === 0) return `a folder ${changes[0]?.what}`
  return formatList(
    [...Map.groupBy(files, ({ what }) => what)].map(([what, some]) => `${plural(some.length, noun)} ${what}`),
  )
}

/** The files that are listed one by one, and the others in words, such as "40 ignored files added". */
export function filesToList(changes: ReviewedChange[]): { files: ReviewedChange[]; ignored: string | null } {
  const { files = [], folded } = Object.groupBy(changes.filter(isOfFile), ({ fold }) =>
    fold ? 'folded' : 'files',
  )
  return { files, ignored: folded ? countsOf(folded, 'ignored file') : null }
}
