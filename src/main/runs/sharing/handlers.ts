import type { Handlers } from '../../../shared/api.ts'
import type { SHARING_API } from '../../../shared/sharing.ts'
import type { Host } from '../host.ts'

export function sharingHandlers(_host: Host): Pick<Handlers, keyof typeof SHARING_API> {
  return {}
}
