// What snapshots keep no copy of, and what they catch that the sandbox cannot.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { applyRun } from '../../src/main/runs/apply.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { MAX_KEPT_BYTES } from '../../src/shared/log/files.ts'
import { call, times } from '../support/scene.ts'
import { freeScene, names, put, sh, stagedFor } from './trees.ts'

const LARGE = `truncate -s ${MAX_KEPT_BYTES + 1} film.mov`
const sizeOf = (s, name) => fs.statSync(path.join(s.folder, name)).size

test('the rename of a large file is undone, and made again', async () => {
  const s = await freeScene({
    setUp: LARGE,
    script: [call('move_file', { from: 'film.mov', to: 'new/named.mov' })],
  })
  const { run } = await s.run()
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect([sizeOf(s, 'film.mov'), s.exists('new')]).toEqual([MAX_KEPT_BYTES + 1, false])
  await undoRun(s.host, run, { toStep: 1 })
  expect([sizeOf(s, 'new/named.mov'), s.exists('film.mov')]).toEqual([MAX_KEPT_BYTES + 1, false])
})

test('undo never removes what it has no copy of', async () => {
  const s = await freeScene({
    files: { 'log.txt': 'start' },
    script: [
      sh(
        `truncate -s ${MAX_KEPT_BYTES + 1} log.txt; ${LARGE}; mkdir node_modules; echo x > node_modules/a.js`,
      ),
    ],
  })
  const { run } = await s.run()
  expect(names((await undoRun(s.host, run, {})).conflicts)).toEqual(['film.mov', 'log.txt', 'node_modules'])
  expect([sizeOf(s, 'log.txt'), sizeOf(s, 'film.mov')]).toEqual([MAX_KEPT_BYTES + 1, MAX_KEPT_BYTES + 1])
})

test('deleting a large file says beforehand that it cannot be undone', async () => {
  const s = await freeScene({
    setUp: LARGE,
    task: { permissions: {} },
    script: [call('delete_file', { path: 'film.mov' })],
  })
  const live = await s.start()
  const { id, preview } = await s.approval()
  expect(preview.irreversible).toMatch(/250 MB/)
  decide(s.host, id, 'approve')
  await live.done
  expect(names((await undoRun(s.host, live.id, {})).conflicts)).toEqual(['film.mov'])
})

test('a folder is renamed back with the dependencies inside it, and diff names what was left out', async () => {
  const s = await freeScene({
    files: { 'app/index.js': 'code', 'app/node_modules/lib/index.js': 'lib' },
    setUp: 'mkfifo pipe',
    script: [sh('mv app site')],
  })
  const before = s.tree()
  const { run } = await s.run()
  expect((await s.cli('diff', run)).stdout).toMatch(
    /left these out[^]*app\/node_modules: a dependency[^]*pipe: a pipe/,
  )
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.tree()).toEqual(before)
})

test('a staged run sees dependencies and large files, and its renames and new large files are applied', async () => {
  const s = await freeScene({
    files: { 'node_modules/lib.js': 'lib' },
    setUp: LARGE,
    task: stagedFor(1),
    script: [
      sh(
        `cp node_modules/lib.js seen.txt; mv film.mov named.mov; truncate -s ${MAX_KEPT_BYTES + 2} made.mov`,
      ),
    ],
  })
  const { run } = await s.run()
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect(fs.readdirSync(s.folder)).toEqual(['made.mov', 'named.mov', 'node_modules', 'seen.txt'])
  expect([s.read('seen.txt'), sizeOf(s, 'made.mov')]).toEqual(['lib', MAX_KEPT_BYTES + 2])
})

test('a protected file that a command creates is taken away, and counts as a try at the boundary', async () => {
  const s = await freeScene({
    task: { protect: ['*.lock'] },
    script: [...times(3, (n) => sh(`echo x > ${n}.lock; echo x > ${n}.txt`)), put('never.txt', 'x')],
  })
  const summary = await s.run()
  expect(s.resultsOf(1)[0]).toMatchObject({ isError: true, text: expect.stringContaining('1.lock') })
  expect(summary.reason).toBe('policy_violation')
  expect(Object.keys(s.tree())).toEqual(['1.txt', '2.txt', '3.txt'])
  expect((await undoRun(s.host, summary.run, { toStep: 2 })).conflicts).toEqual([])
  expect(Object.keys(s.tree())).toEqual(['1.txt', '2.txt'])
})

test('a staged file that grew past the limit is applied, and so is a new dependency folder', async () => {
  const s = await freeScene({
    files: { 'film.mov': 'small' },
    task: stagedFor(1),
    script: [sh(`${LARGE}; mkdir node_modules; printf lib > node_modules/lib.js`)],
  })
  const { run } = await s.run()
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect([sizeOf(s, 'film.mov'), s.read('node_modules/lib.js')]).toEqual([MAX_KEPT_BYTES + 1, 'lib'])
})

test('a large file that has gone from the staged copy is refused, with nothing changed', async () => {
  const s = await freeScene({ files: { 'film.mov': 'small' }, task: stagedFor(1), script: [sh(LARGE)] })
  const { run } = await s.run()
  s.shell('rm ../data/work/staged-*/film.mov')
  await expect(applyRun(s.host, run, {})).rejects.toThrow(/film.mov .*no copy/)
  expect(s.read('film.mov')).toBe('small')
})
