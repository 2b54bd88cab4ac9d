// What the store takes on disk, and giving it back.
import { randomBytes } from 'node:crypto'
import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { type Storage, totalBytes } from '../../shared/api/maintenance.ts'
import { Refusal, orProblem } from '../../shared/text/errors.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { forgetScans } from '../ocr/cache.ts'
import { ocrFolder } from '../ocr/weights.ts'
import type { Store } from '../store/store.ts'
import { bytesIn, removeTree } from '../workspace/tree.ts'
import { listExamples } from '../tasks/examples.ts'
import { keepHolds } from '../tasks/holds.ts'
import { catchUp } from '../tasks/handled.ts'
import { tidyIndex } from '../review/search/indexing.ts'
import { holds } from '../workspace/files.ts'
import type { Records } from '../store/reader.ts'

/** An example is copied before its run exists, so a new copy that no run uses is not yet an orphan. */
export const NEW_COPY_MS = 10 * MINUTE

/** A folder that Nightdesk made in work/. Whatever else a person keeps there is left alone. */
interface Copy {
  path: string
  /** Null for an example. */
  stagedBy: string | null
}

function copiesIn({ home }: Store): Copy[] {
  const work = join(home, WORK_FOLDER)
  if (!existsSync(work)) return []
  const examples = listExamples().map(({ name }) => name)
  return readdirSync(work, { withFileTypes: true }).flatMap((entry) => {
    const stagedBy =
      /^(?:staged|trial)-([0-9a-f]+)-|^tmp-([0-9a-f]{12})$/.exec(entry.name)?.slice(1).find(Boolean) ?? null
    const isExample = examples.includes(/^(.+)-[A-Za-z0-9]{6}$/.exec(entry.name)?.[1] ?? '')
    if (!entry.isDirectory() || !(stagedBy || isExample)) return []
    return [{ path: join(realpathSync.native(work), entry.name), stagedBy }]
  })
}

/** The lease is asked first: a run takes it before it has a row, and keeps the row after letting go. */
const isNeeded = ({ leases, runs }: Store, run: string): boolean => leases.isHeld(run) || runs.has(run)

/** A fork of an example works elsewhere, and still reads its script from the copy. */
function usersOf(store: Store, { path, stagedBy }: Copy): string[] {
  const isInside = (place: string): boolean =>
    holds(path, existsSync(place) ? realpathSync.native(place) : place)
  const users = store.runs
    .places()
    .flatMap(({ run, folder, taskFile }) => (isInside(folder) || isInside(taskFile) ? [run] : []))
  return stagedBy && isNeeded(store, stagedBy) ? [...new Set([stagedBy, ...users])] : users
}

/** Under a lease on the copy, so that no run can start in it meanwhile. */
async function removeIfUnused(store: Store, copy: Copy): Promise<void> {
  if (usersOf(store, copy).length > 0) return
  const holder = `cleanup${randomBytes(4).toString('hex')}`
  const { value: lease } = orProblem(() => store.leases.claim(holder, copy.path))
  if (!lease) return
  try {
    if (usersOf(store, copy).length === 0) await removeTree(copy.path)
  } finally {
    lease.release()
    store.leases.forget(holder)
  }
}

export async function storageOf({ store }: Records): Promise<Storage> {
  const runs = Object.fromEntries(store.runs.bytesByRun())
  const charge = (run: string, bytes: number): void => {
    if (runs[run] !== undefined) runs[run] += bytes
  }
  for (const [run, bytes] of store.blobs.bytesByRun()) charge(run, bytes)
  let workBytes = 0
  for (const copy of copiesIn(store)) {
    const bytes = await bytesIn(copy.path)
    workBytes += bytes
    const [user, other] = usersOf(store, copy)
    if (user && !other) charge(user, bytes)
  }
  const log = join(store.home, 'nightdesk.db')
  const logBytes = (await bytesIn(log)) + (await bytesIn(`${log}-wal`))
  const snapshotBytes = await bytesIn(store.blobs.folder)
  const ocrBytes = await bytesIn(ocrFolder(store.home))
  return { home: store.home, logBytes, snapshotBytes, workBytes, ocrBytes, runs }
}

/** Removes the snapshots and the copies that no run needs. */
export async function collect(records: Records): Promise<{ freedBytes: number }> {
  const before = totalBytes(await storageOf(records))
  await removeUnneeded(records.store, [])
  return { freedBytes: Math.max(0, before - totalBytes(await storageOf(records))) }
}

async function removeUnneeded(store: Store, released: Copy[]): Promise<void> {
  const isNew = ({ path }: Copy): boolean =>
    Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < NEW_COPY_MS
  for (const copy of copiesIn(store)) {
    if (copy.stagedBy || !isNew(copy) || released.some(({ path }) => path === copy.path))
      await removeIfUnused(store, copy)
  }
  store.blobs.collect((run) => isNeeded(store, run))
  await forgetScans(store.home, (hash) => store.blobs.has(hash))
  await tidyIndex(store)
  store.db.shrink()
}

/** The task's folder is not touched, unless it is an example's copy that no other run uses. */
export async function deleteRuns(records: Records, runs: string[]): Promise<void> {
  const { store } = records
  // What they finished must not be done, and paid for, again. A run that cannot be read can still be deleted.
  await catchUp(
    records,
    store.handled.behind().filter(({ run }) => runs.includes(run)),
  ).catch(store.diagnostics.reporter('Cannot keep what a deleted run had finished'))
  const copies = copiesIn(store).filter((copy) => usersOf(store, copy).some((run) => runs.includes(run)))
  store.db.syncedTransaction(() => {
    const live = runs.find((run) => store.leases.isHeld(run))
    if (live)
      throw new Refusal(`Run ${live} is still going. Stop it first.`, `For that: nightdesk stop ${live}`)
    keepHolds(records, runs)
    for (const run of runs) {
      store.runs.remove(run)
      store.leases.forget(run)
    }
  })
  for (const run of runs) store.unsavedEndings.forget(run)
  await removeUnneeded(store, copies)
}
