import { calcPrice } from '@pydantic/genai-prices'
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { costOf } from '../../src/main/guards/budget.ts'
import { PRICE_LIST, SUPPLEMENT, listedPrices, listingFor, tariffFor } from '../../src/main/models/prices.ts'
import { providerNamed } from '../../src/main/models/providers.ts'
import { settingsSchema } from '../../src/shared/task/settings.ts'

const SETTINGS = settingsSchema.parse({
  providers: {
    office: { api: 'anthropic', url: 'http://gpu.example' },
    groq: { api: 'openai', url: 'https://api.groq.com/openai/v1' },
  },
})
const tariff = (provider, model, more = {}, settings = SETTINGS) =>
  tariffFor({ provider, model, ...more }, settings)
const usage = (input) => ({ input, cacheWrite: 0, cacheRead: 0, output: 1000 })

test("the task's price beats the settings', which beats the list", () => {
  const model = 'claude-sonnet-5-6'
  const settings = { ...SETTINGS, prices: { [model]: { input: 3, output: 3 } } }
  expect(tariff('anthropic', model)).toMatchObject({ input: 2, output: 10, usMultiplier: 1.1 })
  expect(tariff('anthropic', model, {}, settings)).toMatchObject({ input: 3, cacheWrite: 3.75, cacheRead: 3 })
  expect(tariff('anthropic', model, { price: { input: 4, output: 4 } }, settings).input).toBe(4)
})

test.each([
  ['anthropic', 'claude-sonnet-5-7'],
  ['anthropic', 'constructor'],
  ['openai', 'claude-sonnet-5'],
  ['office', 'claude-sonnet-5-6'],
  ['openrouter', 'openrouter/auto'],
])('on %s, %s has no price and is refused', (provider, model) => {
  expect(() => tariff(provider, model)).toThrow(/no price/)
})

test.each([
  ['anthropic', 'claude-haiku-4-5-20251001', { output: 5 }],
  ['anthropic', 'claude-opus-5-6-20261221', { output: 20 }],
  ['openai', 'gpt-5-2025-08-07', { input: 1.25, cacheWrite: 1.25, cacheRead: 0.125, usMultiplier: 1 }],
  ['openrouter', 'anthropic/claude-3.7-sonnet', { input: 3, output: 15 }],
  ['groq', 'llama-3.3-70b-versatile', { input: 0.59 }],
  ['ollama', 'claude-sonnet-5-6', { input: 0, output: 0, cacheWrite: 0 }],
  ['llama.cpp', 'any', { input: 0, output: 0 }],
])('on %s, %s has its price', (provider, model, rates) => {
  expect(tariff(provider, model)).toMatchObject(rates)
})

test('a local model costs what it is given', () => {
  expect(tariff('ollama', 'any', { price: { input: 1, output: 2 } }).output).toBe(2)
})

test('the dearer rates begin one token past their threshold', () => {
  const haiku = tariff('anthropic', 'claude-haiku-5-5')
  expect(costOf(usage(100_000), haiku, false).usd).toBeCloseTo(0.0105, 8)
  expect(costOf(usage(100_001), haiku, false).usd).toBeCloseTo(0.0525005, 8)
})

test('windows come from the list', () => {
  const windowOf = (model) => listingFor(providerNamed('anthropic', SETTINGS), model).window
  expect(['claude-opus-4-5', 'claude-opus-4-7'].map(windowOf)).toEqual([200_000, 1_000_000])
})

test('the date that is shown is that of the installed list, and the supplement has only what it lacks', () => {
  expect(manifest.dependencies[PRICE_LIST.name]).toBe(PRICE_LIST.version)
  expect([...SUPPLEMENT.keys()].filter((model) => calcPrice({}, model, { providerId: 'anthropic' }))).toEqual(
    [],
  )
  expect(Object.keys(listedPrices())).toEqual(
    expect.arrayContaining(['claude-sonnet-5-6', 'claude-opus-5', 'gpt-5']),
  )
})
