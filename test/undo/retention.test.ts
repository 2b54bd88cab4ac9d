import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchExample } from '../../src/main/tasks/examples.ts'
import { forkRun } from '../../src/main/runs/fork.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { NEW_COPY_MS, collect, storageOf } from '../../src/main/maintenance/storage.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { BlobWriter } from '../../src/main/store/blob-writer.ts'
import { call, write } from '../support/scene.ts'
import { freeScene, put, sh, stagedFor, treeOf } from './trees.ts'

const SCAN = 'head -c 3000000 /dev/urandom > scan.bin'
const copiesOf = (s) => fs.readdirSync(path.join(s.home, 'work'))

test('deleting a run frees its snapshots and its staged copy, and leaves the folder', async () => {
  const s = await freeScene({
    setUp: `${SCAN}; mkdir locked; touch locked/a; chmod 555 locked`,
    task: stagedFor(1),
    script: [put('a', 'a')],
  })
  const before = s.tree()
  const { run } = await s.run()
  expect((await storageOf(s.host)).runs[run]).toBeGreaterThan(6e6)
  await s.call('deleteRun', { run, force: true })
  const after = await storageOf(s.host)
  expect(after).toMatchObject({ workBytes: 0, runs: {} })
  expect(after.snapshotBytes).toBeLessThan(1e6)
  expect([s.events(run), copiesOf(s), s.tree()]).toEqual([[], [], before])
})

test('a fork can still be undone once the run that it came from is deleted', async () => {
  const s = await freeScene({ setUp: `${SCAN}; echo a > a`, script: [sh('rm scan.bin a')] })
  const before = s.tree()
  const { run } = await s.run()
  const folder = path.join(s.root, 'fork')
  const fork = await forkRun(s.host, run, { atStep: 1, folder })
  await fork.done
  await s.call('deleteRun', { run })
  await undoRun(s.host, fork.id, {})
  expect(treeOf(folder)).toEqual(before)
})

test('a live run cannot be deleted, and collecting takes nothing of its', async () => {
  const s = await freeScene({
    files: { a: 'old' },
    task: { permissions: {} },
    script: [put('a', 'new'), call('delete_file', { path: 'a' })],
  })
  const live = await s.start()
  await s.approval()
  await expect(s.call('deleteRun', { run: live.id })).rejects.toThrow(/still going/)
  await collect(s.host)
  live.halt(STOPPED)
  await live.done
  await undoRun(s.host, live.id, {})
  expect(s.read('a')).toBe('old')
})

test('what a starting run has stored is kept while it holds its lease, and collected if it never began', async () => {
  const { host, home, folder } = await freeScene()
  const lease = host.store.leases.claim('abc123', folder)
  const writer = new BlobWriter(host.store.blobs, 'abc123')
  const hash = writer.add(Buffer.from('piece'))
  writer.flush()
  write(home, { 'work/staged-abc123-XXXXXX/a': 'a' })
  const found = () => [host.store.blobs.has(hash), copiesOf({ home }).length]
  await collect(host)
  expect(found()).toEqual([true, 1])
  lease.release()
  await collect(host)
  expect(found()).toEqual([false, 0])
})

test("an example's copy goes with the last run that uses it", async () => {
  const s = await freeScene()
  const taskFile = await scratchExample('invoices', s.home)
  const runs = []
  while (runs.length < 2) {
    const live = await startRun(s.host, jobFrom(taskFile))
    live.halt(STOPPED)
    runs.push((await live.done).run)
  }
  await s.call('deleteRun', { run: runs[0] })
  expect(fs.existsSync(taskFile)).toBe(true)
  await s.call('deleteRun', { run: runs[1] })
  expect(copiesOf(s)).toEqual([])
})

test('collecting removes old orphans, follows no link, and leaves what it did not make', async () => {
  const s = await freeScene({ files: { 'mine.txt': 'mine' } })
  write(s.home, {
    'work/dockets-orphan/a': 'a'.repeat(1e6),
    'work/dockets-recent/a': 'a',
    'work/my-things/a': 'a',
  })
  fs.symlinkSync(s.folder, path.join(s.home, 'work/dockets-orphan/link'))
  fs.symlinkSync(s.folder, path.join(s.home, 'work/staged-abc-linked'))
  const longAgo = new Date(Date.now() - 2 * NEW_COPY_MS)
  for (const name of ['dockets-orphan', 'my-things'])
    fs.utimesSync(path.join(s.home, 'work', name), longAgo, longAgo)
  expect((await collect(s.host)).freedBytes).toBeGreaterThan(9e5)
  expect([copiesOf(s), s.read('mine.txt')]).toEqual([
    ['dockets-recent', 'my-things', 'staged-abc-linked'],
    'mine',
  ])
})

test('watchers see a deletion, and every change after it', async () => {
  const s = await freeScene()
  const [first, second] = [await s.run(), await s.run()]
  const { runs } = s.host.store
  const seen = runs.changedSince(0).at(-1).revision
  await s.call('deleteRun', { run: second.run })
  runs.touch(first.run)
  expect(runs.changedSince(seen)).toEqual([
    { id: second.run, revision: seen + 1 },
    { id: first.run, revision: seen + 2 },
  ])
})
