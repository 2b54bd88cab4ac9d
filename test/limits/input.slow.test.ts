// What a person writes, far past its limits and shaped to be as hard on its parser as it can be.
import fs from 'node:fs'
import path from 'node:path'
import { expect } from 'vitest'
import { call, scene, times, write } from '../support/scene.ts'
import { capped, expectStated, refusalOf, test } from './capped.ts'

const many = (text) => text.repeat(400_000)
const TASKS = 'reference/task-file'
const fields = (count) => Object.fromEntries(times(count, (n) => [`f${n}`, 'text']))

test.each([
  ['an amount', { limits: { usd: `1${many(' ')}x` } }, '64 characters'],
  ['a count', { limits: { steps: many('1') } }, '64 characters'],
  ['a time', { limits: { time: '9999999h' } }, '366 days'],
  ['a glob', { protect: many('[') }, '4,096 characters', 'boundary'],
  ['a glob in a rule', { permissions: { deny: `read_file(${many('a*')})` } }, '4,096 characters', 'boundary'],
  ['a webhook', { notify: { webhook: `\${${many('}')} x` } }, '4,096 characters'],
  ['a schedule', { schedule: `*${many(' ')}x` }, '200 characters'],
  ['a list', { protect: times(10_000, String) }, '1,000 entries'],
  ['a list of lists', { protect: times(100_000, () => []) }, '50,000'],
  ['parallel', { items: { files: '*', produces: '{stem}', parallel: 1e6 } }, '64', 'guides/rename-scans'],
  [
    'fields',
    { items: { files: '*', table: 'a.csv', fields: fields(5000) } },
    '50 fields',
    'reference/fields',
  ],
  ["a guest's prompt", { agent: { command: 'true' }, prompt: many('a') }, '60 kB', 'guests'],
])('a task with too much of %s is refused', async (_, task, figure, page = TASKS) => {
  const s = await scene({ task })
  expectStated(await refusalOf('run', s.taskFile), figure, page)
  expect(s.api.turns).toEqual([])
})

test.each([
  [{ limits: { time: many('1') } }, /must be a time/],
  [{ permissions: { deny: `read_file(a${many(' ')}b` } }, /permissions\.deny/],
  [{ commands: { hosts: `${many('a.')}example` } }, /commands\.hosts/],
])('a long value that means nothing is refused by its key (%#)', async (task, cause) => {
  expect(await refusalOf('run', (await scene({ task })).taskFile)).toMatch(cause)
})

const laughs = times(30, (n) => `a${n}: &a${n} [${times(9, () => `*a${n - 1}`).join()}]`).join('\n')

test.each([
  ['64 deep', `a: ${many('[')}`],
  ['100 aliases', `a0: &a0 ha\n${laughs}`],
])('YAML past %s is refused', async (figure, text) => {
  const s = await scene({ beside: { 'task.yaml': text } })
  expectStated(await refusalOf('run', path.join(s.root, 'task.yaml')), figure, TASKS)
})

test('a task just within its size, with full lists, runs', async () => {
  const protect = times(1000, (n) => `kept/${n}/**`)
  const s = await scene({
    task: { protect, prompt: 'word '.repeat(190_000), limits: { context: '2M', usd: 50 } },
    script: [call('list_files')],
  })
  expect(await capped('run', s.taskFile)).toMatchObject({ ok: true, steps: 2 })
})

test('a glob with a range of a billion is not expanded', async () => {
  const s = await scene()
  const draft = { folder: s.folder, prompt: 'Go.', protect: 'a{1..1000000000}' }
  expectStated(JSON.stringify(await capped('client', 'call', 'checkTask', { draft })), '1,000', 'boundary')
})

const cases = (count) => times(count, (n) => ({ task: 'task.json', name: `case ${n}` }))

test.each([
  ['1,000', { trials: 1e9, cases: cases(1) }],
  ['2,000', { trials: 1000, cases: cases(200) }],
  ['200', { trials: 1, cases: cases(2000) }],
  ['32', { parallel: 1e6, cases: cases(1) }],
  ['10', { compare: times(1000, (n) => ({ model: `m${n}` })), cases: cases(1) }],
])('a suite past the limit of %s is refused', async (figure, suite) => {
  const s = await scene({ beside: { 'suite.json': JSON.stringify(suite) } })
  expectStated(
    await refusalOf('client', 'evaluate', path.join(s.root, 'suite.json'), {}),
    figure,
    'reference/evals',
  )
})

test.each([
  ['task.json', '1 MB', TASKS, ({ taskFile }) => ['run', taskFile]],
  ['data/settings.yaml', '1 MB', TASKS, ({ taskFile }) => ['run', taskFile]],
  ['schema.json', '1 MB', TASKS, ({ taskFile }) => ['run', taskFile]],
  ['suite.yaml', '1 MB', TASKS, (_, file) => ['client', 'evaluate', file, {}]],
  ['log.jsonl', '500 MB', 'record', (_, file) => ['client', 'verifyFile', file]],
  ['log.jsonl', '100 MB', 'record', (_, file) => ['client', 'call', 'openLog', { path: file }]],
])('a %s of 5 GB is refused unread, at %s', async (name, figure, page, wayIn) => {
  const s = await scene({
    beside: { 'schema.json': '{}' },
    task: { done_when: { files: '*', schema: 'schema.json' } },
  })
  write(s.root, { [name]: '' })
  fs.truncateSync(path.join(s.root, name), 5e9)
  expectStated(await refusalOf(...wayIn(s, path.join(s.root, name))), figure, page)
})

test.each([
  ['steer', { run: 'a', text: many('a') }, '10,000 characters', 'setup'],
  ['search', { text: many('a'), limit: 1 }, '500 characters', 'record'],
  ['search', { text: 'a', limit: 1e9 }, '10,000', 'record'],
  ['addNote', { task: 'task', text: 'a'.repeat(9000) }, '1,000 characters', 'guides/fix-tests'],
])('%s refuses too much (%#)', async (method, input, figure, page) => {
  await scene()
  expectStated(await refusalOf('client', 'call', method, input), figure, page)
})

test('an answer that is too long leaves the question waiting', async () => {
  const s = await scene({
    task: { permissions: { allow: 'ask_operator' } },
    script: [call('ask_operator', { question: 'Which?' })],
  })
  const run = await s.start()
  const { id } = await s.approval()
  expectStated(
    await refusalOf('client', 'call', 'answer', { id, text: many('a') }),
    '2,000 characters',
    'guides/unattended',
  )
  await capped('client', 'call', 'answer', { id, text: 'a'.repeat(2000) })
  expect((await run.done).ok).toBe(true)
})

test("a task's notes stop at their limit, and none is dropped", async () => {
  const s = await scene({ script: times(10, (n) => call('remember', { note: `${n} `.padEnd(1000, 'a') })) })
  await capped('run', s.taskFile)
  expectStated(s.resultsOf(9)[0].text, '8,000', 'guides/fix-tests')
  expect(await s.call('notes')).toHaveLength(8)
})
