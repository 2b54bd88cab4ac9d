import { expect, test } from 'vitest'
import { listEvals } from '../../src/main/evals/records.ts'
import { call, scene, until } from '../support/scene.ts'
import { consoleOn, eachTrial, writeSuite } from './support.ts'

const waiting = () => scene({ script: eachTrial(call('wait', { seconds: 300 })) })
const outcomesOf = ({ cases }) => cases[0].trials.map(({ outcome }) => outcome)

test('an eval is announced, stays off the Desk, and is deleted with its trials', async () => {
  const s = await waiting()
  await using page = consoleOn(s)
  const { id } = await page.ask('startEval', { path: writeSuite(s) })
  const notice = async () => {
    await until(() => page.noticed.includes(id))
    page.noticed.length = 0
  }
  await notice()
  expect((await page.ask('desk')).runs).toEqual([])
  await expect(page.ask('deleteEval', { id })).rejects.toThrow(/Stop it first/)
  await page.ask('stopEval', { id })
  await until(() => listEvals(s.host)[0].status === 'stopped')
  await notice()
  await page.ask('deleteEval', { id })
  await notice()
  expect([await page.ask('evals'), s.host.store.runs.list()]).toEqual([[], []])
})

test('an eval whose first trial cannot start is refused, and leaves no record', async () => {
  const s = await scene()
  await using page = consoleOn(s)
  const path = writeSuite(s, {}, { faults: [{ tool: 'http_request', result: '' }] })
  await expect(page.ask('startEval', { path })).rejects.toThrow(/the task has only/)
  expect(await page.ask('evals')).toEqual([])
})

test('closing the console stops its eval', async () => {
  const s = await waiting()
  {
    await using page = consoleOn(s)
    await page.ask('startEval', { path: writeSuite(s, { trials: 6 }) })
  }
  const [record] = listEvals(s.host)
  expect([record.status, new Set(outcomesOf(record)), s.host.store.leases.runs()]).toEqual([
    'stopped',
    new Set(['cut_off']),
    [],
  ])
})

test.each([
  ['the console', 'stopped', 3, (page, id) => page.ask('stopEval', { id })],
  ['Ctrl-C', 'stopped', 3, (_page, _id, child) => child.kill('SIGINT')],
  ['a crash', 'interrupted', null, (_page, _id, child) => child.kill('SIGKILL')],
])("%s leaves another process's eval %s", async (_name, status, code, end) => {
  const s = await waiting()
  await using page = consoleOn(s)
  const { child, done } = s.launch('eval', writeSuite(s, { usd: 10 }))
  await until(() => s.host.reader.cards().filter(({ usd }) => usd > 0).length === 2)
  await end(page, listEvals(s.host)[0].id, child)
  expect((await done).code).toBe(code)
  const [record] = await page.ask('evals')
  expect([record.status, outcomesOf(record)]).toEqual([status, ['cut_off', 'cut_off']])
  expect(record.cases[0].trials[0].usd).toBeGreaterThan(0)
})

test('a grader that could never fail is refused', async () => {
  const s = await scene({ task: { permissions: { allow: ['run_command'] } } })
  await using page = consoleOn(s)
  const path = writeSuite(s, {}, { graders: [{ unchanged: 'node_modules/**' }] })
  await expect(page.ask('startEval', { path })).rejects.toThrow(/could not fail/)
})
