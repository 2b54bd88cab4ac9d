import { resolve } from 'node:path'
import type { Skipped } from '../../shared/log/events.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { asItems, listItems } from '../checks/items.ts'
import { loadTask } from '../tasks/task-file.ts'
import type { Model } from '../engine/model.ts'
import { adviceText } from '../engine/prompt.ts'
import { survey } from '../fields/survey.ts'
import { dangersOf } from '../tasks/briefing.ts'
import { globWarnings } from '../tasks/glob-warnings.ts'
import { handledBy } from '../tasks/handled.ts'
import { tariffFor } from '../models/prices.ts'
import { BlobWriter } from '../store/blob-writer.ts'
import { explainStoreFailure, isStoreFailure } from '../store/database.ts'
import { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import { firstSnapshot } from '../snapshots/manifest.ts'
import { Scanner, type Tree } from '../snapshots/scanner.ts'
import { adviceFor } from './advice.ts'
import { checkScriptsOf } from '../tasks/boundary.ts'
import { existingTestsOf } from '../tasks/protected-paths.ts'
import type { Host, LiveRun } from './host.ts'
import type { Job } from './job.ts'
import { type Launching, launch, newRunId } from './launch.ts'
import { settledState } from './reopen.ts'
import { sortFolder, sortSnapshot } from '../tasks/new-items.ts'
import { termsOf, withServedModel } from './terms.ts'
import { stage } from './staging.ts'
import { afterTrial, refuseOverStagedTrial, settleTrial } from '../tasks/first-items.ts'
import { followTask, noteRun } from '../tasks/saved.ts'

export const jobFrom = (taskFile: string): Job => ({ task: loadTask(taskFile), taskFile: resolve(taskFile) })

/** Starts it, and says what is doubtful in its task. */
export async function startWithWarnings(host: Host, job: Job): Promise<{ run: string; warnings: string[] }> {
  const warnings = [...dangersOf(job.task), ...(await globWarnings(job.task))]
  return { warnings, run: (await startRun(host, job)).id }
}

async function snapshotOf(store: Store, run: string, root: string, launching: Launching) {
  const blobs = new BlobWriter(store.blobs, run)
  const scanner = new Scanner(root, blobs, new Map(), launching.permissions.isPrivate)
  launching.onRefusal(() => store.blobs.collect((user) => user !== run))
  try {
    return { snapshot: await firstSnapshot(scanner, blobs), tree: scanner.tree }
  } catch (error) {
    if (!isStoreFailure(error)) throw error
    throw new Refusal(
      `Undo needs a copy of the folder in ${store.home}, and none could be made because ${explainStoreFailure(error)} Nothing was started.`,
    )
  }
}

/** A trial is there to be worked on, so it skips nothing. */
const isRecurring = ({ task, trial }: Job): boolean => !trial && task.items?.only_new === true

async function itemsOf(host: Host, job: Job, tree: Tree): Promise<{ items?: string[]; skipped?: Skipped }> {
  const { task, taskFile, rulesFolder = task.folder } = job
  if (!task.items) return {}
  if (!isRecurring(job)) {
    const items = listItems(task.items, rulesFolder, tree)
    // Whoever tries the first items again means the same ones.
    return job.trial || job.tryFirst ? { items } : afterTrial(host, task, taskFile, items, tree)
  }
  const { fresh, skipped } = await sortSnapshot(host, task, taskFile, task.items, tree)
  return { items: asItems(task.items, fresh), skipped }
}

async function looksQuiet(host: Host, { task, taskFile }: Job): Promise<boolean> {
  // A crash may have left an item finished, and the log not saying so.
  host.reader.sweep()
  for (const run of host.store.runs.unsettled())
    if (workFolderOf(host.reader.state(run)) === task.folder) await settledState(host, run)
  return (await sortFolder(host, task, taskFile))?.fresh.length === 0
}

/** Takes the model's place on a night with nothing new, which therefore needs no key and no server. */
const NO_MODEL: Model = { send: () => Promise.reject(new Error('A run with no items asks no model')) }

class NeedsModel extends Error {}

/** Throws a Refusal, with nothing recorded or spent, if the job cannot start. */
export async function startRun(host: Host, job: Job): Promise<LiveRun> {
  if (!job.trial) followTask(host, job.task, job.taskFile)
  if (!job.trial && !job.tryFirst && job.task.items) refuseOverStagedTrial(host, job.taskFile)
  if (isRecurring(job) && (await looksQuiet(host, job))) {
    try {
      return await begin(host, { ...job, model: NO_MODEL })
    } catch (error) {
      // The snapshot, which reads every byte, has found something new after all.
      if (!(error instanceof NeedsModel)) throw error
    }
  }
  return begin(host, await withServedModel(host.store, job))
}

async function begin(host: Host, job: Job): Promise<LiveRun> {
  const { store } = host
  const { program } = job
  const isQuiet = job.model === NO_MODEL
  const isStaged = job.task.staged && !isQuiet
  const run = newRunId()
  if (job.tryFirst && !job.task.items?.separately)
    throw new Refusal('Only a task with items.separately can try its first items alone.')
  const checkScripts = job.checkScripts ?? checkScriptsOf(job.task)
  const setsUp = !isQuiet && job.task.commands.setup.length > 0
  const fixed = { ...job, setsUp, checkScripts, existingTests: existingTestsOf(job.task) }
  return launch(host, run, fixed, async (launching) => {
    const tariff = tariffFor(job.task, launching.settings)
    const root = isStaged ? await stage(store.home, run, job.task.folder, launching) : job.task.folder
    const ports = await launching.openPorts(root)
    const { snapshot, tree } = await snapshotOf(store, run, root, launching)
    const { items, skipped } = await itemsOf(host, job, tree)
    if (isQuiet && items?.length) throw new NeedsModel()
    const rules = job.task.items
    const duplicates =
      rules?.fields && items?.length
        ? await survey({
            rules,
            folder: { root },
            permissions: ports.permissions,
            tree,
            items,
            handled: (await handledBy(host, job.task, job.taskFile)).values(),
          })
        : undefined
    const advice = adviceText(await adviceFor(store, job, root, ports))
    const terms = await termsOf(fixed, ports, { now: host.clock.now(), items: items?.length, advice })
    return store.db.transaction(() => {
      const journal = StoredJournal.start(
        store,
        {
          type: 'run.started',
          run,
          ...terms,
          taskFile: job.taskFile,
          tariff,
          snapshot,
          items,
          skipped,
          duplicates,
          tryFirst: job.tryFirst,
          trialOf: job.trial?.of,
          program: program && { ...program, tools: program.tools.map(({ definition }) => definition.name) },
        },
        launching.startClock(0),
      )
      if (isStaged) journal.record({ type: 'staging.started', folder: root })
      const needsProgram = program && (program.tools.length > 0 || !program.hasTaskFile)
      if (job.trial) return journal
      settleTrial(host, job.taskFile)
      noteRun(host, run, job.task, job.taskFile, needsProgram)
      return journal
    })
  })
}
