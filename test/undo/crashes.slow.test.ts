import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { applyRun } from '../../src/main/runs/apply.ts'
import { settledState } from '../../src/main/runs/reopen.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { ARRIVALS } from '../../src/main/snapshots/names.ts'
import { workFolderOf } from '../../src/shared/log/selectors.ts'
import { until } from '../support/scene.ts'
import { freeScene, put, sh, stagedFor, treeOf } from './trees.ts'

const MANY_FILES = 'mkdir in; for n in $(seq 300); do echo "old $n" > in/$n; done'
const CHANGE_ALL = sh(
  'mkdir out; for n in $(seq 150); do echo "new $n" > in/$n; done; mv in/2?? out; rm in/1?',
)

/** Kills the command as soon as it has changed anything in `watched`. */
async function killMidway(s, watched, ...args) {
  const { child, done } = s.launch(...args)
  const watcher = fs.watch(
    path.join(s.folder, watched),
    (_, name) => name !== ARRIVALS && child.kill('SIGKILL'),
  )
  await done
  watcher.close()
}

test('what a command had changed when its run was killed is found and undone', async () => {
  const s = await freeScene({
    files: { 'a.txt': 'a', 'b.txt': 'b' },
    script: [put('first.txt', '1'), sh('rm a.txt; echo more >> b.txt; touch ready; sleep 100')],
  })
  const before = s.tree()
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => s.exists('ready'))
  child.kill('SIGKILL')
  await done
  const [{ run }] = s.host.reader.cards()
  expect((await s.cli('diff', run, '--stat')).stdout).toMatch(/removed +a\.txt/)
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.tree()).toEqual(before)
})

test.each([
  ['finished', 0],
  ['reversed', 1],
])('an undo that is killed half-way can be %s', async (_, toStep) => {
  const s = await freeScene({ setUp: MANY_FILES, script: [CHANGE_ALL] })
  const trees = [s.tree()]
  const { run } = await s.run()
  trees.push(s.tree())
  await killMidway(s, 'in', 'undo', run)
  expect(await s.call('summary', { run })).toMatchObject({
    partly: 'undone',
    left: expect.stringMatching(/half undone/),
  })
  await expect(s.call('deleteRun', { run })).rejects.toThrow(/half changed.*--force/)
  expect((await undoRun(s.host, run, { toStep })).conflicts).toEqual([])
  expect(s.tree()).toEqual(trees[toStep])
  expect((await s.call('summary', { run })).partly).toBeNull()
})

test('an apply that is killed half-way can be finished, and then undone', async () => {
  const s = await freeScene({ setUp: MANY_FILES, task: stagedFor(1), script: [CHANGE_ALL] })
  const before = s.tree()
  const { run } = await s.run()
  const staged = treeOf(workFolderOf(await settledState(s.host, run)))
  await killMidway(s, 'in', 'apply', run)
  expect((await s.call('summary', { run })).left).toMatch(/half applied/)
  await expect(s.call('deleteRun', { run })).rejects.toThrow(/--force/)
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.tree()).toEqual(staged)
  await undoRun(s.host, run, {})
  expect(s.tree()).toEqual(before)
})

test('a fork that is killed half-way can be tried again', async () => {
  const s = await freeScene({
    setUp: `${MANY_FILES}; mkdir ../fork node_modules; touch node_modules/a`,
    script: [],
  })
  const { run } = await s.run()
  const fork = ['fork', run, '--at-step', '0', '--folder', 'fork']
  await killMidway(s, '../fork', ...fork)
  expect(await s.cli(...fork)).toMatchObject({ code: 0 })
  expect(treeOf(`${s.root}/fork`)).toEqual(s.tree())
  expect((await s.cli(...fork)).stderr).toContain('not an empty folder')
})
