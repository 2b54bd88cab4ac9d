import { Ajv2020 } from 'ajv/dist/2020.js'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { withNames } from '../../src/main/mcp/names.ts'
import { inputSchemaOf } from '../../src/main/mcp/schemas.ts'

const TEXT = { type: 'string' }

test('any names become valid and distinct, whatever their order', async () => {
  const word = fc.array(fc.constantFrom('a', '_', '__', '.', '🙂', 'x'.repeat(40)), { maxLength: 4 })
  const origin = fc.record({ server: word.map((w) => w.join('')), tool: word.map((w) => w.join('')) })
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(origin, { selector: (entry) => JSON.stringify(entry) }),
      async (origins) => {
        const names = withNames(origins).map(({ name }) => name)
        for (const name of names) expect(name).toMatch(/^mcp__[\w-]{1,59}$/)
        expect(new Set(names).size).toBe(origins.length)
        expect(withNames(origins.toReversed())).toEqual(withNames(origins))
      },
    ),
    { seed: 5, numRuns: 300 },
  )
})

test('a valid name is not given up to one that was cleaned', () => {
  expect(withNames(['a.b', 'a_b'].map((tool) => ({ server: 's', tool })))).toMatchObject([
    { tool: 'a_b', name: 'mcp__s__a_b' },
    { tool: 'a.b', name: expect.stringMatching(/^mcp__s__a_b_\w{8}$/) },
  ])
})

test('an ordinary schema is kept', () => {
  const properties = { a: { $ref: '#/$defs/text' }, b: { anyOf: [TEXT, { type: 'null' }] } }
  const schema = {
    type: 'object',
    properties,
    required: ['a'],
    additionalProperties: false,
    $defs: { text: TEXT },
  }
  expect(inputSchemaOf(schema)).toEqual(schema)
})

test('choices and references at the root are merged', () => {
  const choice = (name) => ({ properties: { kind: { const: name }, [name]: TEXT }, required: ['kind', name] })
  const merged = inputSchemaOf({ $ref: '#/$defs/all', $defs: { all: { oneOf: [choice('a'), choice('b')] } } })
  expect(merged.properties).toEqual({ kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, a: TEXT, b: TEXT })
  expect(merged.required).toEqual(['kind'])
})

test('an oversized or invalid field keeps its type', () => {
  const huge = { ...TEXT, enum: Array.from({ length: 9000 }, (_, n) => `value ${n}`) }
  for (const a of [huge, { ...TEXT, required: true }]) {
    expect(inputSchemaOf({ properties: { a } })).toEqual({ type: 'object', properties: { a: TEXT } })
  }
})

test('any schema becomes a valid one with a plain object at its root', async () => {
  const ajv = new Ajv2020()
  const keys = fc.constantFrom(
    'type',
    'properties',
    'anyOf',
    'allOf',
    'oneOf',
    '$ref',
    '$defs',
    'required',
    'a b',
  )
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(undefined, null, true, 3, '#', '#/anyOf/0', 'string', '\ud800'),
      fc.array(tie('node'), { maxLength: 3 }),
      fc.dictionary(keys, tie('node'), { maxKeys: 4 }),
    ),
  }))
  const deep = Array.from({ length: 20_000 }).reduce((a) => ({ properties: { a }, required: ['a'] }), {})
  const check = (given) => {
    const schema = inputSchemaOf(given)
    expect(schema.type).toBe('object')
    expect(Object.keys(schema).join()).not.toMatch(/Of|\$ref/)
    expect(Object.keys(schema.properties)).not.toContain('a b')
    expect(JSON.stringify(schema)).not.toContain('\\ud800')
    expect(ajv.validateSchema(schema)).toBe(true)
  }
  check(deep)
  await fc.assert(
    fc.asyncProperty(node, async (given) => check(given)),
    { seed: 5, numRuns: 1000 },
  )
})

test('a pattern that llama.cpp would refuse is left to the server, and a field of that name stays', () => {
  const [whole, part] = ['^a+$', 'a+'].map((pattern) => ({ type: 'string', pattern }))
  expect(inputSchemaOf({ properties: { whole, pattern: part } }).properties).toEqual({
    whole,
    pattern: { type: 'string' },
  })
})
