import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { partsOf } from '../../src/renderer/run/inspector/parts.ts'

test('parts lose nothing, keep to their length and split no character', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', '\n', '🦪') })
  await fc.assert(
    fc.asyncProperty(text, fc.integer({ min: 2, max: 6 }), async (whole, length) => {
      const parts = partsOf(whole, length)
      expect(parts.join('')).toBe(whole)
      expect(parts.filter((part) => part.length > length || !part.isWellFormed())).toEqual([])
    }),
    { seed: 6 },
  )
})

test('a part ends with a line where it can', () => {
  expect(partsOf('one\ntwo\nthree', 10)).toEqual(['one\ntwo\n', 'three'])
})
