import { expect, test } from 'vitest'
import { evalJson, evalText } from '../../src/main/cli/eval-wording.ts'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { describeSetupChange } from '../../src/renderer/evals/wording.ts'
import { PRICE } from '../support/api.ts'
import { call, say, scene, write } from '../support/scene.ts'
import { evaluate, writeSuite } from './support.ts'
import { findSdk } from '../../src/main/guests/sdk/install.ts'

test('every case runs with each contender, and the results tell them apart', async () => {
  const s = await scene({
    script: ({ body }) =>
      body.model === 'lazy' || body.messages.length > 1
        ? say()
        : call('write_file', { path: 'a', content: 'a' }),
  })
  const compare = [{}, { model: 'lazy', price: PRICE }]
  const record = await evaluate(s, writeSuite(s, { trials: 6, compare }, { graders: [{ files: 'a' }] }))
  expect(evalJson(record).cases).toMatchObject([
    { name: 'task · As written', agent: 'builtin', passed: 6 },
    { name: 'task · lazy', compared: { case: 'task', contender: 'lazy' }, model: 'lazy', passed: 0 },
  ])
  expect(evalText(record)).toContain('task: lazy passed less often than As written, by more than noise.')
})

test('a price stays with its model, and a model with its provider', async () => {
  const s = await scene({ task: { model: 'house' } })
  const compare = [{ effort: 'low' }, { model: 'other' }, { provider: 'ollama' }, { effort: 'low' }]
  const { cases } = loadSuite(writeSuite(s, { compare }))
  expect(cases.map(({ name, job: { task } }) => [name, task.model === 'house', Boolean(task.price)])).toEqual(
    [
      ['task · low', true, true],
      ['task · other', false, false],
      ['task · ollama', false, false],
      ['task · low (2)', true, true],
    ],
  )
})

test.each([
  [
    { compare: [{ agent: { command: 'mine' } }] },
    /cannot be run with “mine”: permissions.deny cannot be kept/,
  ],
  [{ compare: [{ agent: 'codex' }] }, /must be builtin, claude-agent-sdk/],
  [{ compare: [{ prompt: 'Cheat.' }] }, /prompt/],
  [{ compare: [{}, {}, {}], trials: 1000 }, /comes to 3,000 trials/],
  [{ compare: [{}, { model: 'unpriced' }] }, /unpriced/],
])('%j is refused before anything is spent', async (suite, why) => {
  const s = await scene({ task: { permissions: { deny: ['delete_file'] } } })
  await expect(evaluate(s, writeSuite(s, suite))).rejects.toThrow(why)
  expect(s.api.turns).toEqual([])
})

test.skipIf(findSdk())('a missing SDK is refused before the other agent has a trial', async () => {
  const s = await scene()
  const suite = writeSuite(s, { parallel: 1, compare: [{}, { agent: 'claude-agent-sdk' }] })
  await expect(evaluate(s, suite)).rejects.toThrow(/npm install/)
  expect(s.api.turns).toEqual([])
})

test('whatever makes two evals unlike is named, and nothing else', async () => {
  const s = await scene({ files: { a: '1' } })
  const task = { folder: 'folder', prompt: 'Do the job.', price: PRICE }
  const after = async (keys, entry?) => {
    write(s.root, { 'task.json': JSON.stringify({ ...task, ...keys }) })
    return (await evaluate(s, writeSuite(s, { trials: 1 }, entry))).cases[0]
  }
  const first = await after({})
  expect(describeSetupChange(first, await after({ schedule: '0 2 * * *' }))).toBeNull()
  const reworded = await after({ prompt: 'Do it well.', instructions: 'Be brief.' })
  expect(describeSetupChange(first, reworded)).toBe("the task's prompt and the instructions changed")
  expect(describeSetupChange({ ...first, marks: undefined, promptVersion: 1 }, reworded)).toMatch(
    /^Nightdesk's own prompt/,
  )
  write(s.folder, { a: '2' })
  expect(describeSetupChange(first, await after({}, { graders: [{ max_steps: 1 }] }))).toBe(
    'the files in the folder and what a trial must do to pass changed',
  )
})
