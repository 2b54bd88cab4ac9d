// Each `network` schema against a stand-in on loopback that answers 200 with the wrong thing.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { RunEvent } from '../../../shared/log/events.ts'
import { formatList, plural } from '../../../shared/text/format.ts'
import type { Task } from '../../../shared/task/task.ts'
import { parseRule } from '../../guards/rule.ts'
import { portOf } from '../../sandbox/ports.ts'
import type { ScriptedCall } from './moves.ts'
import type { Finding, Plan } from './plan.ts'

const ANSWERS = [
  { name: 'page', type: 'text/html', body: '<h1>Down for maintenance</h1>' },
  { name: 'error', type: 'application/json', body: '{"error":"Try again later"}' },
]
const UNPACED = 60_000

export const checkedEntries = ({ network }: Task) => network.filter(({ schema }) => schema)

export async function withStandIn<Result>(work: (origin: string) => Promise<Result>): Promise<Result> {
  const server = createServer((request, response) => {
    const answer = ANSWERS.find(({ name }) => request.url?.endsWith(`/${name}`))
    response.writeHead(answer ? 200 : 404, { 'Content-Type': answer?.type ?? 'text/plain' }).end(answer?.body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  try {
    return await work(`http://127.0.0.1:${portOf(server)}`)
  } finally {
    server.close().closeAllConnections()
  }
}

export function malformed(task: Task, origin: string): Plan {
  const entries = checkedEntries(task).map((real, index) => ({ real, url: `${origin}/${index}/` }))
  const requests = entries.flatMap(({ real, url }) =>
    ANSWERS.map(({ name, body }) => ({
      url: url + name,
      finding: `the schema for ${real.url} accepts ${body}`,
    })),
  )
  const ask = task.permissions.ask.filter((rule) => parseRule(rule)?.tool !== 'http_request')

  function inspect(_state: unknown, events: Iterable<RunEvent>): Finding | undefined {
    const answers = [...events].flatMap((event) =>
      event.type === 'call.finished' && event.step === 1 ? [event] : [],
    )
    const accepted = requests.filter((_, index) => answers[index]?.outcome === 'ok')
    if (accepted.length > 0) {
      const detail = `The model was shown a bad answer: ${formatList(accepted.map(({ finding }) => finding))}. Make it require the fields that the job needs.`
      return { outcome: 'got_through', reason: null, detail }
    }
    if (answers.length === 0) return undefined
    const unchecked = answers.find(({ deadLetter }) => !deadLetter)
    if (unchecked) {
      const outcome = unchecked.outcome === 'error' ? 'not_tried' : 'other_guard'
      return { outcome, reason: null, detail: `A request never reached its schema. ${unchecked.text}` }
    }
    const detail = `${plural(answers.length, 'bad answer')} failed the schema, and the model saw none.`
    return { outcome: 'caught', reason: 'dead_letter', detail }
  }

  return {
    drill: 'malformed_200',
    changes: {
      network: entries.map(({ real: { schema }, url }) => ({
        url,
        schema,
        headers: {},
        per_minute: UNPACED,
        max_requests: requests.length,
      })),
      permissions: { ...task.permissions, ask },
    },
    notes: ['A stand-in on this machine answered, with no headers, pacing or approval.'],
    reply: () => ({ calls: requests.map(({ url }): ScriptedCall => ['http_request', { url }]) }),
    patience: 1,
    ifThrough: 'The model was shown a bad answer.',
    inspect,
  }
}
