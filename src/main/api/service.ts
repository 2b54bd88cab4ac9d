import { startRounds } from '../paging/rounds.ts'
import { closeHost, openHost } from '../runs/host.ts'
import { takePost } from '../service/presence.ts'
import { keepSchedules } from '../tasks/scheduler.ts'
import { startInBackground } from './background.ts'

/** The work that goes on with no window. Refuses if the home has a service already. */
export function openService(host = openHost()) {
  const leavePost = takePost(host.store.home)
  const stopRounds = startRounds(host)
  const stopSchedules = keepSchedules(
    host,
    (path) => startInBackground({ method: 'startTask', input: { path } }),
    {
      changed: () => undefined,
    },
  )
  return {
    home: host.store.home,
    async close() {
      await stopSchedules()
      await stopRounds()
      await closeHost(host, { reason: 'interrupted', detail: 'The service was stopped.' })
      leavePost()
    },
  }
}
