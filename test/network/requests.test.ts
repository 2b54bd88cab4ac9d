import { afterEach, expect, test, vi } from 'vitest'
import { BoundaryCrossing } from '../../src/main/engine/tool.ts'
import { Refusal } from '../../src/shared/text/errors.ts'
import { times, until } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { bench } from './bench.ts'

afterEach(() => vi.unstubAllEnvs())
const POST = { method: 'post', body: { eur: 4200 } }
const moved = (location, status = 302) => ({ status, headers: { location } })
const busy = (seconds) => ({ status: 429, headers: { 'retry-after': seconds } })

test.each([
  [{ headers: { Authorization: '${NO_SUCH_TOKEN}' } }, /NO_SUCH_TOKEN/],
  [{ headers: { 'X Key': 'a' } }, /X Key/],
  [{ headers: { 'X-Key': 'a\r\nb' } }, /line end/],
  [{ headers: { Host: 'a' } }, /set by Nightdesk/],
  [{ url: 'https://ann:hunter2@vendor.example/' }, /^(?!.*hunter2).*password/],
  [{ url: 'https://vendor.example/api/*' }, /has a \*/],
  [{ url: 'https://vendor.example/other/' }, /twice/],
  [{ schema: '/no/such/schema.json' }, /Cannot read/],
])('the entry %j is refused', async (entry, message) => {
  const { opened } = bench([
    { url: 'https://vendor.example/other' },
    { url: 'https://vendor.example/', ...entry },
  ])
  await expect(opened).rejects.toThrow(Refusal)
  await expect(opened).rejects.toThrow(message)
})

test('an unlisted URL crosses the boundary, but a redirect to one only fails', async () => {
  const other = await serve()
  const vendor = await serve(() => moved(other.url))
  const { tool, opened, failure } = bench([{ url: vendor.url }])
  expect((await opened).definition.description).toContain(vendor.url)
  await expect(tool.prepare({ url: other.url })).rejects.toThrow(BoundaryCrossing)
  expect(String(await failure(vendor.url))).toMatch(/^ToolFailure.*does not list/)
  expect(other.hits).toEqual([])
})

test('a redirect is counted under its own entry, and gets only the headers of that entry', async () => {
  vi.stubEnv('VENDOR_TOKEN', 'secret-1')
  const store = await serve()
  const vendor = await serve(() => moved(`${store.url}/file`))
  const { ask, sent } = bench([
    { url: vendor.url, headers: { Authorization: 'Bearer ${VENDOR_TOKEN}' } },
    { url: store.url, headers: { 'X-Shop': 'north' } },
  ])
  expect(await ask(vendor.url)).toBe('HTTP 200 OK\n\nok')
  expect(vendor.hits[0].headers.authorization).toBe('Bearer secret-1')
  expect([store.hits[0].headers.authorization, store.hits[0].headers['x-shop']]).toEqual([undefined, 'north'])
  expect(sent.map(({ entry }) => entry)).toEqual([vendor.url, store.url])
})

test('redirects obey the rules, and do not go on for ever', async () => {
  const { url, hits } = await serve(() => moved('/again'))
  expect((await bench([{ url }], { mayFollow: () => false }).failure(url)).message).toMatch(/rules/)
  expect(hits).toHaveLength(1)
  expect((await bench([{ url }]).failure(url)).message).toMatch(/5 redirects/)
  expect(hits).toHaveLength(7)
})

test('calls made at once are evenly spaced and capped', async () => {
  const { url, hits } = await serve()
  const { ask, sent } = bench([{ url, per_minute: 30, max_requests: 4 }], { toolTimeMs: 1e9 })
  const results = await Promise.allSettled(times(6, () => ask(url)))
  expect(results.flatMap(({ reason }) => reason?.message.match(/max_requests/) ?? [])).toHaveLength(2)
  expect(hits).toHaveLength(4)
  for (const n of [1, 2, 3]) expect(sent[n].at - sent[n - 1].at).toBeGreaterThanOrEqual(2000)
})

test('spacing is not charged to the call, and a clock set back costs one gap', async () => {
  const { url } = await serve()
  const { ask, clock, sent } = bench([{ url, per_minute: 1 }], { toolTimeMs: 5000 })
  sent.push({ entry: url, at: clock.now() + 3_600_000 })
  await ask(url)
  expect(clock.pauses).toEqual([60_000])
})

test('a read waits out Retry-After, three times at most', async () => {
  const { url, hits } = await serve(({ n }) => (n === 2 ? { body: 'at last' } : busy('30')))
  const { ask, failure, clock } = bench([{ url }])
  expect(await ask(url)).toContain('at last')
  expect(clock.pauses).toEqual([30_000])
  expect((await failure(url)).message).toMatch(/HTTP 429/)
  expect(hits).toHaveLength(6)
})

test('a Retry-After longer than a call may wait holds later calls back', async () => {
  const { url, hits } = await serve(({ n }) => (n === 1 ? busy('3600') : { body: 'open' }))
  const { ask, failure, clock } = bench([{ url }])
  expect((await failure(url)).message).toMatch(/retry-after: 3600/)
  expect((await failure(url, POST)).message).toMatch(/another 1h/)
  expect(hits).toHaveLength(1)
  clock.advance(3_600_000)
  expect(await ask(url)).toContain('open')
})

test.each([
  [{ status: 503, headers: { 'retry-after': '1' } }, /503[^]*outcome is unknown/],
  [moved('/there', 307), /307[^]*not sent again/],
  [{ status: 421, body: 'wrong door' }, /421[^]*wrong door/],
  [undefined, /outcome is unknown/],
])('a change that is answered with %j is sent once', async (reply, message) => {
  const { url, hits } = await serve((_hit, response) => reply ?? void response.destroy())
  expect((await bench([{ url }]).failure(url, POST)).message).toMatch(message)
  const headers = { 'idempotency-key': 'call-7', 'content-type': 'application/json' }
  expect(hits).toMatchObject([{ method: 'POST', body: '{"eur":4200}', headers }])
})

test('a DELETE carries its body', async () => {
  const { url, hits } = await serve()
  await bench([{ url }]).ask(url, { method: 'DELETE', body: 'größe' })
  expect(hits[0].body).toBe('größe')
})

test('a change that could not connect is known not to have happened', async () => {
  const { url, close } = await serve()
  close()
  expect((await bench([{ url }]).failure(url, POST)).message).toMatch(/refused.*Nothing was sent/)
})

test.each([
  [({ clock }) => clock.advance(600_000), /within 10m.*outcome is unknown/],
  [({ stop }) => stop.abort(), /run ended.*outcome is unknown/],
])('a body that never ends gives way to the time limit and to a stop', async (interrupt, message) => {
  const { url, hits } = await serve((_hit, response) => void response.write('so far'))
  const setup = bench([{ url }])
  const failed = setup.failure(url, POST)
  await until(() => hits.length)
  interrupt(setup)
  expect((await failed).message).toMatch(message)
})
