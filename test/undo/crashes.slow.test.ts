import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { applyRun, settledState, undoRun } from '../../src/main/runs/restore.ts'
import { workFolderOf } from '../../src/shared/log/state.ts'
import { CLI, until } from '../support/scene.ts'
import { freeScene, put, sh, stagedFor, treeOf } from './trees.ts'

const MANY_FILES = 'mkdir in; for n in $(seq 300); do echo "old $n" > in/$n; done'
const CHANGE_ALL = sh(
  'mkdir out; for n in $(seq 150); do echo "new $n" > in/$n; done; mv in/2?? out; rm in/1?',
)

/** Kills the command as soon as it has changed anything in `watched`. */
async function killMidway(s, watched, ...args) {
  const { child, done } = s.launch(...args)
  const watcher = fs.watch(path.join(s.folder, watched), () => child.kill('SIGKILL'))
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
  expect((await undoRun(s.host, run, { toStep })).conflicts).toEqual([])
  expect(s.tree()).toEqual(trees[toStep])
})

test('an apply that is killed half-way can be finished, and then undone', async () => {
  const s = await freeScene({ setUp: MANY_FILES, task: stagedFor(1), script: [CHANGE_ALL] })
  const before = s.tree()
  const { run } = await s.run()
  const staged = treeOf(workFolderOf(await settledState(s.host, run)))
  await killMidway(s, 'in', 'apply', run)
  await expect(s.call('deleteRun', { run })).rejects.toThrow(/--force/)
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.tree()).toEqual(staged)
  await undoRun(s.host, run, {})
  expect(s.tree()).toEqual(before)
})

const onSmallDisk = (folder, ...command) =>
  spawnSync(
    'unshare',
    ['-Urm', 'sh', '-c', 'mount -t tmpfs -o size=6m tmpfs "$0" && exec "$@"', folder, ...command],
    {
      encoding: 'utf8',
      timeout: 100_000,
    },
  )

test('too little disk for the first snapshot is a refusal, with nothing started', async ({ skip }) => {
  const s = await freeScene({
    setUp: 'head -c 12000000 /dev/urandom > scan.bin',
    script: [put('a.txt', 'a')],
  })
  skip(onSmallDisk(s.home, 'true').status !== 0, 'no tmpfs can be mounted here')
  const { status, stderr } = onSmallDisk(s.home, process.execPath, CLI, 'run', s.taskFile)
  expect(stderr).toMatch(/Undo needs a copy.*disk is full/)
  expect([status, s.api.turns.length, s.exists('a.txt')]).toEqual([2, 0, false])
})
