// The service: what a console does between a person's calls, with no window, and the resuming of interrupted runs.
import { existsSync } from 'node:fs'
import { SECOND } from '../../shared/text/units.ts'
import { homeFolder } from '../config/home.ts'
import { startRounds } from '../paging/rounds.ts'
import { leaveHost, openHost } from '../runs/host.ts'
import { pinProgram } from '../service/pin-program.ts'
import { becomeService } from '../service/presence.ts'
import { programVersion } from '../package-paths.ts'
import { publishRecord } from '../service/record.ts'
import { keepResuming } from '../service/resuming.ts'
import { watchForUpgrade } from '../service/upgrade.ts'
import { followVariables } from '../service/variables.ts'
import { keepSchedules } from '../tasks/scheduler.ts'
import { type Order, startInBackground } from './background.ts'

/** Refuses if the home has a service already. Each run is a process of its own, so closing it ends none. */
export function openService() {
  const home = homeFolder()
  const stepDown = becomeService(home)
  pinProgram()
  const host = openHost()
  const own = { ...process.env }
  const applyVariables = followVariables(home, own, host.store.diagnostics.reporter('service.env'))
  applyVariables()
  const published = publishRecord(host, own)
  const closing = new AbortController()
  const upgrade = watchForUpgrade(host, closing.signal)

  async function start(order: Order): Promise<unknown> {
    await upgrade.untilWhole()
    applyVariables()
    return startInBackground(order, { home, node: existsSync(process.execPath) ? process.execPath : 'node' })
  }

  const rereading = setInterval(applyVariables, SECOND)
  const stopRounds = startRounds(host)
  const stopSchedules = keepSchedules(host, (path) => start({ method: 'startTask', input: { path } }), {
    explain: async (task) => (await import('../service/lacks.ts')).lacksOf(home, task),
  })
  const stopResuming = keepResuming(host, (run) => start({ method: 'resumeInterrupted', input: { run } }))

  return {
    home,
    version: programVersion(),
    successor: upgrade.successor,
    async close() {
      closing.abort()
      clearInterval(rereading)
      await Promise.all([stopSchedules(), stopResuming(), published])
      host.pageSender.sendDue()
      await stopRounds()
      await leaveHost(host)
      stepDown()
    },
  }
}
