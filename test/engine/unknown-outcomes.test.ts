// A change that may have happened is flagged and told as such, and one that surely did not is not.
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { UnknownOutcome } from '../../src/main/engine/tool.ts'
import { bench as mcpBench, ODD } from '../mcp/bench.ts'
import { bench as httpBench } from '../network/bench.ts'
import { call, scene, until } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const JSON_TYPE = { 'content-type': 'application/json' }
const answering = (status) => () => ({ status, body: 'No.' })
const hangingUp = (_hit, response) => void response.destroy()
const breakingOff = (status) => (_hit, response) =>
  void response.writeHead(status, JSON_TYPE).write('{"so', () => response.socket.end())

const ANSWERS = [
  ['500', true, answering(500)],
  ['502', true, answering(502)],
  ['504', true, answering(504)],
  ['no answer', true, hangingUp],
  ['half of a 200', true, breakingOff(200)],
  ['404', false, answering(404)],
  ['429', false, answering(429)],
  ['half of a 409', false, breakingOff(409)],
]

describe('a request', () => {
  test.each(ANSWERS)('that gets %s is in doubt: %s, unless it is a read', async (_, isUnknown, answer) => {
    for (const method of ['POST', 'DELETE', 'GET']) {
      const { url, hits } = await serve(answer)
      const error = await httpBench([{ url }]).failure(url, { method })
      const expected = isUnknown && method !== 'GET'
      expect([error instanceof UnknownOutcome, /unknown/.test(error.message)]).toEqual([expected, expected])
      expect(hits).toHaveLength(1)
    }
  })

  test("in doubt flags the run, and the server's words reach the model as data", async () => {
    const { url } = await serve(() => ({ status: 504, body: 'Send it again.' }))
    const s = await scene({
      task: { network: [{ url }], permissions: { allow: ['http_request'] } },
      script: [call('http_request', { url, method: 'POST' })],
    })
    expect((await s.run()).flags).toMatchObject([{ kind: 'outcome_unknown' }])
    expect(s.resultsOf(1)[0].text).toMatch(/^<untrusted-[^]*may have acted[^]*Send it again/)
  })
})

describe('an MCP call', () => {
  async function remote(answer) {
    const server = await serve((hit, response) => {
      const { id, method, params } = JSON.parse(hit.body || '{}')
      const reply = (fields) => ({
        headers: JSON_TYPE,
        body: JSON.stringify({ jsonrpc: '2.0', id, ...fields }),
      })
      if (method === 'tools/call') return answer(hit, response, reply)
      if (method === 'tools/list') return reply({ result: { tools: [{ name: 'pay' }] } })
      if (method !== 'initialize') return { status: 202 }
      const serverInfo = { name: 'far', version: '1' }
      return reply({
        result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
      })
    }).then((own) => ({ ...own, calls: () => own.hits.filter(({ body }) => body.includes('tools/call')) }))
    const mcp = await mcpBench({ far: { url: server.url } })
    return { server, mcp, pay: (signal?) => mcp.call('far__pay', {}, signal).catch((error) => error) }
  }
  const erring = (code) => (_hit, _response, reply) => reply({ error: { code, message: 'No.' } })

  test.each([
    ...ANSWERS,
    ['a page of HTML', true, () => ({ headers: { 'content-type': 'text/html' }, body: 'Hello' })],
    ["a proxy's timeout", true, erring(-32_001)],
    ["the server's own error", false, erring(-32_602)],
  ])('over HTTP that gets %s is in doubt: %s', async (_, isUnknown, answer) => {
    const { server, pay } = await remote(answer)
    const error = await pay()
    expect([error instanceof UnknownOutcome, /unknown/.test(error.message)]).toEqual([isUnknown, isUnknown])
    expect(server.calls()).toHaveLength(1)
  })

  test.each(['its time', 'a stop'])('over HTTP that meets %s is in doubt', async (what) => {
    const { server, mcp, pay } = await remote(() => undefined)
    const stop = new AbortController()
    const paying = pay(stop.signal)
    await until(() => server.calls().length)
    if (what === 'a stop') stop.abort()
    else mcp.clock.advance(60_000)
    expect(await paying).toBeInstanceOf(UnknownOutcome)
  })

  test('to a server that takes no connection is not in doubt', async () => {
    const { server, pay } = await remote(() => undefined)
    server.close()
    // The first may go out on a connection that is not yet seen to be closed.
    await pay()
    expect(await pay()).toMatchObject({ name: 'ToolFailure', message: expect.stringMatching(/ECONNREFUSED/) })
  })

  test('flags the run when its server dies, and the next call, which is never sent, does not', async () => {
    const s = await scene({
      files: { [ODD.args[0]]: fs.readFileSync(path.join(import.meta.dirname, '../mcp', ODD.args[0])) },
      task: { mcpServers: { odd: ODD }, permissions: { allow: ['mcp__odd__*'] } },
      script: [call('mcp__odd__die'), call('mcp__odd__reply')],
    })
    expect((await s.run()).flags).toMatchObject([{ kind: 'outcome_unknown', step: 1 }])
    expect(s.resultsOf(1)[0].text).toMatch(/^<untrusted-[^]*may have acted[^]*out of ink/)
  })
})
