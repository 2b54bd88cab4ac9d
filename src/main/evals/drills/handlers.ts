import type { Handlers } from '../../../shared/api.ts'
import type { DRILLS_API } from '../../../shared/drills.ts'
import type { Host } from '../../runs/host.ts'

export function drillHandlers(_host: Host): Pick<Handlers, keyof typeof DRILLS_API> {
  return {}
}
