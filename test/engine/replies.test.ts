import { expect, test } from 'vitest'
import { FIRST_CONTACT } from '../../src/main/guards/retries.ts'
import { KEY, call, say, scene, times } from '../support/scene.ts'

const HALF = call('write_file', { path: 'half.txt', content: 'x' })

test.each([
  ['is truncated', { stop: 'max_tokens', brokenJson: true }],
  ['has a call that is not JSON', { brokenJson: true }],
  ['fails its schema', { stop: 'schema_enforcement_failed' }],
  ['ends its turn', { stop: 'end_turn' }],
  ['pauses', { stop: 'pause_turn' }],
  ['is cut off', { fault: 'cut' }],
  ['fails inside a 200', { fault: 'overloaded' }],
])('no tool runs from a reply that %s, and the run goes on', async (_what, how) => {
  const s = await scene({ script: [{ ...HALF, ...how }] })
  const summary = await s.run()
  expect([summary.reason, s.api.turns.length, s.exists('half.txt')]).toEqual(['answered', 2, false])
  expect(summary.usd).toBeGreaterThanOrEqual(s.api.usd - 1e-8)
})

test.each([
  [{ stop: 'refusal', stopDetails: { explanation: 'not this' } }, 'refused', /not this/],
  [{ stop: 'server_timeout' }, 'error', /server_timeout/],
  [{ stop: 'something_new' }, 'error', /something_new/],
  [{ status: 400, message: 'Your credit balance is too low' }, 'error', /credit balance/],
  [{ status: 401, message: `bad key ${KEY}` }, 'error', /bad key \[the key\]\. Check the API key/],
  [{ status: 404 }, 'error', /model's name/],
  [{ status: 429, code: 'enforced_spend_limit_reached' }, 'error', /429/],
  [{ status: 503, headers: { 'x-should-retry': 'false' } }, 'error', /503/],
  [{ status: 429, headers: { 'retry-after': '86400' } }, 'error', /wait of 24h/],
])('%j ends the run at once', async (reply, reason, detail) => {
  const s = await scene({ script: [{ ...HALF, ...reply }] })
  expect(await s.run()).toMatchObject({ reason, detail: expect.stringMatching(detail), answer: null })
  expect([s.api.turns.length, s.exists('half.txt')]).toEqual([1, false])
})

test('passing failures are free, wait longer each time, and are soon given up if nothing was ever answered', async () => {
  const s = await scene({ script: ({ n }) => ({ status: [408, 409, 429, 500, 529][n % 5] }) })
  expect(await s.run()).toMatchObject({ reason: 'error', usd: 0 })
  expect(s.api.turns).toHaveLength(FIRST_CONTACT.tries)
  expect(s.clock.pauses.slice(0, 6)).toEqual(s.clock.pauses.slice(0, 6).toSorted((a, b) => a - b))
  expect(s.clock.pauses[5]).toBeGreaterThanOrEqual(5000)
})

test('retry-after is honoured in both units', async () => {
  const s = await scene({
    script: [
      { status: 429, headers: { 'retry-after': '7' } },
      { status: 529, headers: { 'retry-after-ms': '4200' } },
    ],
  })
  await s.run()
  expect(s.clock.pauses).toEqual([7000, 4200])
})

test('an endpoint that refuses the connection costs nothing and is named', async () => {
  const s = await scene()
  s.api.close()
  expect(await s.run()).toMatchObject({ reason: 'error', usd: 0, detail: expect.stringContaining(s.api.url) })
})

test('a long reply gets more room, but not for ever', async () => {
  const s = await scene({
    script: [
      { ...say(), outputTokens: 20_000 },
      { ...say(), outputTokens: 20_000 },
    ],
  })
  expect(await s.run()).toMatchObject({ reason: 'answered', steps: 1 })
  const endless = await scene({ script: () => ({ outputTokens: 200_000 }) })
  expect((await endless.run()).reason).toBe('error')
  expect(endless.api.turns.map(({ body }) => body.max_tokens)).toEqual([16_000, 32_000, 64_000])
})

test('a reply with no bill is charged its whole reservation', async () => {
  const s = await scene({ script: [{ ...say(), noUsage: true }] })
  const { run, usd } = await s.run()
  expect(usd).toBeCloseTo(s.events(run).find(({ type }) => type === 'attempt.started').reserved.usd, 7)
})

test.each([
  [2, 'answered'],
  [3, 'no_progress'],
])('%i empty replies end %s', async (count, reason) => {
  const s = await scene({ script: times(count, (n) => (n === 1 ? { empty: true } : { text: ' ' })) })
  expect((await s.run()).reason).toBe(reason)
})
