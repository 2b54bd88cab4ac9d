import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { saveAsEval } from '../../src/main/evals/save-as-eval.ts'
import { call, say, scene, write } from '../support/scene.ts'
import { evaluate } from './support.ts'

const outcomesOf = ({ cases }) => [...new Set(cases[0].trials.map(({ outcome }) => outcome))]

test('a saved case starts from the folder as it was, and outlives the original', async () => {
  const s = await scene({
    files: { 'a.txt': 'before' },
    beside: {
      'model/script.mjs': `import { reply } from './lib/reply.mjs'\nexport default reply`,
      'model/lib/reply.mjs': `export const reply = ({ n }) => n > 1 ? { text: 'Done.' } : { calls: [['move_file', { from: 'a.txt', to: 'b.txt' }], ['write_file', { path: 'out.json', content: '[]' }]] }`,
      'model/list.json': '{"type": "array"}',
    },
    task: { model: 'script:model/script.mjs', done_when: [{ files: 'out.json', schema: 'model/list.json' }] },
  })
  const { run, reason } = await s.run()
  expect(reason).toBe('verified')
  const saved = await saveAsEval(s.host, run)
  for (const gone of ['folder', 'model', 'task.json']) fs.rmSync(`${s.root}/${gone}`, { recursive: true })
  expect(fs.readdirSync(path.join(saved.path, '../folder'))).toEqual(['a.txt'])
  expect(saved.notes).toEqual([expect.stringContaining('ends verified')])
  expect(outcomesOf(await evaluate(s, saved.path))).toEqual(['passed'])
})

test('it has no secret, schedule or pager, and its rules follow the folder', async () => {
  const s = await scene({ files: { 'keep/a': '1' } })
  const task = {
    ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')),
    schedule: '0 2 * * *',
    notify: { webhook: `${s.api.url}/pager-path-4711` },
    hooks: { before_tool: ['sh guard.sh'], on_stop: ['true'] },
    network: [{ url: `${s.api.url}/orders`, headers: { Authorization: 'Bearer hunter2-hunter2' } }],
    protect: [`${s.folder}/keep/**`],
  }
  write(s.root, { 'task.json': JSON.stringify(task), 'guard.sh': 'touch guarded' })
  const { run } = await s.run()
  const { notes } = await saveAsEval(s.host, run, `${s.root}/case`)
  const written = fs.readFileSync(`${s.root}/case/task.yaml`, 'utf8')
  expect(written).not.toMatch(/hunter2|4711|schedule|notify|REDACTED/)
  expect(notes.join('\n')).toContain('Set EVAL_127_0_0_1_AUTHORIZATION')
  expect(loadTask(`${s.root}/case/task.yaml`).hooks.on_stop).toEqual([])

  vi.stubEnv('EVAL_127_0_0_1_AUTHORIZATION', 'Bearer hunter2-hunter2')
  const replies = [call('list_files'), call('write_file', { path: 'keep/a', content: '2' }), say()]
  write(`${s.root}/case`, {
    'replies.json': JSON.stringify(replies),
    'task.yaml': written.replace(/^model: .*/m, 'model: script:replies.json'),
    'suite.yaml': "{trials: 1, cases: [{task: task.yaml, graders: [{unchanged: 'keep/**'}]}]}",
  })
  const [trial] = (await evaluate(s, `${s.root}/case/suite.yaml`)).cases[0].trials
  expect(s.host.reader.state(trial.run)).toMatchObject({ changes: [], steps: { length: 3 } })
  expect(fs.existsSync(`${s.root}/guarded`)).toBe(true)
})

test("a folder that is in use, or inside the run's own, is refused", async () => {
  const s = await scene({ beside: { 'taken/mine.txt': 'mine' } })
  const { run } = await s.run()
  await expect(saveAsEval(s.host, run, `${s.root}/taken`)).rejects.toThrow(/not an empty folder/)
  await expect(saveAsEval(s.host, run, `${s.folder}/case`)).rejects.toThrow(/inside the run's own/)
  expect(fs.readdirSync(`${s.root}/taken`)).toEqual(['mine.txt'])
})
