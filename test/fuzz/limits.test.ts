// Input far beyond its limits, shaped to be as hard on its parser as it can be.
import fs from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { loadSettings } from '../../src/main/config/settings-file.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { parseCommand, readingsOf } from '../../src/main/guards/command-rules.ts'
import { Client } from '../../src/main/api/client.ts'
import { startOfPeriod } from '../../src/main/review/report.ts'
import { readSavedLog } from '../../src/main/review/saved-log.ts'
import { parseLog } from '../../src/main/review/parse-log.ts'
import { fixture } from '../documents/samples.ts'
import { startApi } from '../support/api.ts'
import { call, scene, scratch, times, write } from '../support/scene.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { unlessHung } from './inputs.ts'

const many = (text) => text.repeat(400_000)

function saved(content) {
  const root = scratch()
  const task = { folder: 'in', prompt: 'Go.' }
  write(root, { 'in/a': '', 'plain.json': JSON.stringify(task), file: JSON.stringify(content(task)) })
  return path.join(root, 'file')
}

test.each([
  ['an amount', { limits: { usd: `1${many(' ')}x` } }, /at most 64 characters/],
  ['a count', { limits: { steps: many('1') } }, /at most 64 characters/],
  ['a time', { limits: { time: many('1') } }, /must be a time/],
  ['a rule', { permissions: { deny: `read_file(a${many(' ')}b` } }, /permissions\.deny/],
  ['a glob', { protect: many('[') }, /over 4,096 characters/],
  ['a glob in a rule', { permissions: { deny: `read_file(${many('a*')})` } }, /over 4,096 characters/],
  ['a webhook', { notify: { webhook: `\${${many('}')} x` } }, /at most 4,096 characters/],
  ['a schedule', { schedule: `*${many(' ')}x` }, /at most 200 characters/],
  ['a list', { protect: times(1001, String) }, /at most 1,000 entries/],
  ['a list of lists', { protect: times(100_000, () => []) }, /50,000/],
  ['parallel', { items: { files: '*', produces: '{stem}', parallel: 65 } }, /64/],
])('a task with too much of %s is refused', (_, extra, cause) => {
  const file = saved((task) => ({ ...task, ...extra }))
  expect(() => unlessHung(() => loadTask(file))).toThrow(cause)
})

const cases = (count) => times(count, (n) => ({ task: 'plain.json', name: `case ${n}` }))

test.each([
  [{ trials: 1001, cases: cases(1) }, /1,?000/],
  [{ trials: 1000, cases: cases(3) }, /2,000/],
  [{ trials: 1, cases: cases(201) }, /200/],
  [{ parallel: 33, cases: cases(1) }, /32/],
])('a suite past a limit is refused (%#)', (suite, cause) => {
  expect(() => loadSuite(saved(() => suite))).toThrow(cause)
})

test.each([
  ['task', loadTask, /over 1 MB/],
  ['suite', loadSuite, /over 1 MB/],
  ['settings file', (file) => loadSettings(path.dirname(file)), /over 1 MB/],
  ['saved log', readSavedLog, /limit of 500 MB/],
])('a %s larger than any buffer is refused unread', (_, load, cause) => {
  const file = path.join(scratch(), 'settings.yaml')
  fs.writeFileSync(file, '')
  fs.truncateSync(file, 5e9)
  expect(() => load(file)).toThrow(cause)
})

test('a line of too many values is not parsed', () => {
  expect(parseLog([{ body: `[${'0,'.repeat(5_000_000)}`, hash: '' }]).problem).toMatch(
    /5,000,000 JSON values/,
  )
})

test('a long --since or note is refused', async () => {
  expect(() => unlessHung(() => startOfPeriod(many('1'), 0))).toThrow(/not a time or a date/)
  await expect(new Client().call('steer', { run: 'a', text: many('a') })).rejects.toThrow(/10,000/)
})

test('a command too long to run is not parsed, and no pattern allows it', () => {
  expect(unlessHung(() => parseCommand(many('ls;')))).toMatchObject({
    parts: [],
    isObscure: true,
  })
})

test('wrappers inside wrappers do not multiply the readings of a command', () => {
  const readings = unlessHung(() => readingsOf(parseCommand(`${'env eval '.repeat(1000)}rm a`)))
  expect(readings.length).toBeLessThan(1000)
  expect(readingsOf(parseCommand("find -name eval -exec sh -c 'ls' ';' -exec sh -c 'rm a' ';'"))).toContain(
    'rm a',
  )
})

test.each([
  ['search_files', { pattern: many('a') }, /1,?000/],
  ['search_files', { pattern: '(a{1,900}b{1,900}c{1,900})' }, /too (large|complex)|simpl/i],
  ['list_files', { glob: many('*') }, /500/],
  ['write_file', { path: 'a', content: 'a'.repeat(16_000_001) }, /16 MB/],
  ['edit_file', { path: 'huge', old: 'a', new: 'b' }, /16 MB/],
])('%s refuses input past its limit (%#)', async (tool, input, cause) => {
  const tools = toolsOn({ huge: many('a') })
  fs.truncateSync(tools.at('huge'), 5e9)
  await expect(tools.call(tool, input)).rejects.toMatchObject(failure(cause))
})

test('a command, an address or a wait past its limit goes back to the model as an error', async () => {
  const vendor = await startApi([])
  onTestFinished(vendor.close)
  const s = await scene({
    task: {
      limits: { context: 900_000 },
      permissions: { allow: 'run_command' },
      network: { url: `${vendor.url}/` },
    },
    script: [
      call('wait', { seconds: 3601 }),
      call('http_request', { url: `${vendor.url}/${'a'.repeat(8000)}` }),
      { ...call('run_command', { command: 'a'.repeat(100_001) }), outputTokens: 100 },
    ],
  })
  await s.run()
  expect([1, 2, 3].map((n) => s.resultsOf(n)[0])).toEqual(
    [/3,?600/, /8,?000/, /Put it in a file/].map((cause) => ({
      isError: true,
      text: expect.stringMatching(cause),
    })),
  )
})

function tiffOfPages(count) {
  const file = Buffer.alloc(8 + 6 * count)
  file.write('II*\0')
  for (let page = 0; page < count; page++) file.writeUInt32LE(8 + 6 * page, 4 + 6 * page)
  return file
}

function tiffOfEndlessTag() {
  const file = fixture('three-pages.tif')
  file.writeUInt32LE(2e9, file.readUInt32LE(4) + 6)
  return file
}

test.each([
  [() => tiffOfPages(10_001), /over 10000 pages/],
  [tiffOfEndlessTag, /damaged/],
])('a TIFF that claims too much is refused from its header (%#)', async (make, cause) => {
  await expect(toolsOn({ file: make() }).read('file')).rejects.toMatchObject(failure(cause))
})
