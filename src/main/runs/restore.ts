// Undo and apply: both plan against the folder as it is now, record their intent, then act.
import { isAbsolute, posix, relative } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type ChangeRecord,
  type FileChange,
  type Restoration,
  ancestorsOf,
  identityOf,
  isLeftOutFolder,
  netChanges,
  withRenames,
} from '../../shared/log/files.ts'
import { type RunState, unappliedChanges, workFolderOf } from '../../shared/log/state.ts'
import { digest } from '../workspace/digest.ts'
import { type Plan, reversed } from '../guards/undo.ts'
import { BlobWriter } from '../store/blobs.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import { Restorer } from '../snapshots/restorer.ts'
import { Scanner } from '../snapshots/scanner.ts'
import { removeTree } from '../workspace/tree.ts'
import type { Host } from './host.ts'
import { isUnsettled, requireFolder, withEndedRun, requireStep } from './reopen.ts'

export interface Confirmation {
  dryRun?: boolean
  /** From a preview. If the plan is no longer that one, nothing is done. */
  binding?: string
}

export interface UndoRequest extends Confirmation {
  toStep?: number
  onlyStep?: number
  file?: string
}

function describe({ changes, conflicts }: Plan): Restoration {
  const lines = changes.map(({ path, before, after }) => [path, identityOf(before), identityOf(after)])
  return { changes: withRenames(changes), conflicts, binding: digest(JSON.stringify([lines, conflicts])) }
}

function restorerFor(store: Store, state: RunState, root: string, fetchFrom?: string): Restorer {
  requireFolder(root)
  return new Restorer(new Scanner(root, new BlobWriter(store.blobs, state.start.run)), store.blobs, fetchFrom)
}

async function execute(
  journal: StoredJournal,
  restorer: Restorer,
  purpose: 'apply' | 'undo',
  plan: Plan,
  binding?: string,
): Promise<Plan> {
  if (binding && binding !== describe(plan).binding) {
    throw new Refusal(
      'The folder has changed since the preview, so nothing was done. Look at the new preview.',
    )
  }
  journal.record({ type: 'restore.started', purpose, changes: plan.changes })
  const made = await restorer.carryOut(plan.changes)
  return { changes: made.changes, conflicts: [...plan.conflicts, ...made.conflicts] }
}

/** A file under every name that it has had, or a folder with all that is in it. */
function namesOf(file: string, records: ChangeRecord[], root: string): (path: string) => boolean {
  const asked = posix
    .normalize((isAbsolute(file) ? relative(root, file) : file).replaceAll('\\', '/'))
    .replace(/\/$/, '')
    .normalize()
  const names = new Set(
    records.map(({ path }) => path).filter((path) => `${path.normalize()}/`.startsWith(`${asked}/`)),
  )
  if (names.size === 0)
    throw new Refusal(`The run did not change ${file}. \`nightdesk diff\` lists what it changed.`)
  const renames = [...Map.groupBy(records, ({ step }) => step).values()].flatMap(withRenames)
  for (const { from, path } of [...renames, ...renames.toReversed()]) {
    if (from && (names.has(from) || names.has(path))) names.add(from).add(path)
  }
  return (path) => names.has(path)
}

function changesToUndo(state: RunState, { toStep, onlyStep, file }: UndoRequest): FileChange[] {
  const step = onlyStep ?? toStep ?? 0
  if (toStep !== undefined && onlyStep !== undefined)
    throw new Refusal('Undo either to a step or one step alone, not both.')
  requireStep(state, step)
  const own = state.changes.filter(({ by }) => by !== 'person')
  const isWanted = file === undefined ? () => true : namesOf(file, own, state.start.task.folder)
  if (!onlyStep) return own.filter((change) => change.step > step && isWanted(change.path))
  // A folder that this step made is not in conflict for holding the work of later steps.
  const later = netChanges(own.filter((change) => change.step > step))
  const inUse = new Set(later.flatMap(({ path, after }) => (after ? ancestorsOf(path) : [])))
  return own.filter(
    (change) => change.step === step && isWanted(change.path) && (change.before || !inUse.has(change.path)),
  )
}

export function undoRun(host: Host, run: string, request: UndoRequest): Promise<Restoration> {
  return withEndedRun(host, run, async (journal) => {
    const { state } = journal
    if (state.restoring)
      throw new Refusal(`Applying this run was cut short. Finish it first, with \`nightdesk apply ${run}\`.`)
    const restorer = restorerFor(host.store, state, workFolderOf(state))
    await restorer.sweep(state.changes)
    // What an apply had to leave out never reached the folder, so there is nothing of it to take back.
    const neverApplied = new Set(state.unapplied?.changes.map(({ path }) => path))
    const plan = await restorer.plan(
      changesToUndo(state, request).filter(({ path }) => !neverApplied.has(path)),
    )
    if (request.dryRun || plan.changes.length === 0) return describe(plan)
    const made = await execute(journal, restorer, 'undo', plan, request.binding)
    journal.record({ type: 'files.changed', by: 'undo', changes: made.changes })
    return describe(made)
  })
}

/** The caller holds the lease. Running it again finishes an apply that a crash cut short. */
export async function applyStaged(
  store: Store,
  journal: StoredJournal,
  { dryRun, binding }: Confirmation = {},
): Promise<Restoration> {
  const { state } = journal
  const copy = (state.staging ?? state.unapplied)?.folder
  if (!copy) {
    throw new Refusal(
      state.start.task.staged
        ? 'This run has been applied already.'
        : 'This run was not staged: its changes are in the folder already.',
    )
  }
  const restorer = restorerFor(store, state, state.start.task.folder, copy)
  await restorer.sweep(state.restoring?.changes ?? [])
  // A copy's dependency folders are not the real ones, so only a new one is brought over.
  const wanted = unappliedChanges(state).filter(({ before }) => !isLeftOutFolder(before))
  const emptied = new Set(
    state.restoring?.changes
      .filter(({ before, after }) => before?.kind !== after?.kind)
      .map(({ path }) => path),
  )
  const steps = wanted.flatMap((change) =>
    emptied.has(change.path)
      ? [
          { ...change, after: null },
          { ...change, before: null },
        ]
      : [change],
  )
  const plan = await restorer.plan(steps.map(reversed).toReversed())
  if (dryRun) return describe(plan)

  const made = await execute(journal, restorer, 'apply', plan, binding)
  const blocked = new Set(made.conflicts.map(({ path }) => path))
  journal.record({ type: 'staging.applied', left: wanted.filter(({ path }) => blocked.has(path)) })
  if (blocked.size === 0) await removeTree(copy)
  return describe(made)
}

export function applyRun(host: Host, run: string, confirmation: Confirmation): Promise<Restoration> {
  return withEndedRun(host, run, (journal) => applyStaged(host.store, journal, confirmation))
}

/** The run's state, with the changes of a call that was in flight at a crash. */
export async function settledState(host: Host, run: string): Promise<RunState> {
  const state = host.reader.state(run)
  if (!state.ending || !isUnsettled(state) || host.store.leases.isHeld(run)) return state
  return withEndedRun(host, run, (journal) => journal.state)
}

/** Deleting the run would lose staged changes, or leave a folder half changed with nothing to finish it from. */
export async function refuseUnfinished(host: Host, run: string): Promise<void> {
  const state = await settledState(host, run)
  if (state.restoring)
    throw new Refusal(
      `Run ${run} was interrupted half-way through \`nightdesk ${state.restoring.purpose}\`. Finish that first, or add --force.`,
    )
  if (state.ending && unappliedChanges(state).length > 0)
    throw new Refusal(
      `Run ${run} has staged changes that were never applied. Keep them with \`nightdesk apply ${run}\`, or add --force to lose them.`,
    )
}
