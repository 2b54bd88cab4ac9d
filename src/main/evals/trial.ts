// One run on a copy of its task's folder, which asks nobody, pages nobody and remembers nothing.
import { join } from 'node:path'
import { checkScriptsOf, permissionsFor } from '../tasks/boundary.ts'
import type { Host, LiveRun } from '../runs/host.ts'
import type { Job, TrialSetting } from '../runs/job.ts'
import { copyFolder, newWorkFolder } from '../runs/staging.ts'
import { startRun } from '../runs/start.ts'
import { removeTree } from '../workspace/tree.ts'

/** The caller holds a lease by the name `trial.of`. The copy lasts until `watch` is over; its snapshots stay. */
export async function withTrial<Result>(
  host: Host,
  job: Job,
  trial: TrialSetting,
  watch: (run: LiveRun) => Promise<Result>,
): Promise<Result> {
  const { task, taskFile } = job
  const folder = await newWorkFolder(host.store.home, `trial-${trial.of}-`)
  try {
    await copyFolder(task.folder, folder, permissionsFor(task, taskFile, host.store.home))
    const run = await startRun(host, {
      ...job,
      task: { ...task, folder, staged: false, notify: {}, hooks: { ...task.hooks, on_stop: [] } },
      rulesFolder: task.folder,
      checkScripts: checkScriptsOf(task),
      trial,
    })
    return await watch(run).finally(() => run.done)
  } finally {
    await removeTree(folder)
  }
}

/** Marks an eval or a drill as alive for other processes, and keeps its copies from being collected. */
export async function whileHolding<Result>(
  { store }: Host,
  id: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const lease = store.leases.claim(id, join(store.home, 'leases', id))
  try {
    return await work()
  } finally {
    lease.release()
    store.leases.forget(id)
  }
}
