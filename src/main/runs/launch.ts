// What starting, forking and resuming share: take the lease, get ready, and give it all back on a refusal.
import { randomBytes } from 'node:crypto'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { loadSettings } from '../config/settings-file.ts'
import { WorkTimer } from '../engine/work-timer.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { StoredJournal, Timestamp } from '../store/journal.ts'
import { unmasked } from '../paging/routes.ts'
import { Tracker } from '../snapshots/tracker.ts'
import { type RunPorts, openPorts } from './ports.ts'
import type { Host, LiveRun } from './host.ts'
import type { Job } from './job.ts'
import { permissionsOf, prepare } from './prepare.ts'
import { jobAfterSetup, jobOfSetup, termsAfterSetup } from './setup.ts'
import { type Equipped, supervise } from './supervise.ts'

export const newRunId = (): string => randomBytes(6).toString('hex')

export interface Launching {
  settings: Settings
  permissions: Permissions
  /** Starts the run's sandbox and servers on the folder where its files are. */
  openPorts(root: string): Promise<RunPorts>
  /** Starts the run's clock from this much working time. */
  startClock(workedMs: number): Timestamp
  /** Something to clear away if the run does not start after all. */
  onRefusal(undo: () => unknown): void
}

/** `begin` gets the folder and the log ready. A Refusal from it leaves nothing behind, and nothing spent. */
export async function launch(
  host: Host,
  run: string,
  job: Job,
  begin: (launching: Launching) => Promise<StoredJournal>,
): Promise<LiveRun> {
  const { store, clock } = host
  const settings = loadSettings(store.home)
  const notify = unmasked(store, run, job.task.notify)
  const prepared = await prepare(host, { ...job, task: { ...job.task, notify } }, settings)
  const lease = await store.leases.claimAfterReaders(run, job.task.folder)
  const undos: (() => unknown)[] = [() => lease.release()]
  let ports: RunPorts | undefined
  let timer: WorkTimer | undefined
  let snapshots: Tracker | undefined
  const open = (root: string, own: Job, permissions = permissionsOf(own, store.home)): Promise<RunPorts> =>
    openPorts(host, run, own, { ...prepared, permissions }, root, (path) =>
      Boolean(snapshots?.wasSavedOver(path)),
    )
  async function equip(journal: StoredJournal): Promise<Equipped> {
    const { state } = journal
    const own = jobAfterSetup(job, state)
    const opened = await open(workFolderOf(state), own)
    snapshots = new Tracker(store, journal, opened.permissions)
    return { ports: opened, snapshots, terms: await termsAfterSetup(own, opened, state) }
  }
  try {
    store.unsavedEndings.reserveSpace()
    const journal = await begin({
      settings,
      permissions: prepared.permissions,
      async openPorts(root) {
        const opened = await (job.setsUp
          ? open(root, jobOfSetup(job))
          : open(root, job, prepared.permissions))
        undos.push(() => opened.close())
        return (ports = opened)
      },
      startClock(workedMs) {
        const started = (timer = new WorkTimer(() => clock.awakeMs(), workedMs))
        return () => ({ at: clock.now(), workedMs: started.read() })
      },
      onRefusal: (undo) => undos.push(undo),
    })
    if (!ports || !timer) throw new Error('A run began without its tools or its clock')
    snapshots = new Tracker(store, journal, ports.permissions)
    return supervise(host, {
      journal,
      lease,
      ports,
      timer,
      quiet: job.trial !== undefined,
      notify,
      snapshots,
      equip: job.setsUp ? () => equip(journal) : undefined,
    })
  } catch (error) {
    for (const undo of undos.toReversed()) await Promise.allSettled([Promise.resolve().then(undo)])
    throw error
  }
}
