import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { briefingFor } from '../../src/main/tasks/briefing.ts'
import { checkDraft } from '../../src/main/tasks/task-file.ts'
import {
  JOBS,
  followed,
  kindOf,
  startedAs,
  unanswered,
  withValues,
} from '../../src/renderer/new-run/jobs/jobs.ts'
import { partsOf, templateOf } from '../../src/renderer/new-run/jobs/name-parts.ts'
import { headersOf, signInOf, variableFor } from '../../src/renderer/new-run/jobs/sign-in.ts'
import { call, say, scene, scratch } from '../support/scene.ts'

const ADDRESS = 'https://vendor.example/api/orders'
const ANSWERS = {
  documents: { 'items.files': '*.jpg' },
  check: { done_when: [{ command: 'npm test' }] },
  pull: { network: [{ url: ADDRESS }], done_when: [{ files: 'orders.csv' }] },
  other: { prompt: 'Tidy up.' },
}
const scans = (here) => ({ kinds: [{ extension: 'jpg', here, below: 7 }], tables: [], commands: [] })

const answered = (kind, draft, answers, setting = {}) =>
  followed(JOBS[kind], draft, withValues(draft, answers), { isNew: true, ...setting })
const complete = (kind, setting?) =>
  answered(kind, startedAs(JOBS[kind], { folder: '/post/may' }), ANSWERS[kind], setting)

test.each(Object.keys(JOBS))('the answers of %s make a valid task, which opens as that job', (kind) => {
  const folder = scratch()
  const empty = startedAs(JOBS[kind], { folder, model: 'mine' })
  expect(unanswered(JOBS[kind], empty)).not.toEqual([])
  const draft = answered(kind, empty, ANSWERS[kind])
  expect(unanswered(JOBS[kind], draft)).toEqual([])
  expect(checkDraft(draft, path.join(folder, 'task.yaml'))).toMatchObject({ task: { folder, model: 'mine' } })
  expect(kindOf(draft)).toBe(kind)
})

test.each([
  ['dockets', 'documents'],
  ['failing-tests', 'check'],
  ['vendor-pull', 'pull'],
  ['fill-sheet', 'other'],
])('the example %s opens as %s', (name, kind) => {
  const file = new URL(`../../resources/examples/${name}/task.yaml`, import.meta.url)
  expect(kindOf(parse(fs.readFileSync(file, 'utf8')))).toBe(kind)
})

test('a job in one’s own words is named after them, and a check’s rule is said in words', () => {
  expect(complete('other').name).toBe('Tidy up in may')
  const folder = scratch()
  const { task } = checkDraft({ ...complete('check'), folder }, path.join(folder, 'task.yaml'))
  expect(briefingFor(task).reach.join()).toContain('run commands that begin with “npm test”')
})

test('limits are sized to the files until a person sets them, or saves', () => {
  expect(complete('documents', { facts: scans(3) }).limits).toEqual({
    usd: 2,
    time: '1h',
    approval_wait: '10m',
  })
  const setting = { facts: scans(600) }
  const sized = complete('documents', setting)
  expect(sized.limits).toMatchObject({ usd: 30, time: '10h', tokens: 24_000_000 })
  const deeper = { 'items.files': '**/*.jpg' }
  expect(answered('documents', sized, deeper, setting).limits.usd).toBe(31)
  expect(answered('documents', sized, deeper, { ...setting, isNew: false }).limits).toEqual(sized.limits)
  const capped = answered('documents', sized, { 'limits.usd': 4 }, setting)
  expect(answered('documents', capped, deeper, setting).limits.usd).toBe(4)
})

test('the prompt and the rule follow the command, and a person’s own do not', () => {
  const draft = complete('check')
  expect(draft).toMatchObject({
    name: 'Make the check pass in may',
    permissions: { allow: ['run_command(npm test*)'] },
  })
  const other = { done_when: [{ command: 'make && ./run' }] }
  expect(answered('check', draft, other).prompt).toContain('`make && ./run`')
  expect(answered('check', draft, other).permissions).toBeUndefined()
  const own = { ...draft, prompt: 'Mine.', permissions: { allow: ['run_command'] }, odd: 1 }
  expect(answered('check', own, other)).toEqual({ ...own, ...other })
})

test('a pull keeps the rows of a file that can grow', () => {
  const draft = complete('pull')
  expect(draft).toMatchObject({ staged: true, append_only: ['orders.csv'] })
  expect(answered('pull', draft, { done_when: [{ files: 'orders.json' }] }).append_only).toBeUndefined()
})

test('a pull with nothing new is verified, and one that drops a row is refused', async () => {
  const rows = 'id,total\n1,5\n2,7\n'
  const put = (content) => call('write_file', { path: 'orders.csv', content })
  const { folder: _folder, network: _network, ...task } = complete('pull')
  const script = [call('read_file', { path: 'orders.csv' }), put('id,total\n2,7\n'), put(rows), say()]
  const s = await scene({ files: { 'orders.csv': rows }, task, script })
  const summary = await s.run()
  expect(summary.reason).toBe('verified')
  expect(JSON.stringify(s.events(summary.run))).toContain('orders.csv is append-only')
  expect(s.read('orders.csv')).toBe(rows)
})

test('a name or a sign-in reads back, and one that says more is left as it is', () => {
  for (const template of ['{a}', '{a}_{b c}', '{b} {a}']) expect(templateOf(partsOf(template))).toBe(template)
  for (const template of ['{a}kg', '{a}_{b}-{c}']) expect(partsOf(template)).toBeUndefined()
  const token = { ...signInOf({}, ADDRESS), way: 'token' }
  expect(headersOf(token)).toEqual({ Authorization: 'Bearer ${SECRET_VENDOR_EXAMPLE}' })
  for (const way of ['none', 'token', 'key'])
    expect(signInOf(headersOf({ ...token, way }) ?? {}, ADDRESS)).toEqual({ ...token, way })
  expect(signInOf({ Authorization: 'Bearer abc' }, ADDRESS)).toBeUndefined()
  expect(variableFor('vendor')).toBe('SECRET_SERVICE')
})
