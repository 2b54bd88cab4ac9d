// Sees a run through to its ending, whatever happens to it.
import type { Ending } from '../../shared/log/endings.ts'
import type { SetupTerms } from '../../shared/log/events.ts'
import { showInvisible } from '../../shared/text/format.ts'
import { type Summary, summaryOf } from '../../shared/views/summary.ts'
import type { Notify } from '../../shared/task/task.ts'
import { Background } from '../engine/background.ts'
import { Halter } from '../engine/halter.ts'
import { onTheClock, runToEnding } from '../engine/drivers.ts'
import type { Ports } from '../engine/ports.ts'
import { type Setup, setUp } from '../engine/setup.ts'
import { runShell } from '../sandbox/run-shell.ts'
import type { WorkTimer } from '../engine/work-timer.ts'
import { explainFailure } from '../store/database.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Lease } from '../store/leases.ts'
import type { Tracker } from '../snapshots/tracker.ts'
import type { RunPorts } from './ports.ts'
import { errorEnding, MailboxOperator } from './operator.ts'
import { ValueChecker } from '../evidence/checker.ts'
import type { Host, LiveRun } from './host.ts'
import { Pager } from '../paging/pager.ts'
import { queueEnding } from '../paging/routes.ts'
import { assumeEnding } from '../store/reader.ts'
import { applyStaged } from './apply.ts'
import { tmpFolderOf } from './sandboxing.ts'
import { removeTree } from '../workspace/tree.ts'
import { someOf } from '../../shared/views/account.ts'

const URGENT = new Set<Ending['reason']>(['stopped', 'interrupted', 'error'])

export interface Equipped {
  ports: RunPorts
  snapshots: Tracker
  terms: SetupTerms
}

export interface Launch extends Omit<Equipped, 'terms'> {
  /** If set-up is due, the ports and snapshots are for that, and this gives the run's own afterwards. */
  equip?: () => Promise<Equipped>
  timer: WorkTimer
  journal: StoredJournal
  lease: Lease
  /** Pass `job.task.notify`: the journal's copy has its addresses masked. */
  notify: Notify
  /** No pages, heartbeat or system notifications. */
  quiet: boolean
}

export function supervise(host: Host, launch: Launch): LiveRun {
  const { journal, lease, timer, equip, notify, quiet } = launch
  let { ports, snapshots } = launch
  const id = journal.state.start.run
  const pager = new Pager(host, journal, notify, quiet)
  const halter = new Halter()
  const operator = new MailboxOperator(host, journal, halter, ports.redactor)

  const { diagnostics } = host.store
  const { provider, model } = journal.state.start.task
  diagnostics.write(
    `Run ${id} began on ${provider} with ${model}, on Node ${process.versions.node} for ${process.platform}.`,
  )
  journal.onEvent((event) => {
    if (event.type === 'attempt.failed') diagnostics.write(`Run ${id}: ${event.error}`)
    if (event.type === 'run.ended') diagnostics.write(`Run ${id} ended ${event.reason}.`)
  })

  const setup: Setup | undefined = equip && {
    run: async (command, options) =>
      runShell(await ports.sandbox(), command, { ...options, clock: host.clock, role: 'command' }),
    async equip() {
      await ports.close()
      const equipped = await equip()
      ports = equipped.ports
      snapshots = equipped.snapshots
      return equipped.terms
    },
  }

  async function drive(evidence: ValueChecker, background: Background): Promise<Ending> {
    const all = (): Ports => ({
      ...ports,
      journal,
      snapshots,
      evidence,
      background,
      timer,
      operator,
      halter,
      clock: host.clock,
    })
    ports.hostLog.flush()
    await snapshots.tidy()
    const ending = setup && (await onTheClock(all(), () => setUp(all(), setup)))
    return ending ?? runToEnding(all())
  }

  async function work(): Promise<Summary> {
    // Lets the caller start listening before the first event.
    await new Promise(setImmediate)
    const failed = (error: unknown): Ending => errorEnding(host.store, error)
    const fail = (error: unknown): void => halter.halt(failed(error))
    const evidence = new ValueChecker(host.store, journal, fail)
    const background = new Background(fail)
    let ending = await drive(evidence, background).catch(failed)
    // After a failure, nothing has ended them yet.
    await background.end()
    // Scans that are still being read use none of the run's time, and a stop does not wait for them.
    // A stop comes through the halter. A trial of the first items ends `stopped` by itself, and is there to be checked.
    const own = ending.reason === 'stopped' ? undefined : ending
    const isUrgent = [own, halter.ending].some((one) => one && URGENT.has(one.reason))
    const stop = isUrgent ? AbortSignal.abort() : halter.afterwards().signal
    ending = await timer.whileWaiting(() => evidence.finish(ending, stop)).catch(failed)
    halter.halt(ending)
    operator.close()
    await ports.close()
    if (ending.reason === 'verified' && journal.state.staging)
      ending = await applyVerified(host, journal, ending)
    const paged = pager.finish(await recordEnding(host, journal, operator, ending))
    // A run that was cut short may be resumed, and keeps its /tmp until it is deleted.
    const isOver = summaryOf(journal.state).ok || journal.state.start.trialOf
    await Promise.allSettled([snapshots.close(), isOver && removeTree(tmpFolderOf(host.store.home, id))])
    lease.release()

    const summary = summaryOf(journal.state)
    for (const failure of await ports.hooks.onStop(summary)) {
      diagnostics.warn(showInvisible(failure))
      // A background run has no terminal.
      diagnostics.write(`Run ${id}: ${await ports.redactor.redact(failure)}`)
    }
    await paged
    host.live.delete(id)
    return summary
  }

  const run: LiveRun = { id, journal, halt: (ending) => halter.halt(ending), done: work() }
  host.live.set(id, run)
  return run
}

/** False if the store would not take the ending's page. Whoever finds the lease later finishes the job. */
async function recordEnding(
  { store, clock }: Host,
  journal: StoredJournal,
  operator: MailboxOperator,
  ending: Ending,
): Promise<boolean> {
  const { state } = journal
  let isQueued = false
  try {
    await operator.recordEnding(ending)
    queueEnding(store, state, clock.now())
    isQueued = true
    journal.keepCard()
    store.leases.forget(state.start.run)
  } catch (error) {
    if (state.ending) return isQueued
    const failure = ending.reason === 'error' ? ending : errorEnding(store, error)
    store.unsavedEndings.leave(state.start.run, failure)
    assumeEnding(state, failure)
  }
  return isQueued
}

/** Brings a verified run's staged changes over, and says in its ending how that went. */
async function applyVerified(host: Host, journal: StoredJournal, ending: Ending): Promise<Ending> {
  try {
    const { conflicts } = await applyStaged(host.store, journal)
    const [first, ...others] = conflicts
    if (!first)
      return { ...ending, detail: `${ending.detail.replace(/\.$/, '')}; the staged changes were applied.` }
    const rest = others.length > 0 ? ` Nor could ${someOf(others.map(({ path }) => path))}.` : ''
    return {
      ...ending,
      detail: `The checks passed in the staged copy, but ${someOf([first.path])} could not be applied at the time, because ${first.why}.${rest}`,
    }
  } catch (error) {
    return {
      reason: 'error',
      detail: `The checks passed, but the staged changes could not be applied, and wait for \`apply\`: ${explainFailure(error)}`,
    }
  }
}
