// Undo. Like apply, it plans against the folder as it is now, records its intent, then acts.
import { isAbsolute, posix, relative } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type ChangeRecord,
  type FileChange,
  type Restoration,
  ancestorsOf,
  identityOf,
  netChanges,
  withRenames,
} from '../../shared/log/files.ts'
import { isBytecodeFolder } from '../../shared/log/ignored.ts'
import { redoOf } from '../../shared/log/redo.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { type WritingTimes, writingTimesOf } from '../../shared/log/writing-times.ts'
import { isTableOf } from '../../shared/task/checks.ts'
import { sweepTemporaries } from '../workspace/atomic-write.ts'
import { digest } from '../workspace/digest.ts'
import type { PathTest } from '../guards/glob.ts'
import { lineageIn } from '../guards/lineage.ts'
import { pastOf, sincePersons } from '../guards/past.ts'
import type { Plan } from '../guards/undo.ts'
import type { Store } from '../store/store.ts'
import { isUntouchedInstall } from '../snapshots/installs.ts'
import { type Means, Restorer, sweepArrivals } from '../snapshots/restorer.ts'
import { aroundCaches } from '../snapshots/tool-caches.ts'
import { noteHandEdits } from './hand-edits.ts'
import type { Host } from './host.ts'
import { callOffResume } from './interrupted.ts'
import { requireFolder, requireStep, withEndedRun } from './reopen.ts'
import { blankScanner } from './scanners.ts'

export interface Confirmation {
  dryRun?: boolean
  /** From a preview. If the plan is no longer that one, nothing is done. */
  binding?: string
}

interface UndoRequest extends Confirmation {
  toStep?: number
  onlyStep?: number
  file?: string
  /** Takes back the undos instead. */
  redo?: boolean
}

export function asRestoration({ changes, conflicts }: Plan): Restoration {
  const lines = changes.map(({ path, before, after }) => [path, identityOf(before), identityOf(after)])
  return { changes: withRenames(changes), conflicts, binding: digest(JSON.stringify([lines, conflicts])) }
}

export function restorerFor(store: Store, state: RunState, root: string, means?: Means): Restorer {
  requireFolder(state, root)
  return new Restorer(blankScanner(store, state.start.run, root), store.blobs, means)
}

export function requireAsPreviewed(plan: Plan, binding?: string): void {
  if (binding && binding !== asRestoration(plan).binding)
    throw new Refusal(
      'The folder has changed since the preview, so nothing was done. Look at the new preview.',
    )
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
    throw new Refusal(`The run did not change ${file}.`, '`nightdesk diff` lists what it changed.')
  const renames = [...Map.groupBy(records, ({ step }) => step).values()].flatMap(withRenames)
  for (const { from, path } of [...renames, ...renames.toReversed()]) {
    if (from && (names.has(from) || names.has(path))) names.add(from).add(path)
  }
  const lineage = lineageIn(records)
  for (const others of new Set([...names].map(lineage))) for (const name of others) names.add(name)
  return (path) => names.has(path)
}

function changesToRedo(state: RunState): ChangeRecord[] {
  const { records, overtaken } = redoOf(state)
  if (overtaken)
    throw new Refusal(
      overtaken.why,
      `To put the folder back as it was after step ${overtaken.step}: nightdesk undo ${state.start.run} --to-step ${overtaken.step}`,
    )
  return records
}

function changesToUndo(state: RunState, { toStep, onlyStep, file, redo }: UndoRequest): ChangeRecord[] {
  if (redo && (toStep ?? onlyStep ?? file) !== undefined)
    throw new Refusal('A redo takes no step and no file.')
  if (redo) return changesToRedo(state)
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

function installsOf(store: Store, state: RunState): PathTest {
  // What has no copy and has left its place may have been moved into one.
  const hasLoss = netChanges(state.changes).some(
    ({ path, before }) => before?.kind === 'unkept' && !isBytecodeFolder(path, before),
  )
  let times: WritingTimes | undefined
  return (path) =>
    !hasLoss &&
    isUntouchedInstall(
      workFolderOf(state),
      path,
      (times ??= writingTimesOf(store.log.events(state.start.run))),
    )
}

export function undoRun(host: Host, run: string, request: UndoRequest): Promise<Restoration> {
  return withEndedRun(host, run, async (journal) => {
    const { state } = journal
    if (state.restoring)
      throw new Refusal(
        'Applying this run was cut short. Finish it first.',
        `For that: nightdesk apply ${run}`,
      )
    // Later steps may have added to what one step installed.
    const isInstall = request.onlyStep ? undefined : installsOf(host.store, state)
    const restorer = restorerFor(host.store, state, workFolderOf(state), { isInstall })
    await noteHandEdits(host.store, journal)
    const past = pastOf(state.changes, request.file !== undefined)
    // What an apply had to leave out never reached the folder, so there is nothing of it to take back.
    const neverApplied = new Set(state.unapplied?.changes.flatMap(({ path }) => [...past.namesOf(path)]))
    const wanted = changesToUndo(state, request).filter(({ path }) => !neverApplied.has(path))
    const { records, conflicts: interrupted } = sincePersons(wanted, state.changes, past.namesOf)
    const planFor = (some: FileChange[]) => restorer.plan(some, past)
    const plan = await (request.file ? planFor(records) : aroundCaches(workFolderOf(state), records, planFor))
    const named = new Set(plan.conflicts.map(({ path }) => past.namesOf(path)))
    plan.conflicts.push(...interrupted.filter(({ path }) => !named.has(past.namesOf(path))))
    // A step that recorded an item gave it a name and a row, which go together.
    const rules = state.ledger?.rules
    if (request.onlyStep && rules && plan.conflicts.some(({ path }) => isTableOf(rules, path)))
      plan.changes = []
    if (request.dryRun) return asRestoration(plan)
    callOffResume(host.store, state)
    await sweepArrivals(workFolderOf(state), state.changes)
    await sweepTemporaries(workFolderOf(state), state.cutWrites)
    if (plan.changes.length === 0 && !state.isHalfUndone) return asRestoration(plan)
    requireAsPreviewed(plan, request.binding)
    journal.record({ type: 'restore.started', purpose: 'undo', changes: plan.changes })
    const { changes, conflicts } = await restorer.carryOut(plan.changes)
    journal.record({ type: 'files.changed', by: 'undo', changes })
    return asRestoration({ changes, conflicts: [...plan.conflicts, ...conflicts] })
  })
}
