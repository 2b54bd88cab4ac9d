// What the first few items, tried alone, leave for the task's next run.
import type { Skipped } from '../../shared/log/events.ts'
import { unseenFlags } from '../../shared/log/flags.ts'
import { contentOf } from '../../shared/log/ledger.ts'
import type { RunState } from '../../shared/log/state.ts'
import { isTableOf } from '../../shared/task/checks.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { folderNeeds } from '../../shared/views/summary.ts'
import type { Tree } from '../snapshots/scanner.ts'
import type { Records } from '../store/reader.ts'
import { handledIn } from './handled.ts'
import { lastRunOf } from './holds.ts'
import { savedPath } from './saved.ts'

const goalOf = ({ folder, items }: Task): string =>
  JSON.stringify([folder, items?.produces, items?.renamed_to, items?.fields, items?.rename, items?.table])

/** The last run of the task that finished any item, if that was a trial which nobody has gone on from. */
function openTrialOf({ store, reader }: Records, taskFile: string): RunState | undefined {
  for (const run of store.tasks.runsOf(savedPath(taskFile))) {
    const state = store.runs.has(run) ? reader.state(run) : undefined
    if (!state?.ledger) return undefined
    if (!state.ledger.items.some(({ status, step }) => status === 'done' && step)) continue
    return state.tryFirst && state.ledger.counts.left > 0 ? state : undefined
  }
  return undefined
}

/** Leaves out what an open trial finished, as long as that stands in the folder and the goal is the same. */
export function afterTrial(
  records: Records,
  task: Task,
  taskFile: string,
  items: string[],
  tree: Tree,
): { items: string[]; skipped?: Skipped } {
  const trial = openTrialOf(records, taskFile)
  if (!trial || goalOf(trial.start.task) !== goalOf(task)) return { items }
  const isThere = (path: string): boolean => tree.has(path) || tree.has(path.normalize('NFD'))
  const rules = task.items
  // Without the table, their rows are gone.
  if (rules?.table && ![...tree.keys()].some((path) => isTableOf(rules, path))) return { items }
  const finished = handledIn(trial, records.store.blobs).filter(
    ({ path, content, output, why }) =>
      why === null && contentOf(tree.get(path)?.entry ?? null) === content && (!output || isThere(output)),
  )
  const paths = new Set(finished.map(({ path }) => path))
  const rest = items.filter((path) => !paths.has(path))
  if (rest.length === items.length) return { items }
  const written = [...trial.written.keys()].filter(isThere)
  return { items: rest, skipped: { done: items.length - rest.length, unknown: 0, withoutOutput: 0, written } }
}

/** The next run would not find a staged trial's work in the folder, and would pay for it again. */
export function refuseOverStagedTrial(records: Records, taskFile: string): void {
  const { card, hold } = lastRunOf(records, savedPath(taskFile))
  if (hold?.kind !== 'waits' || !card?.awaitsGoAhead || !card.staged) return
  throw new Refusal(
    `Run ${card.run} did the first items on a copy, so a new run would do them again. Go on with that run, or first apply or undo its changes.`,
  )
}

/** Starting the task again, or leaving it to its schedule, is the decision that its last trial waited for. */
export function settleTrial({ store, reader }: Records, taskFile: string): void {
  const run = store.tasks.lastRunOf(savedPath(taskFile))?.run
  if (!run || store.runs.cardOf(run)?.awaitsGoAhead === false) return
  const card = reader.cards().find((one) => one.run === run)
  // Its flags and changes still need a look.
  if (card?.awaitsGoAhead && !folderNeeds(card) && unseenFlags(card).length === 0)
    store.runs.setDismissed(run, true)
}
