import { expect, test } from 'vitest'
import { allPass, differenceOf, scoreOf, wilson } from '../../src/shared/views/scores.ts'

const score = (counts, least = 0.8) =>
  scoreOf(
    {
      trials: Object.entries(counts).flatMap(([outcome, count]) =>
        Array.from({ length: count }, () => ({ outcome, usd: 1, steps: outcome === 'passed' ? 2 : 7 })),
      ),
    },
    least,
  )
const near = (low, high) => ({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) })

// The worked examples in Newcombe's two papers of 1998, on single proportions and on their differences.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('the Wilson interval of %i in %i', (passed, trials, low, high) => {
  expect(wilson(passed, trials)).toEqual(near(low, high))
})

test.each([
  [56, 70, 48, 80, 0.0524, 0.3339, false],
  [9, 10, 3, 10, 0.1705, 0.809, false],
  [0, 10, 0, 20, -0.1611, 0.2775, true],
])('the difference of %i in %i from %i in %i', (a, m, b, n, low, high, isNoise) => {
  expect(
    differenceOf(score({ passed: b, failed: n - b }), score({ passed: a, failed: m - a })),
  ).toMatchObject({
    ...near(low, high),
    isNoise,
  })
})

test('the chance that k all pass is C(passed, k) over C(trials, k)', () => {
  expect(allPass(8, 10, 5)).toBeCloseTo(56 / 252)
  expect([allPass(10, 10, 10), allPass(4, 10, 5), allPass(3, 3, 5)]).toEqual([1, 0, null])
})

test('trials that were cut off or failed by the API cost money but are not scored', () => {
  expect(score({ passed: 4, failed: 1, cut_off: 3, api_error: 2 })).toMatchObject({
    trials: 5,
    rate: 0.8,
    usd: 10,
    meanSteps: 3,
    verdict: 'passed',
  })
  expect(score({ passed: 4, cut_off: 6 }).verdict).toBe('incomplete')
  expect(score({ api_error: 1 }, 0)).toMatchObject({ rate: null, verdict: 'incomplete' })
})
