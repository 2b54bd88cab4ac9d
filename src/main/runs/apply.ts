// Brings a staged copy's changes over to the task's folder. Everything is written before anything is touched.
import { existsSync, renameSync } from 'node:fs'
import {
  type Applying,
  type FileChange,
  type Restoration,
  ancestorsOf,
  isFolder,
  isLeftOutFolder,
  netOf,
  withRenames,
} from '../../shared/log/files.ts'
import { unappliedChanges } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { summaryOf } from '../../shared/views/summary.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { lineageIn } from '../guards/lineage.ts'
import { NO_PAST, type Past, type Plan, reversed } from '../guards/undo.ts'
import { firstTree, treeOf } from '../snapshots/manifest.ts'
import { findMoved } from '../snapshots/moved.ts'
import { onDisk } from '../snapshots/names.ts'
import { sweepArrivals } from '../snapshots/restorer.ts'
import { Scanner } from '../snapshots/scanner.ts'
import { aroundCaches } from '../snapshots/tool-caches.ts'
import { BlobWriter } from '../store/blob-writer.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import { removeTree } from '../workspace/tree.ts'
import { countsInCopy, noteHandEdits } from './hand-edits.ts'
import type { Host } from './host.ts'
import { withEndedRun } from './reopen.ts'
import { type Confirmation, asRestoration, requireAsPreviewed, restorerFor } from './restore.ts'

/** Each call gives what a person has changed in the copy, wherever it now is, since it was last looked at. */
function handEditsOf({ blobs }: Store, state: RunState): (copy: string) => Promise<FileChange[]> {
  const { start, changes, unapplied } = state
  const counts = countsInCopy(state)
  const tree = treeOf(blobs, { start, changes: unapplied?.inCopy ?? changes })
  const writer = new BlobWriter(blobs, start.run)
  return async (copy) =>
    (existsSync(copy) ? await new Scanner(copy, writer, tree).scan('folder') : []).filter(counts)
}

async function pastOf({ blobs }: Store, state: RunState, wanted: FileChange[]): Promise<Past> {
  const { folder } = state.start.task
  const gone = wanted.filter(({ path, before }) => before && !existsSync(onDisk(folder, path)))
  const known = gone.length > 0 ? firstTree(blobs, state) : undefined
  const due = new Set(wanted.map(({ path }) => path))
  const moved = await findMoved(folder, gone, (path) => due.has(path) || Boolean(known?.has(path)))
  const namesOf = lineageIn(state.changes.slice(state.staging?.firstChange), wanted)
  const written = new Set(wanted.flatMap(({ path, after }) => (after ? path : [])))
  const inTheWay = new Set(state.unapplied?.inTheWay)
  const wouldDouble = (path: string): boolean =>
    moved.has(path) && !inTheWay.has(path) && [...namesOf(path)].some((name) => written.has(name))
  // A path is empty on its way to another kind, and once a person has moved a reported conflict aside.
  const mayBeEmpty = new Set(
    [
      ...(state.restoring?.changes.filter(({ before, after }) => before?.kind !== after?.kind) ?? []),
      ...(state.unapplied?.changes.filter(({ path }) => !wouldDouble(path)) ?? []),
    ].map(({ path }) => path),
  )
  return {
    ...NO_PAST,
    namesOf,
    movedTo: (path) => moved.get(path),
    mayFill: (path) => mayBeEmpty.has(path),
  }
}

/** What is due to go may be the input of a file that cannot be written, so it stays, unless it is in the way. */
function withoutEarlyRemovals({ changes, conflicts }: Plan, wanted: FileChange[]): Plan {
  const written = new Set(wanted.flatMap(({ path, after }) => (after && !isFolder(after) ? path : [])))
  const unwritten = conflicts.find(({ path }) => written.has(path))
  if (!unwritten) return { changes, conflicts }
  const held = new Set(
    withRenames(changes).flatMap(({ what, path }) =>
      what === 'removed' && !ancestorsOf(path).some((folder) => written.has(folder)) ? path : [],
    ),
  )
  const why = `${unwritten.path} had to be written first`
  return {
    changes: changes.filter(({ path }) => !held.has(path)),
    conflicts: [...conflicts, ...[...held].map((path) => ({ path, why }))],
  }
}

/** The copy has this name from the last look at it until it is removed, so that nobody can save into it unseen. */
const closing = (copy: string): string => `${copy}-closing`

function reopenCopy(copy: string): void {
  if (existsSync(closing(copy)) && !existsSync(copy)) renameSync(closing(copy), copy)
}

/** The caller holds the lease. Running it again finishes an apply that a crash cut short. */
export async function applyStaged(
  store: Store,
  journal: StoredJournal,
  { dryRun, binding }: Confirmation = {},
): Promise<Restoration> {
  const { state } = journal
  const { folder, staged } = state.start.task
  const copy = (state.staging ?? state.unapplied)?.folder
  if (!copy) {
    throw new Refusal(
      staged
        ? 'This run has been applied already.'
        : 'This run was not staged: its changes are in the folder already.',
    )
  }
  const restorer = restorerFor(store, state, folder, { fetchFrom: copy })
  reopenCopy(copy)
  const handEdits = handEditsOf(store, state)
  const early = await handEdits(copy)
  // A copy's dependency folders are not the real ones, so only a new one is brought over.
  const wanted = netOf([...unappliedChanges(state), ...early]).filter(
    ({ before }) => !isLeftOutFolder(before),
  )
  const past = await pastOf(store, state, wanted)
  const planned = await aroundCaches(folder, wanted, (some) => restorer.plan(some.map(reversed), past))
  const plan = withoutEarlyRemovals(planned, wanted)
  if (dryRun) return asRestoration(plan)

  requireAsPreviewed(plan, binding)
  await sweepArrivals(folder, wanted)
  await restorer.prepare(plan.changes)
  journal.record({ type: 'restore.started', purpose: 'apply', changes: plan.changes })
  const made = await restorer.carryOut(plan.changes)
  const conflicts = [...plan.conflicts, ...made.conflicts]
  const done = new Set(made.changes.map(({ path }) => path))
  // A path can be left out for another's sake, with no conflict of its own.
  const skipped = made.conflicts.length > 0 ? plan.changes.filter(({ path }) => !done.has(path)) : []
  const failed = new Set([...[...conflicts, ...skipped].map(({ path }) => path), ...(planned.held ?? [])])
  const isClosing = conflicts.length === 0 && existsSync(copy)
  if (isClosing) renameSync(copy, closing(copy))
  try {
    const late = await handEdits(isClosing ? closing(copy) : copy)
    if (late.length > 0) reopenCopy(copy)
    conflicts.push(...late.map(({ path }) => ({ path, why: 'it was edited in the staged copy just now' })))
    const left = netOf([...wanted.filter(({ path }) => failed.has(path)), ...late])
    const inTheWay = planned.conflicts.flatMap(({ path }) => (existsSync(onDisk(folder, path)) ? path : []))
    const forNextTime = left.length > 0 && { inTheWay, editedInCopy: [...early, ...late] }
    journal.record({ type: 'staging.applied', left, ...forNextTime })
  } catch (error) {
    reopenCopy(copy)
    throw error
  }
  if (conflicts.length === 0) await removeTree(closing(copy))
  return asRestoration({ changes: made.changes, conflicts })
}

export function applyRun(host: Host, run: string, confirmation: Confirmation): Promise<Applying> {
  return withEndedRun(host, run, async (journal) => {
    await noteHandEdits(host.store, journal)
    const { unfinished } = summaryOf(journal.state)
    const restoration = await applyStaged(host.store, journal, confirmation)
    if (!confirmation.dryRun) await noteHandEdits(host.store, journal)
    return { ...restoration, unfinished }
  })
}
