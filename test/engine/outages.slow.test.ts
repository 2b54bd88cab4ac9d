import { expect, test } from 'vitest'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { reservedOf } from '../../src/shared/log/selectors.ts'
import { HOUR, MINUTE } from '../../src/shared/text/units.ts'
import { resumed } from '../long-runs/reading.ts'
import { fakeClock } from '../support/clock.ts'
import { call, fresh, say, scene, times, until } from '../support/scene.ts'

const DOWN = { status: 529, headers: { 'retry-after': '1' } }
const isProbe = ({ body }) => body.max_tokens === 16

/** The provider answers once, and then fails in this way for so long. */
function away(failure, forMs, more = {}) {
  const clock = fakeClock()
  const script = (turn) => (turn.n === 1 ? fresh(turn) : clock.awakeMs() < forMs ? failure : say())
  return scene({ clock, script, ...more })
}

test.each([
  DOWN,
  { status: 503 },
  { status: 429, headers: { 'retry-after': '0' } },
  { status: 502 },
  { fault: 'cut' },
])('%j for most of two hours uses no working time, and little of the money or the log', async (failure) => {
  const s = await away(failure, 110 * MINUTE, { task: { limits: { time: '1m' } } })
  const { run, reason, usd, worked_ms, outage } = await s.run()
  expect([reason, worked_ms, outage]).toEqual(['answered', 0, null])
  expect(s.clock.awakeMs()).toBeLessThan(115 * MINUTE)
  expect(s.api.turns.length).toBeLessThan(110)
  expect(usd).toBeGreaterThanOrEqual(s.api.usd - 1e-6)
  expect(usd).toBeLessThan(failure.status === 502 || failure.fault ? 1.25 : 0.05)
  const { rows } = extendRecord(undefined, s.events(run))
  expect(rows.filter(({ type }) => type === 'attempt.failed')).toHaveLength(1)
})

test('it ends at limits.outage, and a resumed run waits afresh', async () => {
  const s = await away({ status: 500 }, 50 * MINUTE, { task: { limits: { outage: '30m' } } })
  const { run, reason, detail } = await s.run()
  expect([reason, s.clock.awakeMs()]).toEqual(['error', 30 * MINUTE])
  expect(detail).toMatch(/away for all of limits\.outage \(30m\)\. The API answered 500/)
  expect((await resumed(s, run)).reason).toBe('answered')
})

test.each([
  [{ status: 429, headers: { 'retry-after': '86400' } }, /wait of 24h, which would pass limits\.outage/],
  [{ status: 401 }, /Check the API key/],
])('%j ends it at once', async (failure, detail) => {
  const s = await away(failure, HOUR)
  expect(await s.run()).toMatchObject({ reason: 'error', detail: expect.stringMatching(detail) })
  expect(s.clock.awakeMs()).toBe(0)
})

test('the wait is shown, holds no money, and ends at a stop', async () => {
  const s = await away({ status: 529, headers: { 'retry-after': '600' } }, HOUR)
  s.clock.pause = (_ms, signal) => new Promise((resolve) => signal.addEventListener('abort', resolve))
  const run = await s.start()
  await until(() => run.journal.state.outage)
  expect(await s.call('summary', { run: run.id })).toMatchObject({
    status: 'running',
    detail: expect.stringMatching(/outage since.*Next try.*gives up.*529/),
    outage: {
      since: '2026-03-05T23:00:00.000Z',
      next_try_at: '2026-03-05T23:10:00.000Z',
      gives_up_at: '2026-03-06T01:00:00.000Z',
    },
  })
  expect([reservedOf(run.journal.state).usd, s.host.store.spend.since(0).reserved]).toEqual([0, 0])
  await s.call('stop', { run: run.id })
  expect(await run.done).toMatchObject({ reason: 'stopped', outage: null })
})

test('a request that always breaks where a probe does not is tried ever more seldom', async () => {
  const script = (turn) => (turn.n === 1 ? fresh(turn) : isProbe(turn) ? say('Yes') : { fault: 'cut' })
  const s = await scene({ script })
  expect(await s.run()).toMatchObject({ reason: 'error', detail: expect.stringContaining('limits.outage') })
  expect(s.api.turns.filter((turn) => !isProbe(turn)).length).toBeLessThanOrEqual(12)
})

test.each([
  [HOUR, 'verified'],
  [3 * HOUR, 'error'],
])('items share one outage of %i ms, and none is set aside', async (forMs, reason) => {
  const clock = fakeClock()
  const s = await scene({
    clock,
    files: Object.fromEntries(times(6, (n) => [`${n}`, ''])),
    task: {
      items: { files: '?', renamed_to: '^done', separately: true, parallel: 4 },
      limits: { stall: '900h' },
    },
    script({ n, body }) {
      const [, from] = /item only: (\d)/.exec(JSON.stringify(body.messages[0]))
      if (n > 4 && clock.awakeMs() < forMs) return DOWN
      return body.messages.length === 1 ? call('move_file', { from, to: `done-${from}` }) : say()
    },
  })
  expect(await s.run()).toMatchObject({ reason, set_aside: [] })
  expect(s.api.turns.length).toBeLessThan(110)
})

test('a sleep in mid-outage is told, and brings no limit nearer', async () => {
  const clock = fakeClock()
  let slept = 0
  const { now } = clock
  clock.now = () => now() + slept
  function script(turn) {
    if (turn.n === 3) slept = 9 * HOUR
    return turn.n === 1 ? fresh(turn) : turn.n < 6 ? DOWN : say()
  }
  const s = await scene({ clock, script })
  expect(await s.run()).toMatchObject({ reason: 'answered', slept_ms: 9 * HOUR, worked_ms: 0 })
})

test('the log keeps up with the time worked in a long reply, so a crash gives little of it back', async () => {
  const clock = fakeClock()
  const logged = []
  function script() {
    for (let seconds = 0; seconds < 100; seconds++) clock.advance(1000)
    logged.push(s.events([...s.host.live.keys()][0]).at(-1).workedMs)
    return say()
  }
  const s = await scene({ clock, script, task: { limits: { time: '10m' } } })
  expect((await s.run()).worked_ms).toBe(100_000)
  expect(logged).toEqual([90_000])
})
