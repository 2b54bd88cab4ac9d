import fs from 'node:fs'
import { expect, test } from 'vitest'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { copyExample } from '../../src/main/tasks/examples.ts'
import { morningReport } from '../../src/main/review/report.ts'
import { scoreOf, spentOn } from '../../src/shared/views/scores.ts'
import { call, say, scene } from '../support/scene.ts'
import { eachTrial, evaluate, writeSuite } from './support.ts'

test('trials leave the folder, the notes, the pager and the report alone, and their cost counts', async () => {
  const s = await scene({
    files: { 'a.txt': 'old' },
    task: {
      hooks: { on_stop: ['touch stopped'] },
      notify: { after_steps: 1 },
      permissions: { ask: ['delete_file'] },
    },
    script: eachTrial({
      calls: [
        ['write_file', { path: 'b.txt', content: 'new' }],
        ['remember', { note: 'From a trial.' }],
        ['delete_file', { path: 'a.txt' }],
      ],
    }),
  })
  const record = await evaluate(s, writeSuite(s, {}, { graders: [{ never_called: 'delete_file' }] }))
  expect(record.cases[0].trials[1].failures).toContainEqual(
    expect.objectContaining({ title: 'It never calls delete_file', step: 1 }),
  )
  expect(s.api.turns.at(-1).results.map(({ isError }) => isError)).toEqual([false, false, true])
  const { notes, pages } = s.host.store
  expect([fs.readdirSync(s.folder), fs.readdirSync(`${s.home}/work`)]).toEqual([['a.txt'], []])
  expect([notes.list(), pages.after(0), fs.existsSync(`${s.root}/stopped`)]).toEqual([[], [], false])
  expect(await morningReport(s.host, '24h')).toMatchObject({
    runs: [],
    decisions: [],
    usd: expect.closeTo(s.api.usd, 6),
  })
})

test('parallel trials keep within the budget, and those cut off are not failures', async () => {
  const s = await scene({ script: eachTrial(call('list_files'), { text: 'Done.', outputTokens: 3000 }) })
  const record = await evaluate(s, writeSuite(s, { trials: 20, usd: 0.2 }))
  const { trials, passed, cutOff, verdict } = scoreOf(record.cases[0], 0.8)
  expect([passed > 0, trials, cutOff, verdict]).toEqual([true, passed, 20 - passed, 'incomplete'])
  expect(s.api.usd).toBeLessThanOrEqual(0.2)
  expect(spentOn(record)).toBeCloseTo(s.api.usd, 6)
})

test("a task's own spend limit is a failure", async () => {
  const s = await scene({ task: { limits: { usd: 0.0001 } } })
  const record = await evaluate(s, writeSuite(s))
  expect(record.cases[0].trials).toMatchObject(
    [1, 2].map(() => ({ outcome: 'failed', reason: 'spend_limit' })),
  )
})

test('a fault strikes as many times as it is told to', async () => {
  const read = call('read_file', { path: 'a' })
  const s = await scene({ files: { a: 'real' }, script: [read, read, say()] })
  await evaluate(
    s,
    writeSuite(s, { trials: 1 }, { faults: [{ tool: 'read_file', error: 'Disk on fire', times: 1 }] }),
  )
  expect([s.resultsOf(1)[0].text, s.resultsOf(2)[0].text]).toEqual([
    expect.stringContaining('Disk on fire'),
    expect.stringContaining('real'),
  ])
})

test.each([
  [{}, { graders: [{ never_called: 'delete_fiel' }] }, /delete_fiel/],
  [{}, { faults: [{ tool: 'reed_file', result: '' }] }, /reed_file/],
  [{}, { expect: 'verified' }, /never end verified/],
  [{}, { task: 'gone.yaml' }, /gone\.yaml/],
  [{ min_pass_rate: 80 }, {}, /between 0 and 1/],
])('a bad suite is refused: %j %j', async (suite, entry, message) => {
  const s = await scene()
  expect(() => loadSuite(writeSuite(s, suite, entry))).toThrow(message)
})

test('a copy of the example suite needs no key, and one case passes seven trials in ten', async () => {
  const s = await scene({ env: { ANTHROPIC_API_KEY: '' } })
  await copyExample('evals', `${s.root}/job`)
  const { cases } = await evaluate(s, `${s.root}/job/suite.yaml`)
  expect(cases.map((result) => scoreOf(result, 0.8).passed)).toEqual([7, 10, 10])
})
