// Sees a run through to its ending, whatever happens to it.
import type { Ending } from '../../shared/endings.ts'
import { type Summary, summaryOf } from '../../shared/summary.ts'
import { Halter } from '../engine/halter.ts'
import { runToEnding } from '../engine/loop.ts'
import type { Ports } from '../engine/ports.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Lease } from '../store/leases.ts'
import { errorEnding } from './error-ending.ts'
import type { Host, LiveRun } from './host.ts'
import { MailboxOperator } from './operator.ts'
import { assumeEnding } from './reader.ts'

export interface Launch extends Pick<Ports, 'model' | 'tools' | 'timer'> {
  journal: StoredJournal
  lease: Lease
}

export function supervise(host: Host, launch: Launch): LiveRun {
  const { journal, lease } = launch
  const id = journal.state.start.run
  const halter = new Halter()
  const operator = new MailboxOperator(host, journal, halter)

  async function work(): Promise<Summary> {
    // Lets the caller start listening before the first event.
    await new Promise(setImmediate)
    const ending = await runToEnding({ ...launch, operator, halter, clock: host.clock }).catch(errorEnding)
    halter.halt(ending)
    operator.close()
    recordEnding(host, journal, ending)
    lease.release()
    host.live.delete(id)
    return summaryOf(journal.state)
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
