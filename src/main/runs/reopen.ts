// Taking up a run that has ended.
import { existsSync } from 'node:fs'
import { Refusal } from '../../shared/text/errors.ts'
import { WENT_WITH_RUN } from '../../shared/log/background.ts'
import { SETUP_STEP, isSame, latestStepOf } from '../../shared/log/files.ts'
import { plural } from '../../shared/text/format.ts'
import { replay } from '../../shared/log/reducer.ts'
import { inBackground, isUnsettled, openCalls, workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { UNKNOWN_OUTCOME } from '../engine/record-call.ts'
import { StoredJournal } from '../store/journal.ts'
import type { Purpose } from '../store/leases.ts'
import { Tracker } from '../snapshots/tracker.ts'
import type { Host } from './host.ts'
import { permissionsOf } from './prepare.ts'
import { loggedJob } from './recorded-job.ts'
import { blankScanner, scannerFromLog } from './scanners.ts'
import { jobOfSetup } from './setup.ts'

export function requireFolder({ start }: RunState, folder = start.task.folder): void {
  if (existsSync(folder)) return
  const ifMoved =
    folder === start.task.folder ? `If it has moved: nightdesk relocate ${start.run} NEW_FOLDER` : undefined
  throw new Refusal(`The run's folder ${folder} is not there. Put it back, or plug in its disk.`, ifMoved)
}

/** Step 0 is the start. */
export function requireStep({ steps }: RunState, step: number): void {
  if (step > steps.length)
    throw new Refusal(`There is no step ${step}: the run has ${plural(steps.length, 'step')}.`)
}

/** The caller holds the lease. Whatever a crash left half recorded is looked up on disk and recorded. None of the user's files is touched. */
export async function reopen({ store, clock }: Host, run: string): Promise<RunState> {
  const state = replay(store.log.events(run))
  if (!isUnsettled(state)) return state
  const journal = StoredJournal.atRest(store, state, clock)
  requireFolder(state, workFolderOf(state))

  if (state.restoring?.purpose === 'undo') {
    const { changes } = state.restoring
    const scanner = blankScanner(store, run, workFolderOf(state))
    await scanner.scan(changes.map(({ path }) => path))
    // On a full disk, or on the way to another kind, a path is briefly empty. A new folder gets its mode last.
    const made = changes.flatMap(({ path, before, after }) => {
      const now = scanner.entryAt(path)
      const isOurs = isSame(now, after) || !now || (now?.kind === 'folder' && after?.kind === 'folder')
      return isOurs && !isSame(now, before) ? [{ path, before, after: now }] : []
    })
    journal.record({ type: 'files.changed', by: 'undo', changes: made, wasCutShort: true })
  }

  if (state.correcting) {
    const scanner = scannerFromLog(store, state)
    journal.record({ type: 'files.changed', by: 'run', changes: await scanner.scan(state.correcting.paths) })
    journal.record({ type: 'correction.abandoned' })
  }

  const job = loggedJob(state)
  const tracker = new Tracker(
    store,
    journal,
    permissionsOf(state.isSettingUp ? jobOfSetup(job) : job, store.home),
  )
  if (state.isSettingUp) {
    await tracker.recover({ watch: 'folder', step: SETUP_STEP })
    journal.record({ type: 'setup.ended' })
  }
  if (state.isChecking) {
    await tracker.recover({ watch: 'folder', step: latestStepOf(state) })
    journal.record({ type: 'checks.abandoned' })
  }
  for (const [name, loop] of state.loops) {
    for (const call of openCalls(loop).filter(({ started }) => started)) {
      await tracker.recover(call)
      journal.record({
        type: 'call.finished',
        loop: name || undefined,
        step: call.step,
        call: call.index,
        ...UNKNOWN_OUTCOME,
      })
    }
  }
  if (inBackground(state).length > 0) await tracker.recover({ watch: 'folder', step: latestStepOf(state) })
  for (const { id } of inBackground(state))
    journal.record({ type: 'background.ended', id, how: WENT_WITH_RUN })
  await tracker.close()
  return state
}

/** Runs `work` with the run and its folder held, so that no run or other undo can get in between. */
export async function withEndedRun<Result>(
  host: Host,
  run: string,
  work: (journal: StoredJournal) => Promise<Result> | Result,
  purpose?: Purpose,
): Promise<Result> {
  const { store, reader, clock } = host
  const lease = await store.leases.claimAfterReaders(run, reader.state(run).start.task.folder, purpose)
  try {
    const state = await reopen(host, run)
    const journal = StoredJournal.atRest(store, state, clock)
    const result = await work(journal)
    journal.keepCard()
    store.leases.forget(run)
    return result
  } finally {
    lease.release()
  }
}

/** The run's state, with the changes of a call that was in flight at a crash. */
export async function settledState(host: Host, run: string): Promise<RunState> {
  const state = host.reader.state(run)
  if (!state.ending || !isUnsettled(state) || host.store.leases.isHeld(run)) return state
  return withEndedRun(host, run, (journal) => journal.state, 'reading')
}
