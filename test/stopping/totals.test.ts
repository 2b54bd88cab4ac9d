import { expect, test } from 'vitest'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { describeCeiling, problemWith, suggest, totalsOf } from '../../src/shared/views/totals.ts'
import { fresh, scene, times } from '../support/scene.ts'

const limits = { steps: 200, usd: 0.125, tokens: 2_000_000, timeMs: 90_000 }
const run = { limits, steps: 10, usd: 0.05, tokens: 1000, worked_ms: 5000 }
const room = { least: { usd: 0.2, tokens: 9000 }, ample: { usd: 0.6, tokens: 90_000 }, leftToday: null }
const offered = (more, known?) => totalsOf({ ...run, ...more }, known).map(suggest)

test.each([
  [{ reason: 'repeating' }, ['200', '0.125', '2,000,000', '90s']],
  [{ reason: 'spend_limit' }, ['200', '0.25', '2,000,000', '90s']],
  [{ reason: 'token_limit' }, ['200', '0.125', '4,000,000', '90s']],
  [{ reason: 'time_limit', worked_ms: 200_000 }, ['200', '0.125', '2,000,000', '6m']],
  [{ reason: 'blocked', steps: 200 }, ['400', '0.125', '2,000,000', '90s']],
])('raises only the limits that were reached: %o', (ending, totals) => {
  expect(offered(ending)).toEqual(totals)
})

test.each([
  ['is too little for a step, whatever ended the run', { reason: 'stopped' }, {}, '0.75'],
  ['could be spent only up to the daily ceiling', { reason: 'spend_limit' }, { leftToday: 0.3 }, '0.35'],
  ['would buy nothing under the daily ceiling', { reason: 'spend_limit' }, { leftToday: 0.1 }, '0.125'],
  [
    'was not what halted it',
    { reason: 'spend_limit' },
    { wasHaltedByCeiling: true, least: { usd: 0.01, tokens: 1 } },
    '0.125',
  ],
])('offers money that buys steps, where the limit %s', (_, ending, more, usd) => {
  expect(offered(ending, { ...room, ...more })[1]).toBe(usd)
})

test('says what the next step needs, and when no total would help', () => {
  expect(problemWith(totalsOf(run, room)[1], '0.2')).toBe('must be at least $0.25 to cover the next step')
  expect(describeCeiling({ ...room, leftToday: 0.1 }, 0)).toMatch(/^No higher limit would help/)
  expect(describeCeiling({ ...room, leftToday: 0.3 }, 1)).toMatch(/^The daily ceiling leaves \$0.30/)
  expect(describeCeiling({ ...room, leftToday: 0.3 }, 0.25)).toBeUndefined()
})

test('reads totals as a task file does, and wants them above what is used', () => {
  const [steps, usd, tokens, time] = totalsOf(run)
  expect(problemWith(tokens, '2M')).toBeUndefined()
  expect(problemWith(usd, '$1,50')).toBeUndefined()
  expect(problemWith(steps, '')).toMatch(/whole number/)
  expect(problemWith(time, '30')).toMatch(/with its unit/)
  expect(problemWith(time, '5s')).toBe('must be more than the 5s already used')
})

test('after a trial, raises the limits that the forecast would pass', () => {
  const forecast = { steps: 900, usd: 0.01, tokens: 5000, ms: 80_000 }
  expect(offered({ reason: 'stopped', awaitsGoAhead: true, forecast })).toEqual([
    '1,200',
    '0.125',
    '2,000,000',
    '3m',
  ])
})

test.each([{ usd: 0.001 }, { tokens: 500 }])(
  'the totals advised after a halt at %o buy steps',
  async (low) => {
    const s = await scene({ task: { limits: low }, script: times(8, (n) => fresh({ n })) })
    const { run: id, steps } = await s.run()
    const { raises } = await s.call('resumeRoom', { run: id })
    expect([steps, Object.keys(raises)]).toEqual([0, Object.keys(low)])
    expect((await (await resumeRun(s.host, id, { limits: raises })).done).reason).toBe('answered')
  },
)

test('advises no money when the daily ceiling would refuse the next step', async () => {
  const s = await scene({ settings: { daily_usd: 0.001 } })
  expect(await s.call('resumeRoom', { run: (await s.run()).run })).toEqual({
    room: expect.anything(),
    raises: {},
    ceiling: expect.stringMatching(/^No higher limit would help/),
  })
})
