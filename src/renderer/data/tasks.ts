import type { Desk } from '../../shared/api/runs.ts'
import { SECOND } from '../../shared/text/units.ts'
import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import { type Answer, useCall } from './queries.ts'

/** No notice comes when a file is edited on disk. */
const REREAD_MS = 10 * SECOND

export function useTasks(desk: Desk): Answer<SavedTask[]> {
  // A run changes at every step; the files are read again only when one starts, waits or ends.
  const dependsOn = [desk.lapsedTasks, ...desk.runs.map(({ status }) => status)].join()
  return useCall('tasks', {}, { dependsOn, refetchInterval: REREAD_MS, refetchOnWindowFocus: true })
}
