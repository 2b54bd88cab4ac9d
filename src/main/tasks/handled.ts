// What a task's earlier runs did with their items, for `items.only_new`.
import { existsSync } from 'node:fs'
import { type Entry, isSame, netChanges, netOf } from '../../shared/log/files.ts'
import { type Item, contentOf } from '../../shared/log/ledger.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import { unappliedChanges } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Task } from '../../shared/task/task.ts'
import { folderOf } from '../../shared/views/folder.ts'
import { MAX_NAMED } from '../checks/checks.ts'
import { firstTree } from '../snapshots/manifest.ts'
import type { Blobs } from '../store/blobs.ts'
import type { Handled, HandledBy } from '../store/handled-items.ts'
import type { Records } from '../store/reader.ts'
import type { Store } from '../store/store.ts'
import { Pace } from '../workspace/pace.ts'
import { keptUnder } from './identity.ts'
import { savedPath } from './saved.ts'

/** An unknown item has no change of its own to take back, so it is undone with the steps around it. */
function isUndoneAt({ changes }: RunState): (step: number) => boolean {
  const undos = changes.filter(({ by }) => by === 'undo')
  if (netOf(undos).length === 0) return () => false
  const net = new Map(netChanges(changes).map(({ path, after }) => [path, after]))
  const lastStanding = changes.findLast(
    ({ by, path, after }) => by === 'run' && net.has(path) && isSame(net.get(path) ?? null, after),
  )
  return (step) => step > (lastStanding?.step ?? 0) && step < (undos.at(-1)?.step ?? 0)
}

/** The ledger counts an output once it is written, also if the last checks found fault with it. */
function faultedItems({ checks, ledger }: RunState): Set<Item> {
  const lines = checks?.results.flatMap(({ ok, detail }) => (ok ? [] : detail.split('\n'))) ?? []
  const named = new Set(lines.flatMap((line) => /^(.+?): /.exec(line)?.[1] ?? []))
  const done = ledger?.items.filter(({ status }) => status === 'done') ?? []
  const faulted = done.filter(({ output, path }) => named.has(output ?? path ?? ''))
  // A check names only so many, so then any of the others may be as bad.
  return new Set(faulted.length >= MAX_NAMED ? done : faulted)
}

export function handledIn(state: RunState, blobs: Blobs): Handled[] {
  const { ledger, changes, steps, start } = state
  if (!ledger || ledger.counts.left === ledger.counts.total) return []
  const first = firstTree(blobs, state)
  const changesAt = Map.groupBy(changes, ({ path }) => path)
  const unapplied = new Set(unappliedChanges(state).map(({ path }) => path.normalize()))
  const isUndone = isUndoneAt(state)
  const faulted = faultedItems(state)

  /** What a person saved over it afterwards is not what the run dealt with. */
  const entryOf = ({ name, path, step = 0 }: Item): Entry | null =>
    changesAt.get(path ?? '')?.findLast((change) => change.by !== 'person' || change.step < step)?.after ??
    first.get(name)?.entry ??
    null

  return ledger.items.flatMap((item) => {
    const { name, path, output, status, why, step = 0 } = item
    if (!path || status === 'left' || item.setAside || faulted.has(item)) return []
    if (status === 'unknown' && isUndone(step)) return []
    if ([name, path, output].some((one) => one && unapplied.has(one.normalize()))) return []
    const entry = entryOf(item)
    const file = entry?.kind === 'file' ? entry : undefined
    return {
      path,
      content: contentOf(entry) ?? '',
      size: file?.size ?? null,
      mtimeMs: file?.mtimeMs ?? null,
      output: (status === 'done' && output) || null,
      why: status === 'unknown' ? (why ?? '') : null,
      at: steps[step - 1]?.at ?? start.at,
    }
  })
}

/**
 * Filing the outputs or the table away undoes nothing, whether or not a preview has since seen it. So the log is
 * read without what a person did in the folder after the ending.
 */
function handledWhateverWasSeen({ log, blobs }: Store, state: RunState): Handled[] {
  const asSeen = handledIn(state, blobs)
  const { ending, changes, ledger, start } = state
  if (!ending || !changes.some(({ isAfterEnd }) => isAfterEnd) || folderOf(state).state === 'undone')
    return asSeen
  const events = [...log.events(start.run)]
  const afterEnd = events.splice(events.findLastIndex(({ type }) => type === 'run.ended') + 1 || Infinity)
  const unseen = replay(events)
  for (const event of afterEnd)
    if (event.type !== 'files.changed' || event.by !== 'person' || unseen.staging) applyEvent(unseen, event)
  // A correction starts from where a person has put the item.
  const corrected = new Set(
    ledger?.items.flatMap(({ path, recordings }) => (recordings?.at(-1)?.correction ? path : [])),
  )
  const all = [...handledIn(unseen, blobs), ...asSeen.filter(({ path }) => corrected.has(path))]
  return [...new Map(all.map((item) => [item.path, item])).values()]
}

/** Reads only the logs that have gone on since the last time: a new run, a resume, an apply or an undo. */
export async function catchUp(
  { store, reader }: Records,
  behind: ReturnType<Records['store']['handled']['behind']>,
): Promise<void> {
  const pace = new Pace()
  for (const row of behind) {
    if (!store.runs.has(row.run)) continue
    const state = row.hasItems ? reader.state(row.run) : undefined
    store.handled.keep(
      row,
      state?.seq ?? store.runs.lastSeq(row.run),
      state ? handledWhateverWasSeen(store, state) : [],
    )
    if (pace.isDue()) await pace.rest()
  }
}

/** A task is its name on its folder. A file that was moved keeps its runs; a namesake that still exists keeps its own. */
export async function handledBy(
  records: Records,
  task: Task,
  taskFile: string,
): Promise<Map<string, HandledBy>> {
  const { handled } = records.store
  const { folder } = task
  const { name, file: own } = keptUnder(records.store, task.name, savedPath(taskFile))
  await catchUp(records, handled.behind(name))
  const files = handled.filesOf(name, folder).filter((file) => file === own || !existsSync(file))
  return handled.latest(name, folder, files)
}

export const wasEntered = async (
  records: Records,
  task: Task,
  taskFile: string,
  path: string,
): Promise<boolean> => (await handledBy(records, task, taskFile)).get(path)?.why === null
