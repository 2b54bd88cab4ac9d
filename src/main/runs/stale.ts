// A run is stale once the work that it had left has been done without it. Going on would pay for that again.
import { isFinish } from '../../shared/log/endings.ts'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import { contentOf } from '../../shared/log/ledger.ts'
import { isUndone, workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { netChanges } from '../../shared/log/files.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatCount, plural } from '../../shared/text/format.ts'
import { someOf } from '../../shared/views/account.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Records } from '../store/reader.ts'
import { scannerFromLog } from './scanners.ts'

const leftIn = ({ items }: Ledger): Item[] => items.filter(({ status, path }) => status === 'left' && path)

/** The task's other runs on this folder that have worked since this one began, newest first. */
function* rivalsOf({ store, reader }: Records, { start }: RunState) {
  const runs = store.tasks.runsBeside(start.run)
  for (const [place, run] of runs.entries()) {
    const isLater = place < runs.indexOf(start.run)
    if (run === start.run || !store.runs.has(run)) continue
    if (!isLater && (store.runs.cardOf(run)?.at ?? Infinity) <= start.at) continue
    const other = reader.state(run)
    const isSince = (step = 0): boolean => isLater || (other.steps[step - 1]?.at ?? 0) > start.at
    if (other.start.task.folder === start.task.folder) yield { run, other, isSince }
  }
}

/** Asks only the other runs' logs, so it is cheap. */
export function overtaken(records: Records, state: RunState): string | undefined {
  const left = state.ledger && new Set(leftIn(state.ledger).map(({ path }) => path))
  if (left ? left.size === 0 : isFinish(state.ending?.reason)) return undefined
  for (const { run, other, isSince } of rivalsOf(records, state)) {
    const done = other.ledger?.items.filter(
      ({ name, status, step }) => status === 'done' && left?.has(name) && isSince(step),
    )
    if (left && done?.length)
      return `Run ${run} has since done ${formatCount(done.length)} of the ${plural(left.size, 'item')} that this run had left.`
    const stands = isFinish(other.ending?.reason) && !isUndone(other) && netChanges(other.changes).length > 0
    if (!left && stands && isSince(other.steps.length)) return `Run ${run} has since finished this task.`
  }
  return undefined
}

/** Only items that the run never touched count: a person may well mend the one that it stumbled on. */
async function doneInFolder({ store }: Records, state: RunState, { isPrivate }: Permissions) {
  const { ledger, loops, tryFirst } = state
  if (!ledger) return undefined
  const untouched = leftIn(ledger).filter(({ name, step, wasRead }) => !step && !wasRead && !loops.has(name))
  const outputs = new Set(untouched.flatMap(({ output }) => output ?? []))
  // After a trial little is lost by starting again, so any change to an item is reason enough.
  const inputs = new Set(tryFirst ? untouched.flatMap(({ path }) => path ?? []) : [])
  if (outputs.size + inputs.size === 0) return undefined
  const scanner = scannerFromLog(store, state, workFolderOf(state), isPrivate)
  const changed = (await scanner.scan([...outputs, ...inputs]))
    .filter(({ before, after }) => contentOf(before) !== contentOf(after))
    .filter(({ path, after }) => inputs.has(path) || (after && outputs.has(path)))
    .map(({ path }) => path)
  return changed.length > 0
    ? `The folder has changed since this run ended, where it still had work to do: ${someOf(changed)}.`
    : undefined
}

export async function whyStale(
  records: Records,
  state: RunState,
  permissions: Permissions,
): Promise<string | undefined> {
  return overtaken(records, state) ?? (await doneInFolder(records, state, permissions))
}

/** The caller holds the folder's lease, so no other run can get in between. */
export async function refuseStale(
  records: Records,
  state: RunState,
  permissions: Permissions,
): Promise<void> {
  const why = await whyStale(records, state, permissions)
  if (!why) return
  throw new Refusal(
    `${why} Going on could pay for that work again and write over it, so nothing was started. If there is more to do, run the task again.`,
    `To go on regardless: nightdesk resume ${state.start.run} --anyway`,
  )
}
