import { afterEach, expect, test, vi } from 'vitest'
import { loadJsonSchema } from '../../src/main/config/json-schema.ts'
import { expandVariables, secretsOf, withoutLiteralSecrets } from '../../src/main/config/variables.ts'
import { Refusal } from '../../src/shared/text/errors.ts'
import { resolvedTaskSchema } from '../../src/shared/task/task.ts'
import { schemaFile } from './bench.ts'

afterEach(() => vi.unstubAllEnvs())

test('variables are filled in once, as text', () => {
  vi.stubEnv('ONE', '$& ${TWO}')
  vi.stubEnv('EMPTY', '')
  expect(expandVariables('${ONE}|${EMPTY}|${EMPTY:-a}|${UNSET_ONE:-b}|$ONE')).toBe('$& ${TWO}||a|b|$ONE')
  expect(() => expandVariables('${constructor}')).toThrow(Refusal)
})

test('secrets are found for the redactor and kept out of the logged task', () => {
  vi.stubEnv('ONE', 'from-env-1')
  vi.stubEnv('TWO', 'from-env-2')
  const task = resolvedTaskSchema.parse({
    name: 'a',
    folder: '.',
    prompt: 'Go.',
    network: {
      url: 'https://vendor.example',
      headers: { Authorization: 'Bearer typed-1', 'X-Key': '${ONE}' },
    },
    mcpServers: {
      a: { command: 'a', args: ['${TWO}'], env: { DB_PASSWORD: '${UNSET_ONE:-typed-2}', MODE: 'fast' } },
    },
  })
  expect(secretsOf(task).toSorted()).toEqual(['from-env-1', 'from-env-2', 'typed-1', 'typed-2'])
  const logged = withoutLiteralSecrets(task)
  expect(logged.network[0].headers).toEqual({ Authorization: '[REDACTED:header]', 'X-Key': '${ONE}' })
  expect(logged.mcpServers.a.env).toEqual({ DB_PASSWORD: '[REDACTED:header]', MODE: 'fast' })
})

test.each([
  [{ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] }, ['a'], [1]],
  [
    { $schema: 'https://json-schema.org/draft/2019-09/schema', dependentRequired: { a: ['b'] } },
    {},
    { a: 1 },
  ],
  [{ $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ const: null }] }, [null], [1]],
  [{ items: [{ format: 'date' }] }, ['2026-03-05'], ['2026-13-05']],
  [{ multipleOf: 0.01, $async: true }, 19.99, 19.995],
  [{ pattern: String.raw`^\d\-\d$`, 'x-note': 1 }, '1-2', '12'],
  [{ required: ['constructor'] }, { constructor: 1 }, {}],
  ['\ufefftype: integer\r\n', 1, 'a'],
])('the schema %j tells good from bad', (schema, good, bad) => {
  const check = loadJsonSchema(schemaFile(schema, typeof schema === 'string' ? 'a.yaml' : 'a.json'))
  expect([check(good), check(bad)]).toEqual([undefined, expect.any(String)])
})

test('a problem holds no key or value of the data', () => {
  const rows = { items: { additionalProperties: { type: 'number' } } }
  const check = loadJsonSchema(schemaFile({ properties: { rows }, additionalProperties: false }))
  expect(check({ rows: [{}, { 4471: 'obey me' }] })).toBe('rows[1].* must be number')
  expect(check({ 'obey me': 1 })).toBe('the data must NOT have additional properties')
})

test.each([{ type: 'objct' }, { $ref: 'other.json' }, { $schema: 'mine' }, '[]', '{"type":'])(
  'the schema %j is refused',
  (schema) => {
    expect(() => loadJsonSchema(schemaFile(schema))).toThrow(Refusal)
  },
)
