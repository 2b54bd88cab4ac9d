import { expect, test } from 'vitest'
import { problemWith, suggest, totalsOf } from '../../src/renderer/run/ending/totals.ts'

const limits = { steps: 200, usd: 0.125, tokens: 2_000_000, timeMs: 90_000 }
const run = { limits, steps: 10, usd: 0.05, tokens: 1000, worked_ms: 5000 }
const offered = (more, isHeldByCeiling = false) => totalsOf({ ...run, ...more }, isHeldByCeiling).map(suggest)

test.each([
  [{ reason: 'repeating' }, ['200', '0.125', '2,000,000', '90s']],
  [{ reason: 'spend_limit' }, ['200', '0.25', '2,000,000', '90s']],
  [{ reason: 'token_limit' }, ['200', '0.125', '4,000,000', '90s']],
  [{ reason: 'time_limit', worked_ms: 200_000 }, ['200', '0.125', '2,000,000', '6m']],
  [{ reason: 'blocked', steps: 200 }, ['400', '0.125', '2,000,000', '90s']],
])('raises only the limits that were reached: %o', (ending, totals) => {
  expect(offered(ending)).toEqual(totals)
})

test('offers no more money when the daily ceiling is what holds the run', () => {
  expect(offered({ reason: 'spend_limit' }, true)[1]).toBe('0.125')
})

test('reads totals as a task file does, and wants them above what is used', () => {
  const [steps, usd, tokens, time] = totalsOf(run, false)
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
