import { expect, test } from 'vitest'
import { parseYaml } from '../../src/main/config/yaml-source.ts'

test('a file of very many keys is refused with its line, and a long prompt is not', () => {
  const lines = Array.from({ length: 90_000 }, (_, n) => `k${n}: 1`)
  expect(() => parseYaml('a.yaml', lines.join('\n'))).toThrow(/a\.yaml, line \d+: .*limit of 50,000/)
  expect(parseYaml('a.yaml', `prompt: |\n  ${lines.join('\n  ')}`).document.get('prompt')).toContain('k89999')
})
