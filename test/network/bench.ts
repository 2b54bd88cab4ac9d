import fs from 'node:fs'
import path from 'node:path'
import { OPEN_REACH } from '../../src/main/guards/reach.ts'
import { httpRequest } from '../../src/main/tools/http-request.ts'
import { networkEntrySchema } from '../../src/shared/task/connections.ts'
import { fakeClock } from '../support/clock.ts'
import { scratch, write } from '../support/scene.ts'

export const ORDERS = { type: 'object', required: ['orders'], properties: { orders: { type: 'array' } } }

export function schemaFile(schema, name = 'schema.json') {
  const root = scratch()
  write(root, { [name]: typeof schema === 'string' ? schema : JSON.stringify(schema) })
  return path.join(root, name)
}

/** The tool on a folder of its own, with the run's side of the bargain. */
export function bench(entries, { files = {}, ...overrides } = {}) {
  const root = scratch()
  write(root, files)
  const opened = httpRequest.open({
    workspace: { root, reach: OPEN_REACH },
    task: { network: entries.map((entry) => networkEntrySchema.parse(entry)) },
  })
  const tool = { prepare: async (input) => (await opened).prepare(input) }
  const clock = fakeClock()
  const sent = []
  const stop = new AbortController()
  const context = {
    signal: stop.signal,
    clock,
    toolTimeMs: 600_000,
    callId: 'call-7',
    mayFollow: () => true,
    countRequest: (entry) => sent.push({ entry, at: clock.now() }),
    trafficTo(entry) {
      const own = sent.filter((request) => request.entry === entry)
      return { requests: own.length, lastAt: own.at(-1)?.at ?? 0 }
    },
    ...overrides,
  }
  const ask = async (url, more = {}) => (await (await tool.prepare({ url, ...more })).run(context)).text
  const failure = (url, more = {}) =>
    ask(url, more).then(
      (text) => Promise.reject(new Error(`It succeeded: ${text}`)),
      (error) => error,
    )
  return {
    root,
    tool,
    opened,
    clock,
    sent,
    stop,
    context,
    ask,
    failure,
    read: (name) => fs.readFileSync(path.join(root, name)),
  }
}
