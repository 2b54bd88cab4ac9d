import type { Handlers } from '../../shared/api/method.ts'
import type { REQUESTS_API } from '../../shared/api/requests.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { fateOf } from '../../shared/views/fate.ts'
import type { Host } from './host.ts'

export function handlersFor({ store: { log, runs, mailbox } }: Host): Handlers<typeof REQUESTS_API> {
  return {
    fate({ run, seq }) {
      const [request, ...later] = log.events(runs.find(run), seq - 1)
      if (request?.type !== 'approval.requested')
        throw new Refusal(`Event ${seq} of run ${run} is no request.`)
      return fateOf(request, later, mailbox.decisionOn(request.id))
    },
  }
}
