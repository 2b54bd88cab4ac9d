import { expect, test } from 'vitest'
import { costOf } from '../../src/main/guards/budget.ts'
import { tariffFor } from '../../src/main/models/prices.ts'

const NONE = { prices: {} }
const usage = (input) => ({ input, cacheWrite: 0, cacheRead: 0, output: 1000 })

test("the task's price beats the settings', which beats the list", () => {
  const model = 'claude-sonnet-5-6'
  const settings = { prices: { [model]: { input: 3, output: 3 } } }
  expect(tariffFor({ model }, NONE).input).toBe(2)
  expect(tariffFor({ model }, settings)).toMatchObject({ input: 3, cacheWrite: 3.75, cacheRead: 3 })
  expect(tariffFor({ model, price: { input: 4, output: 4 } }, settings).input).toBe(4)
})

test.each(['claude-sonnet-5-7', 'constructor'])('%s has no price and is refused', (model) => {
  expect(() => tariffFor({ model }, NONE)).toThrow(/no price/)
})

test('a dated id has the price of its model', () => {
  expect(tariffFor({ model: 'claude-haiku-4-5-20251001' }, NONE).output).toBe(5)
})

test('the dearer rates begin one token past their threshold', () => {
  const tariff = tariffFor({ model: 'claude-haiku-5-5' }, NONE)
  expect(costOf(usage(100_000), tariff, false).usd).toBeCloseTo(0.0105, 8)
  expect(costOf(usage(100_001), tariff, false).usd).toBeCloseTo(0.0525005, 8)
})
