import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { call, scene } from '../support/scene.ts'
import { failure, toolsOn } from './toolbox.ts'

test('a copy has the same bytes and mode, and a folder keeps its links and empty folders', async () => {
  const bytes = randomBytes(3_000_000)
  const box = toolsOn({ 'in/run': bytes, 'in/empty': '' })
  fs.chmodSync(box.at('in/run'), 0o750)
  fs.mkdirSync(box.at('in/none'), 0o710)
  fs.symlinkSync(box.outside, box.at('in/door'))
  await box.call('copy_file', { from: 'in/run', to: 'new/one' })
  await box.call('copy_file', { from: 'in', to: 'new/all' })
  expect([box.names('new'), box.names('new/all')]).toEqual([['all', 'one'], box.names('in')])
  expect(['in/run', 'new/one', 'new/all/run'].every((name) => box.bytes(name).equals(bytes))).toBe(true)
  expect(['new/one', 'new/all/none'].map((name) => fs.statSync(box.at(name)).mode & 0o777)).toEqual([
    0o750, 0o710,
  ])
  expect(fs.readlinkSync(box.at('new/all/door'))).toBe(box.outside)
})

test.each([
  [{ from: 'a', to: 'sub/b' }, /sub\/b already exists/],
  [{ from: 'a', to: 'a' }, /already exists/],
  [{ from: 'a', to: 'sub' }, /add the name/],
  [{ from: 'sub', to: 'sub/in' }, /into itself/],
  [{ from: '.', to: 'x' }, /into itself/],
  [{ from: 'sub', to: 'new/sub' }, /sub\/pipe is a pipe/],
])('copying %j fails and leaves nothing behind', async (input, message) => {
  const box = toolsOn({ a: '1', 'sub/b': '2' })
  execFileSync('mkfifo', [box.at('sub/pipe')])
  await expect(box.call('copy_file', input)).rejects.toMatchObject(failure(message))
  expect([box.names(), box.names('sub'), box.text('sub/b')]).toEqual([['a', 'sub'], ['b', 'pipe'], '2'])
})

test('of two copies to one name at once, one fails', async () => {
  const box = toolsOn({ a: '1', b: '2' })
  const results = await Promise.allSettled(['a', 'b'].map((from) => box.call('copy_file', { from, to: 'c' })))
  const winners = ['1', '2'].filter((_, at) => results[at].status === 'fulfilled')
  expect([winners, box.names()]).toEqual([[box.text('c')], ['a', 'b', 'c']])
})

test.each([
  [{ permissions: { deny: ['write_file'] } }, 'refused'],
  [{ permissions: { deny: ['write_file(out/**)'] } }, 'refused'],
  [{ permissions: { deny: ['read_file(in/a.txt)'] } }, 'refused'],
  [{ permissions: { deny: ['list_files(in/a.txt)'] } }, 'refused'],
  [{ protect: ['out/in/a.txt'] }, 'refused'],
  [{ permissions: { ask: ['write_file'] } }, 'asks'],
  [{ permissions: { ask: ['write_file(out/**)'] } }, 'asks'],
  [{ permissions: { ask: ['read_file(**/*.txt)'] } }, 'asks'],
  [{ permissions: { deny: ['write_file(in/**)'] }, protect: ['in/**'] }, 'ok'],
])('under %j a copy: %s', async (task, outcome) => {
  const s = await scene({
    files: { 'in/a.txt': 'a' },
    task,
    script: [call('copy_file', { from: 'in', to: 'out/in' })],
  })
  const { done } = await s.start()
  if (outcome === 'asks') await s.call('decide', { id: (await s.approval()).id, choice: 'deny' })
  const finished = s.events((await done).run).find(({ type }) => type === 'call.finished')
  expect([finished.outcome, s.exists('out')]).toEqual([outcome.replace('asks', 'denied'), outcome === 'ok'])
})

test('a copy’s new name is checked for invented values, and its content and a listing’s details are no source', async () => {
  const s = await scene({
    files: { 'scan-7315.txt': 'Weight 41.5kg', 'other.csv': '88.25'.padEnd(437) },
    script: [
      call('list_files', { details: true }),
      call('copy_file', { from: 'other.csv', to: 'out/other.csv' }),
      call('read_file', { path: 'scan-7315.txt' }),
      call('copy_file', { from: 'scan-7315.txt', to: 'out/7315_41.5kg.txt' }),
      call('copy_file', { from: 'scan-7315.txt', to: 'out/2019-03-05_437kg.txt' }),
    ],
  })
  fs.utimesSync(`${s.folder}/other.csv`, 0, new Date(2019, 2, 5, 12))
  expect((await s.run()).flags).toEqual([
    { kind: 'unsupported_value', step: 5, text: expect.stringMatching(/^2019-03-05 and 437\S* are/) },
  ])
  expect(s.resultsOf(1)[0].text).toMatch(/437 bytes, modified 2019-03-05/)
})
