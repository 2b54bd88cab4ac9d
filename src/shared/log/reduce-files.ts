// The part of the reducer that follows the folder: what changed, what the run wrote, and what was renamed.
import type { EventOf } from './events.ts'
import {
  type ChangeRecord,
  type FileChange,
  SETUP_STEP,
  isLeftOutFolder,
  isSame,
  withRenames,
} from './files.ts'
import { contentOf, followItems, judgeItemsAt } from './ledger.ts'
import { MAIN_LOOP } from './loop-state.ts'
import { markStep } from './marks.ts'
import { inBackground } from './selectors.ts'
import type { RunState } from './state.ts'

export function recordChanges(state: RunState, event: EventOf<'files.changed'>): void {
  const { by, inStep, changes, isPutBack, isAfterCrash, rewritten = [], untried = [] } = event
  const isBySetup = inStep === SETUP_STEP
  const call = inStep
    ? loopAt(state, inStep)?.calls.find(({ started, outcome }) => started && !outcome)
    : undefined
  const isAmidBackground =
    !Array.isArray(call?.watch) &&
    (inBackground(state).length > 0 || (state.isChecking && state.round.hadBackground))
  const records = changes.map((change) => ({
    ...change,
    by,
    step: inStep || state.steps.length + 0.5,
    ...(isPutBack && { isPutBack }),
    // A crash between putting a path back and recording that leaves what looks like a person's change.
    ...((isAfterCrash || (by === 'person' && state.trespasses.has(change.path))) && {
      isAfterCrash: true as const,
    }),
    ...(state.ending && by === 'person' && { isAfterEnd: true as const }),
    ...(state.isChecking && { isByCheck: true as const }),
    ...(isBySetup && { isBySetup }),
    ...(isAmidBackground && { isAmidBackground }),
  }))
  for (const record of records) state.changes.push(record)
  // No output and no item is done by what the operator's own commands write.
  const credited = isBySetup ? records.map((record) => ({ ...record, by: 'person' as const })) : records
  for (const record of credited) followWriting(state, record)
  for (const path of untried) state.ledger?.untried.add(path.normalize())
  if (state.ledger) followItems(state.ledger, credited, state.written, inStep ?? 0)
  followTrespasses(state, event)
  if (by === 'undo') Object.assign(state, { restoring: null, isHalfUndone: event.wasCutShort ?? false })
  if (by === 'undo' && state.steps.length === 0) state.setUpWith = null
  state.isChecked = false
  if (!inStep) return
  if (state.steps.length === 0 && !isAmidBackground)
    for (const path of [...rewritten, ...changes.map((change) => change.path)]) state.byproducts.add(path)
  for (const path of rewritten) if (!state.written.has(path.normalize())) state.touched.add(path.normalize())
  countAsWritten(state, rewritten, inStep)
  countRenames(state, changes, inStep)
  if (changes.length > 0) markStep(state, inStep, 'changed')
  if (isAmidBackground && !call) for (const { path } of changes) state.backgroundFiles.add(path)
  if (Array.isArray(call?.watch)) for (const { path } of changes) state.byproducts.delete(path)
  const isWork = ({ path, after }: FileChange): boolean =>
    !isLeftOutFolder(after) &&
    !state.trespasses.has(path) &&
    !state.byproducts.has(path) &&
    !(isAmidBackground && state.backgroundFiles.has(path))
  if (call && !isPutBack && !state.isChecking && changes.some(isWork))
    call.hasChangedFiles = state.hasChangedFiles = true
}

export function finishApply(state: RunState, event: EventOf<'staging.applied'>): void {
  const { left: changes, inTheWay = [], editedInCopy = [] } = event
  const folder = (state.staging ?? state.unapplied)?.folder
  const inCopy = [...(state.unapplied?.inCopy ?? state.changes), ...editedInCopy]
  state.unapplied = folder && changes.length > 0 ? { folder, changes, inCopy, inTheWay } : null
  // What was not brought over is not in the folder to be put back.
  state.trespasses.clear()
  state.staging = state.restoring = null
  if (state.ending && !state.unapplied) state.ending.isAppliedSince = true
}

/** One stands until its path is as it was, or a person has made the path their own. */
function followTrespasses({ trespasses }: RunState, event: EventOf<'files.changed'>): void {
  const named = new Set(event.trespasses)
  for (const { path, before, after } of event.changes) {
    const first = trespasses.get(path) ?? (named.has(path) ? { before } : undefined)
    if (!first) continue
    if (event.by === 'person' || isSame(first.before, after)) trespasses.delete(path)
    else trespasses.set(path, { path, before: first.before, after })
  }
}

function followWriting({ written, originals }: RunState, { path, before, after, by }: ChangeRecord): void {
  const spelt = path.normalize()
  const content = contentOf(after)
  if (by === 'run' && !originals.has(spelt)) originals.set(spelt, contentOf(before))
  if (!content || (by === 'undo' && content === originals.get(spelt))) written.delete(spelt)
  // A new mode alone is no writing.
  else if (by !== 'person' && content !== contentOf(before)) written.set(spelt, content)
}

/** Tonight's output may be the same as yesterday's to the byte, and is still tonight's work. */
export function countAsWritten(state: RunState, paths: readonly string[], step: number): void {
  const unchanged = paths.filter((path) => !state.written.has(path.normalize()))
  if (unchanged.length === 0) return
  for (const path of unchanged) state.written.set(path.normalize(), null)
  if (state.ledger) judgeItemsAt(state.ledger, unchanged, state.written, step)
  state.isChecked = false
}

const loopAt = ({ loops, steps }: RunState, step: number) => loops.get(steps[step - 1]?.loop ?? MAIN_LOOP)

function countRenames(state: RunState, changes: FileChange[], step: number): void {
  const streaks = loopAt(state, step)?.streaks
  for (const { what, from, path, before, after } of withRenames(changes)) {
    if (what === 'removed') state.renames.delete(path)
    if (!from) continue
    const steps = [...(state.renames.get(from) ?? []), step]
    state.renames.delete(from)
    // A rename keeps a file's time. A build that writes the same bytes in a new place does not.
    if (before?.kind !== 'file' || after?.kind !== 'file' || before.mtimeMs !== after.mtimeMs) continue
    state.renames.set(path, steps)
    if (streaks && steps.length > (streaks.mostRenamed?.steps.length ?? 0))
      streaks.mostRenamed = { path, steps }
  }
}
