import { expect, test } from 'vitest'
import { call, fresh, say, scene, times } from '../support/scene.ts'

test.each([
  ['.', '.', 'answered'],
  ['.', 'inbox', 'repeating'],
  ['inbox', 'inbox', 'answered'],
  ['./', 'inbox', 'answered'],
])('with polling of list_files(%s), listing %s again and again ends %s', async (rule, path, reason) => {
  const s = await scene({
    files: { 'inbox/1.txt': 'Moran' },
    task: { polling: [`list_files(${rule})`] },
    script: [...times(4, () => call('list_files', { path })), say()],
  })
  expect((await s.run()).reason).toBe(reason)
})

test.each([
  { unchanged: '/no/such/job/ledger/**' },
  { unchanged: './../ledger/**' },
  { files: '/no/such/job/*.tmp', count: 0 },
])('a check outside the folder, which could never fail, is refused: %j', async (check) => {
  const s = await scene({ task: { done_when: [check] }, script: [say()] })
  await expect(s.start()).rejects.toThrow('inside the folder')
  expect(s.api.turns).toEqual([])
})

test('thinking that is hidden and not counted by the server stays within the reservations', async () => {
  const hidden = (n) => ({ ...fresh({ n }), thinkingTokens: 15_000, noUsage: true })
  const s = await scene({ script: [...times(4, hidden), say()] })
  const events = s.events((await s.run()).run)
  const bounds = events
    .filter(({ type }) => type === 'attempt.started')
    .map(({ reserved, maxTokens }) => reserved.tokens - maxTokens)
  expect(bounds).toHaveLength(5)
  bounds.forEach((bound, earlier) => expect(bound).toBeGreaterThan(earlier * 15_000))
})

test.each(['node_modules/**', 'app/venv/site.cfg'])(
  'unchanged: %s is refused if a command could change it unseen',
  async (unchanged) => {
    const task = { done_when: [{ unchanged }], permissions: { allow: ['run_command'] } }
    await expect((await scene({ task })).start()).rejects.toThrow('protect')
  },
)

test.each([
  ['no command can run', {}],
  ['it is protected', { permissions: { allow: ['run_command'] }, protect: ['node_modules'] }],
])('unchanged may name a dependency folder if %s', async (_, more) => {
  const s = await scene({ task: { done_when: [{ unchanged: 'node_modules/**' }], ...more }, script: [say()] })
  expect((await s.run()).reason).toBe('verified')
})
