import { expect, test } from 'vitest'
import { serve } from '../support/server.ts'
import { bench } from './bench.ts'
import { remote } from './remote.ts'

const KINDS = [{ type: 'http' }, { type: 'sse', sse: true }]
const isCall = (message, shelf) => message.params?.arguments?.shelf === shelf

async function stock({ type, timeout, headers, ...options } = {}) {
  const server = await remote(options)
  const { call, clock } = await bench({ stock: { url: server.url, type, timeout, headers } })
  return { ...server, clock, count: (shelf) => call('stock__count', { shelf }) }
}

test('an address with no type falls back to SSE', async () => {
  expect(await (await stock({ sse: true })).count(1)).toBe('shelf 1')
})

test.each([...KINDS, { type: 'http', gone: { status: 400, body: 'No valid session ID provided' } }])(
  'calls that find the session gone share a new one, and run once: %j',
  async (kind) => {
    const s = await stock(kind)
    await s.count(1)
    s.forget()
    const results = await Promise.all([s.count(2), s.count(3)])
    expect(results.join().match(/a new one was opened/g)).toHaveLength(1)
    expect(await s.count(4)).toBe('shelf 4')
    expect([s.ran.toSorted((a, b) => a - b), s.handshakes()]).toEqual([[1, 2, 3, 4], 2])
  },
)

test.each(KINDS)('a session that is always gone is opened once a call: $type', async (kind) => {
  const s = await stock({ ...kind, before: (_hit, message) => isCall(message, 1) && { status: 404 } })
  expect(await s.count(1).catch(String)).toMatch(/^ToolFailure: .*does not know its session/)
  expect(s.handshakes()).toBe(2)
})

test.each(KINDS)('a call that may have run is never sent again: $type', async (kind) => {
  const before = (_hit, message, response) =>
    isCall(message, 1) ? { status: 502, body: 'session lost' } : isCall(message, 2) && !!response.destroy()
  const s = await stock({ ...kind, before })
  for (const shelf of [1, 2]) expect(await s.count(shelf).catch(String)).toMatch(/^UnknownOutcome/)
  expect(s.hits.filter(({ body }) => body.includes('tools/call'))).toHaveLength(2)
})

test('when an SSE stream ends, the call under way is in doubt and the next opens another', async () => {
  const s = await stock({
    ...KINDS[1],
    before: (_hit, message) => isCall(message, 1) && (s.endStreams(), { status: 202 }),
  })
  expect(await s.count(1).catch(String)).toMatch(/^UnknownOutcome: .*closed its event stream/)
  expect(await s.count(2)).toMatch(/^shelf 2\n.*a new one was opened/)
})

test.each(KINDS)(
  'a server that is slow to come back costs only calls that never ran: $type',
  async (kind) => {
    let isDown = false
    const before = (_hit, { method }) => isDown && method === 'initialize' && { status: 503 }
    const s = await stock({ ...kind, before })
    s.forget()
    isDown = true
    expect(await s.count(1).catch(String)).toMatch(/^ToolFailure: .*HTTP 503.*The call did not run/)
    isDown = false
    await s.count(2)
    expect(s.ran).toEqual([2])
  },
)

test.each([
  [5, 5000, '5s'],
  ['2h', 60_000, '1m'],
])('timeout %j ends a call after %i ms', async (timeout, ms, said) => {
  const s = await stock({ timeout, before: (_hit, message) => isCall(message, 1) })
  const stuck = s.count(1).catch(String)
  await s.count(2)
  s.clock.advance(ms)
  expect(await stuck).toContain(`UnknownOutcome: The MCP server stock did not answer within ${said}`)
})

test.each(KINDS)('a 401 or 403 is explained, and no token is quoted: $type', async (kind) => {
  const oauth = { 'www-authenticate': 'Bearer resource_metadata="/.well-known/oauth-protected-resource"' }
  const headers = { 'X-Key': 'canary-17' }
  const refusal = (reply, sent) => stock({ ...kind, headers: sent, before: () => reply }).catch(String)
  expect(await refusal({ status: 401, headers: oauth })).toMatch(
    /HTTP 401.*sends it no headers.*offers an OAuth/,
  )
  const wrong = await refusal({ status: 401 }, headers)
  expect(wrong).toMatch(/did not accept the task's headers \(X-Key\)/)
  expect(wrong).not.toContain('canary')
  expect(await refusal({ status: 403, body: 'Read only' }, headers)).toMatch(/enough access.*Read only/)

  const s = await stock({
    ...kind,
    headers,
    before: (_hit, message) => isCall(message, 1) && { status: 401 },
  })
  expect(await s.count(1).catch(String)).toMatch(/^ToolFailure: .*HTTP 401.*has not expired/)
})

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])(
  'a server of %s is spoken to in it',
  async (version) => {
    const s = await stock({ version })
    await s.count(1)
    expect(s.hits.map(({ headers }) => headers['mcp-protocol-version'])).toEqual([
      undefined,
      version,
      version,
      version,
    ])
  },
)

test('a version that is not spoken here is named, with those that are', async () => {
  await expect(stock({ version: '2031-01-01' })).rejects.toThrow(
    /speaks MCP version 2031-01-01, and Nightdesk speaks 2026/,
  )
  const error = { code: -32_022, message: 'No', data: { supported: ['2032-02-02'], requested: 'x' } }
  const before = (_hit, { id }) => ({ status: 400, body: JSON.stringify({ jsonrpc: '2.0', id, error }) })
  await expect(stock({ before })).rejects.toThrow(/speaks MCP version 2032-02-02, and Nightdesk/)
})

test('a server that refuses the newest handshake is offered one that it names', async () => {
  const error = {
    code: -32_022,
    message: 'No',
    data: { supported: ['2025-03-26', '2025-06-18'], requested: 'x' },
  }
  const before = (_hit, { id, method, params }) =>
    method === 'initialize' &&
    !error.data.supported.includes(params.protocolVersion) && {
      status: 400,
      body: JSON.stringify({ jsonrpc: '2.0', id, error }),
    }
  const s = await stock({ before })
  expect(await s.count(1)).toBe('shelf 1')
  expect(s.hits.at(-1).headers['mcp-protocol-version']).toBe('2025-06-18')
})

test('a refusal with no words is reported by its status', async () => {
  await expect(stock({ type: 'sse' })).rejects.toThrow('did not start: it failed (HTTP 404).')
})

test('a wrong address is reported by its first answer, cut short', async () => {
  const { url } = await serve(() => ({ status: 404, body: 'Not here. '.repeat(9000) }))
  const refusal = await bench({ far: { url } }).catch(String)
  expect(refusal).toMatch(/Not here.*HTTP 404/)
  expect(refusal.length).toBeLessThan(2200)
})
