// Sees a run through to its ending, whatever happens to it.
import type { Ending } from '../../shared/endings.ts'
import { showInvisible } from '../../shared/format.ts'
import { type Summary, summaryOf } from '../../shared/summary.ts'
import { Halter } from '../engine/halter.ts'
import { runToEnding } from '../engine/loop.ts'
import type { WorkTimer } from '../engine/work-timer.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Lease } from '../store/leases.ts'
import type { Tracker } from '../workspace/snapshots/tracker.ts'
import { applyVerified } from './apply-verified.ts'
import type { Equipment } from './equip.ts'
import { errorEnding } from './error-ending.ts'
import type { Host, LiveRun } from './host.ts'
import { MailboxOperator } from './operator.ts'
import { assumeEnding } from './reader.ts'

export interface Launch {
  equipment: Equipment
  snapshots: Tracker
  timer: WorkTimer
  journal: StoredJournal
  lease: Lease
}

export function supervise(host: Host, { journal, lease, equipment, snapshots, timer }: Launch): LiveRun {
  const id = journal.state.start.run
  const halter = new Halter()
  const operator = new MailboxOperator(host, journal, halter, equipment.redactor)

  async function work(): Promise<Summary> {
    // Lets the caller start listening before the first event.
    await new Promise(setImmediate)
    let ending = await runToEnding({
      ...equipment,
      journal,
      snapshots,
      timer,
      operator,
      halter,
      clock: host.clock,
    }).catch(errorEnding)
    halter.halt(ending)
    operator.close()
    await equipment.close()
    if (ending.reason === 'verified' && journal.state.staging)
      ending = await applyVerified(host, journal, ending)
    recordEnding(host, journal, ending)
    await Promise.allSettled([snapshots.close()])
    lease.release()

    const summary = summaryOf(journal.state)
    for (const failure of await equipment.hooks.onStop(summary)) console.error(showInvisible(failure))
    host.live.delete(id)
    return summary
  }

  const run: LiveRun = { id, journal, halt: (ending) => halter.halt(ending), done: work() }
  host.live.set(id, run)
  return run
}

function recordEnding({ store }: Host, journal: StoredJournal, ending: Ending): void {
  const { state } = journal
  try {
    journal.record({ type: 'run.ended', ...ending })
    journal.keepCard()
    store.leases.forget(state.start.run)
  } catch (error) {
    if (state.ending) return
    const failure = ending.reason === 'error' ? ending : errorEnding(error)
    store.lastWords.leave(state.start.run, failure)
    assumeEnding(state, failure)
  }
}
