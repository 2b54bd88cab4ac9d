// Sorting a recurring job's files into those that are new and those that are skipped.
import { existsSync } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Skipped } from '../../shared/log/events.ts'
import { contentOf } from '../../shared/log/ledger.ts'
import type { ItemRules } from '../../shared/task/checks.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { describeNewItems } from '../../shared/views/recurring.ts'
import { inputsAmong, inputsIn, matcherOf } from '../checks/items.ts'
import { onDisk } from '../snapshots/names.ts'
import type { Tree } from '../snapshots/scanner.ts'
import { hashFile } from '../store/blobs.ts'
import type { HandledBy } from '../store/handled-items.ts'
import type { Records } from '../store/reader.ts'
import { relativeTo } from '../workspace/files.ts'
import { walk } from '../workspace/walk.ts'
import { handledBy } from './handled.ts'

/** A briefing is not held up for longer, so a folder too large to look through gets no count. */
const MAX_LOOK_MS = 3 * SECOND

interface Sorted {
  fresh: string[]
  skipped: Skipped
}

async function sort(
  folder: string,
  inputs: string[],
  handled: Map<string, HandledBy>,
  isUnchanged: (item: HandledBy) => boolean | Promise<boolean>,
): Promise<Sorted> {
  // An output may match the glob too, and outlast its input.
  const outputs = new Set([...handled.values()].map(({ output }) => output))
  const sorted: Sorted = { fresh: [], skipped: { done: 0, unknown: 0, withoutOutput: 0 } }
  for (const path of inputs.filter((input) => !outputs.has(input.normalize()))) {
    const item = handled.get(path)
    if (!item || item.isRetried || !(await isUnchanged(item))) sorted.fresh.push(path)
    else {
      sorted.skipped[item.why === null ? 'done' : 'unknown'] += 1
      if (isWithoutOutput(folder, item)) sorted.skipped.withoutOutput += 1
    }
  }
  return sorted
}

const isWithoutOutput = (folder: string, { output }: HandledBy): boolean =>
  output !== null && ![output, output.normalize('NFD')].some((path) => existsSync(onDisk(folder, path)))

/** By the content that the run's first snapshot found. */
export async function sortSnapshot(
  records: Records,
  task: Task,
  taskFile: string,
  rules: ItemRules,
  tree: Tree,
): Promise<Sorted> {
  return sort(
    task.folder,
    inputsIn(rules, task.folder, tree),
    await handledBy(records, task, taskFile),
    ({ path, content }) => contentOf(tree.get(path)?.entry ?? null) === content,
  )
}

/** A file with the same size and time is taken on trust. The id of one too large to keep begins with both. */
async function looksUnchanged(folder: string, item: HandledBy): Promise<boolean> {
  const file = onDisk(folder, item.path)
  try {
    const { size, mtimeMs } = await lstat(file)
    if (item.size === null) return item.content.startsWith(`${size}-${Math.round(mtimeMs)}-`)
    return size === item.size && (mtimeMs === item.mtimeMs || (await hashFile(file)).hash === item.content)
  } catch {
    // It has gone, or cannot be read.
    return false
  }
}

/** What a start would find, at a glance. Nothing if the task has no `only_new`, or the folder cannot be looked through. */
export async function sortFolder(
  records: Records,
  task: Task,
  taskFile: string,
): Promise<Sorted | undefined> {
  const { items: rules, folder } = task
  if (!rules?.only_new) return undefined
  const handled = await handledBy(records, task, taskFile)
  const signal = AbortSignal.timeout(MAX_LOOK_MS)
  try {
    const files: string[] = []
    for await (const { kind, relative } of walk({ absolute: folder, relative: '.' }, { signal }))
      if (kind === 'file') files.push(relative)
    return await sort(folder, inputsAmong(rules, folder, files), handled, (item) => {
      signal.throwIfAborted()
      return looksUnchanged(folder, item)
    })
  } catch {
    // Out of time, or something that the start itself reports.
    return undefined
  }
}

export async function newItemsInWords(
  records: Records,
  task: Task,
  taskFile: string,
): Promise<string | undefined> {
  const sorted = await sortFolder(records, task, taskFile)
  return sorted && describeNewItems(sorted.fresh.length, sorted.skipped)
}

/** The files that were reported unknown, and that the next run would skip. */
export async function skippedUnknown(records: Records, task: Task, taskFile: string): Promise<HandledBy[]> {
  if (!task.items?.only_new) return []
  const matches = matcherOf(task.items, task.folder)
  const skipped: HandledBy[] = []
  for (const item of (await handledBy(records, task, taskFile)).values()) {
    if (item.why === null || item.isRetried || !matches(item.path)) continue
    if (await looksUnchanged(task.folder, item)) skipped.push(item)
  }
  return skipped
}

/** Has the next run take these files again; with none named, every unknown one. Returns their paths. */
export async function retryItems(
  records: Records,
  task: Task,
  taskFile: string,
  names: string[],
): Promise<string[]> {
  if (!task.items?.only_new)
    throw new Refusal(`"${task.name}" skips nothing, since it does not have items.only_new.`)
  const handled = [...(await handledBy(records, task, taskFile)).values()]
  const byPath = new Map(handled.map((item) => [item.path.normalize(), item]))
  const named = names.map((name) => {
    const item = byPath.get((relativeTo(task.folder, resolve(task.folder, name)) ?? name).normalize())
    if (item) return item
    throw new Refusal(
      `No run of "${task.name}" has dealt with ${name}. Give its present path in ${task.folder}.`,
    )
  })
  const items = names.length > 0 ? named : await skippedUnknown(records, task, taskFile)
  records.store.handled.retry(items)
  return items.map(({ path }) => path)
}
