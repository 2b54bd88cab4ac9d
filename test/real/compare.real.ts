// The example that puts the built-in loop beside the real Claude Agent SDK, against the stand-in API.
import { expect, test } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { call, say } from '../support/scene.ts'
import { sdkScene } from './agent-sdk.ts'

test('the example suite scores each loop by itself', async () => {
  const s = await sdkScene({
    // The SDK's model overlooks the changed order, so that the two scores cannot be mistaken for each other.
    script({ body, results }) {
      if (results.length > 0) return say()
      return body.tools.some(({ name }) => name === 'Write')
        ? call('Write', { file_path: 'cod.txt', content: '19' })
        : call('write_file', { path: 'cod.txt', content: '16' })
    },
  })
  const { code, summary } = await s.cli('eval', packagePath('examples/compare/suite.yaml'), '--json')
  expect(s.api.rejected).toEqual([])
  expect(summary.cases).toMatchObject([
    { name: 'Count the cod · Built-in loop', agent: 'builtin', trials: 5, passed: 5 },
    { name: 'Count the cod · Claude Agent SDK', agent: 'claude-agent-sdk', trials: 5, passed: 0 },
  ])
  expect(code).toBe(3)
  const [{ run, reason }] = summary.cases[1].results
  expect(reason).toBe('verified')
  expect((await s.cli('show', run)).stdout).toContain('Claude Agent SDK')
  expect(
    s.api.turns.filter(({ headers }) => headers['anthropic-beta']?.includes('claude-code')),
  ).toHaveLength(10)
})
