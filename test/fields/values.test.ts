import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { check } from '../../src/main/config/problems.ts'
import { itemsSchema } from '../../src/shared/task/checks.ts'
import { readValue, readValues } from '../../src/shared/task/field-values.ts'
import { pathsFor } from '../../src/shared/task/names.ts'

test.each([
  ['money', 41.5, '41.50'],
  ['money', 0.1 + 0.2, '0.30'],
  ['money', '41,5', '41.50'],
  ['money', '€1.234,50', '1234.50'],
  ['money', '1 234,50 EUR', '1234.50'],
  ['money', "1'234.50", '1234.50'],
  ['money', 'RM 12,34,567.00', '1234567.00'],
  ['money', '1,234,567', '1234567.00'],
  ['money', '-$12', '-12.00'],
  ['money', '(12.00)', '-12.00'],
  ['money', '12.00-', '-12.00'],
  ['money', '-0', '0.00'],
  ['number', '1.250', '1.25'],
  ['number', '0,125', '0.125'],
  ['date', ' 2024-02-29 ', '2024-02-29'],
  ['text', ' Moran\n& Sons\u202e ', 'Moran & Sons'],
  ['text', 7, '7'],
])('%s %j is written %s', (kind, given, value) => {
  expect(readValue(kind, given)).toEqual({ value })
})

test.each([
  ['money', '1,234', /thousands or decimals/],
  ['money', '1.234', /thousands or decimals/],
  ['number', '1,234', /thousands or decimals/],
  ['money', 0.125, /two decimals/],
  ['money', '1.234.50', /not a number/],
  ['money', '12 K', /not a number/],
  ['money', '--1', /not a number/],
  ['money', 1e21, /not a number/],
  ['number', '1234567890123456', /15 digits/],
  ['date', '2026-02-29', /calendar/],
  ['date', '2026-13-01', /calendar/],
  ['date', '04/03/2026', /2026-03-04/],
  ['text', ' ', /empty/],
  ['text', 'x'.repeat(501), /500/],
  ['text', null, /missing/],
  ['text', ['a'], /text or a number/],
])('%s %j is refused', (kind, given, problem) => {
  expect(readValue(kind, given)).toEqual({ problem: expect.stringMatching(problem) })
})

test('each problem names its field', () => {
  expect(readValues({ constructor: 'text', total: 'money' }, { total: 'x', vat: 1 })).toEqual({
    problems: [
      'constructor is missing.',
      expect.stringMatching(/^total is "x"/),
      expect.stringMatching(/^vat is no field/),
    ],
  })
})

const pathOf = (supplier: string, template = '{supplier}_{total}') =>
  pathsFor(template, { supplier, total: '1.00' }, 'in/a.JPG').next().value

test('a name keeps its folder and extension, and a long value gives way to the others', () => {
  expect(pathOf('A/B: "C"')).toBe('in/A-B- -C-_1.00.JPG')
  expect(pathOf('nul', '{supplier}.jpg')).toBe('in/_nul.JPG')
  expect(pathOf('..', '{supplier}')).toBe('in/_.JPG')
  expect(pathOf('魚'.repeat(400))).toMatch(/^in\/魚+_1\.00\.JPG$/)
})

test('any value makes a name that every system takes', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'./\\ ~$:-='.split('')), fc.string({ unit: 'binary', maxLength: 4 })),
    maxLength: 60,
  })
  await fc.assert(
    fc.property(text, (supplier) => {
      const name = pathOf(supplier, '{supplier}').slice('in/'.length)
      expect(name).toMatch(/^(?![.~=-])[^<>:"/\\|?*\p{Cc}]+\.JPG$/u)
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255)
    }),
    { seed: 1 },
  )
})

const fields = { total: 'money' }

test.each([
  [{ fields, rename: '{totl}' }, 'rename', /\{totl\}.*\{total\}/],
  [{ fields, rename: '{total' }, 'rename', /partner/],
  [{ fields, rename: 'done/{total}' }, 'rename', /keeps its folder/],
  [{ fields, rename: { total: null } }, 'rename', /quotes/],
  [{ fields, renamed_to: 'x' }, 'renamed_to', /cannot go with/],
  [{ fields, table: '../a.csv' }, 'table', /inside/],
  [{ fields, table: 'a.ods' }, 'table', /\.xlsx/],
  [{ table: 'a.csv' }, 'table', /needs items.fields/],
  [{ fields: { File: 'text' } }, 'fields', /called file/],
  [{ fields: { a_b: 'text', 'A b': 'date' } }, 'fields', /one heading/],
  [{ fields: {} }, 'fields', /from 1/],
])('the task %j is refused', (keys, key, message) => {
  expect(check(itemsSchema, { files: '*', ...keys })).toMatchObject({
    problems: [{ key, message: expect.stringMatching(message) }],
  })
})
