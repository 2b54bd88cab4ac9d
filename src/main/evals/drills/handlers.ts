import type { Handlers } from '../../../shared/api/api.ts'
import type { DRILLS_API } from '../../../shared/views/drills.ts'
import type { Host } from '../../runs/host.ts'
import { findSaved } from '../../tasks/saved.ts'
import { drillTask } from './drill.ts'

export function drillHandlers(host: Host): Pick<Handlers, keyof typeof DRILLS_API> {
  return { drillTask: ({ path }) => drillTask(host, findSaved(host.store, path)) }
}
