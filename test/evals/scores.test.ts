import { expect, test } from 'vitest'
import { allPass, chanceOfSplit, differenceOf, scoreOf, wilson } from '../../src/shared/views/scores.ts'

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

// The worked examples in Newcombe's paper of 1998 on single proportions.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('the Wilson interval of %i in %i', (passed, trials, low, high) => {
  expect(wilson(passed, trials)).toEqual(near(low, high))
})

// The chances are those of SciPy's fisher_exact.
test.each([
  [0, 2, 2, 2, 0.33333, { isNoise: true, isTooFew: true }],
  [0, 3, 3, 3, 0.1, { isNoise: true, isTooFew: true }],
  [0, 4, 4, 4, 0.02857, { isNoise: false, isTooFew: false }],
  [6, 10, 10, 10, 0.08669, { isNoise: true, isTooFew: false }],
  [9, 10, 3, 10, 0.01977, { isNoise: false }],
  [0, 10, 0, 20, 1, { isNoise: true }],
])('%i in %i beside %i in %i', (a, m, b, n, chance, verdict) => {
  const pair = [score({ passed: a, failed: m - a }), score({ passed: b, failed: n - b })] as const
  expect(chanceOfSplit(...pair)).toBeCloseTo(chance, 4)
  expect(differenceOf(...pair)).toMatchObject(verdict)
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
