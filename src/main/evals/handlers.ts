import type { Handlers } from '../../shared/api.ts'
import type { EVALS_API } from '../../shared/evals-api.ts'
import type { Host } from '../runs/host.ts'

export function evalHandlers(_host: Host): Pick<Handlers, keyof typeof EVALS_API> {
  return {}
}
