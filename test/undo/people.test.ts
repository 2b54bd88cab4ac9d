// A person works in the folder too, and none of their work may be lost.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { forkRun } from '../../src/main/runs/fork.ts'
import { applyRun } from '../../src/main/runs/apply.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { copyTree } from '../../src/main/snapshots/copy.ts'
import { call, say, write } from '../support/scene.ts'
import { freeScene, names, put, sh, stagedFor, treeOf } from './trees.ts'

/** Runs the replies, with a person's shell command before reply number `n`. */
async function interrupted(replies, n, command, options = {}) {
  const s = await freeScene({
    ...options,
    script(turn) {
      if (turn.n === n) s.shell(command)
      return replies[turn.n - 1] ?? say()
    },
  })
  return { s, run: (await s.run()).run }
}

test.each([
  ['a file tool', put('b.txt', 'agent')],
  ['a command', sh('echo agent > b.txt')],
])('what a person changes before %s runs is not undone', async (_, second) => {
  const files = { 'old.txt': 'old', 'gone.txt': 'gone' }
  const theirs = 'printf mine > mine.txt; printf edited > old.txt; rm gone.txt'
  const { s, run } = await interrupted([put('a.txt', 'agent'), second], 2, theirs, { files })
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect(Object.keys(s.tree())).toEqual(['mine.txt', 'old.txt'])
  expect(s.read('old.txt')).toBe('edited')
})

test("a person's edit that the run then overwrote comes back", async () => {
  const { s, run } = await interrupted([sh('true'), put('a.txt', 'agent')], 2, 'printf mine > a.txt', {
    files: { 'a.txt': 'old' },
  })
  await undoRun(s.host, run, {})
  expect(s.read('a.txt')).toBe('mine')
})

test("a person's edit between two of the run's edits is not silently lost", async () => {
  const second = call('edit_file', { path: 'a.txt', old: 'agent', new: 'again' })
  const { s, run } = await interrupted([put('a.txt', 'agent'), second], 2, 'printf " mine" >> a.txt', {
    files: { 'a.txt': 'old' },
  })
  expect(names((await undoRun(s.host, run, {})).conflicts)).toEqual(['a.txt'])
  expect(s.read('a.txt')).toContain('mine')
  await undoRun(s.host, run, { toStep: 2 })
  expect(s.read('a.txt')).toBe('again mine')
})

test.each([
  ['a file put in a new folder', sh('mkdir out; echo x > out/a'), 'printf mine > out/mine', 'out/mine'],
  ['a file where one was deleted', sh('rm a.txt'), 'printf mine > a.txt', 'a.txt'],
  ['a file where one was moved from', sh('mv a.txt b.txt'), 'printf mine > a.txt', 'a.txt'],
  ['a file where a folder was deleted', sh('rm -r sub'), 'printf mine > sub', 'sub'],
  ['a folder in place of a new file', put('new', 'x'), 'rm new; mkdir new; printf mine > new/a', 'new/a'],
  [
    'a file in a folder that replaced a file',
    sh('rm a.txt; mkdir a.txt'),
    'printf mine > a.txt/b',
    'a.txt/b',
  ],
  [
    'an edit of the same size and time',
    put('a.txt', 'four'),
    'cp -p a.txt ../t; printf mine > a.txt; touch -r ../t a.txt',
    'a.txt',
  ],
])('undo leaves later work alone: %s', async (_, reply, later, kept) => {
  const s = await freeScene({ files: { 'a.txt': 'old', 'sub/b.txt': 'old' }, script: [reply] })
  const { run } = await s.run()
  s.shell(later)
  expect((await undoRun(s.host, run, {})).conflicts).not.toEqual([])
  expect(s.read(kept)).toBe('mine')
})

test('a renamed file is not removed while its old name cannot be restored', async () => {
  const s = await freeScene({ files: { 'a.txt': 'only copy' }, script: [sh('mv a.txt b.txt')] })
  const { run } = await s.run()
  s.shell('printf mine > a.txt')
  await undoRun(s.host, run, {})
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['mine', 'only copy'])
})

test('undo does not write through a link that has taken the place of a folder', async () => {
  const s = await freeScene({ files: { 'sub/a': 'old' }, script: [sh('rm sub/a; printf new > sub/b')] })
  const { run } = await s.run()
  s.shell('mv sub ../moved; ln -s ../moved sub')
  const outside = treeOf(path.join(s.root, 'moved'))
  expect((await undoRun(s.host, run, {})).conflicts).not.toEqual([])
  expect(treeOf(path.join(s.root, 'moved'))).toEqual(outside)
})

test('a preview no longer binds once the folder has changed', async () => {
  const s = await freeScene({ script: [put('a.txt', 'agent'), put('b.txt', 'agent')] })
  const { run } = await s.run()
  const { binding } = await undoRun(s.host, run, { dryRun: true })
  write(s.folder, { 'a.txt': 'mine' })
  await expect(undoRun(s.host, run, { binding })).rejects.toThrow(/changed/)
  expect(s.exists('b.txt')).toBe(true)
})

test('one file, or one step, is taken back and the rest stays', async () => {
  const s = await freeScene({
    files: { 'scan.txt': 'scan', 'a.txt': '0' },
    script: [
      put('a.txt', '1'),
      sh('echo b > b.txt; mkdir new; mv scan.txt new/named.txt'),
      put('a.txt', '3'),
      put('c.txt', 'c'),
    ],
  })
  const { run } = await s.run()
  const end = s.tree()
  await undoRun(s.host, run, { file: 'new/named.txt' })
  expect([s.read('scan.txt'), s.exists('new/named.txt'), s.exists('b.txt')]).toEqual(['scan', false, true])
  expect(names((await undoRun(s.host, run, { onlyStep: 1 })).conflicts)).toEqual(['a.txt'])
  await undoRun(s.host, run, { onlyStep: 3 })
  expect([s.read('a.txt'), s.read('c.txt')]).toEqual(['1', 'c'])
  await undoRun(s.host, run, { toStep: 4 })
  expect(s.tree()).toEqual(end)
  await expect(undoRun(s.host, run, { file: 'never.txt' })).rejects.toThrow(/never\.txt/)
  await expect(undoRun(s.host, run, { toStep: 99 })).rejects.toThrow(/99/)
})

test('a staged change that met a conflict can be applied once the way is clear', async () => {
  const s = await freeScene({
    files: { 'a.txt': 'old' },
    task: stagedFor(2),
    script: [put('a.txt', 'agent'), put('b.txt', 'b')],
  })
  const { run } = await s.run()
  write(s.folder, { 'a.txt': 'mine' })
  expect(names((await applyRun(s.host, run, {})).conflicts)).toEqual(['a.txt'])
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['mine', 'b'])
  write(s.folder, { 'a.txt': 'old' })
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.read('a.txt')).toBe('agent')
  await undoRun(s.host, run, {})
  expect([s.read('a.txt'), s.exists('b.txt')]).toEqual(['old', false])
})

test("undoing a staged run before it is applied touches nothing of the person's", async () => {
  const s = await freeScene({ task: stagedFor(2), script: [put('a.txt', 'same'), put('b.txt', 'b')] })
  const { run } = await s.run()
  write(s.folder, { 'b.txt': 'b' })
  await undoRun(s.host, run, { toStep: 1 })
  await applyRun(s.host, run, {})
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['same', 'b'])
})

test('a fork refuses a folder that has files in it, and leaves them', async () => {
  const s = await freeScene({ beside: { 'taken/mine.txt': 'mine' }, script: [put('a.txt', 'a')] })
  const { run } = await s.run()
  for (const folder of [path.join(s.root, 'taken'), s.folder, path.join(s.root, 'taken/mine.txt')])
    await expect(forkRun(s.host, run, { atStep: 1, folder })).rejects.toMatchObject({ name: 'Refusal' })
  expect(fs.readFileSync(path.join(s.root, 'taken/mine.txt'), 'utf8')).toBe('mine')
  expect(s.read('a.txt')).toBe('a')
})

test('a fork of a staged run stays out of the copy that it came from', async () => {
  const s = await freeScene({
    task: stagedFor(2),
    script: [put('a.txt', 'a'), put('b.txt', 'b'), put('c.txt', 'c')],
  })
  const { run } = await s.run()
  const folder = path.join(s.root, 'fork')
  const fork = await forkRun(s.host, run, { atStep: 1, folder })
  if ((await fork.done).staged) await applyRun(s.host, fork.id, {})
  expect(Object.keys(treeOf(folder))).toEqual(['a.txt', 'c.txt'])
  await applyRun(s.host, run, {})
  expect(Object.keys(s.tree())).toEqual(['a.txt', 'b.txt'])
})

test('a new folder that has to stay is reported once, by what keeps it there', async () => {
  const s = await freeScene({ script: [sh('mkdir -p x/deep y/deep; echo a > x/deep/a; echo a > y/deep/a')] })
  const { run } = await s.run()
  write(s.folder, { 'x/deep/a': 'mine', 'y/deep/mine': 'mine' })
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([
    { path: 'x/deep/a', why: 'someone else has changed it' },
    { path: 'y/deep', why: 'it is a folder that still holds y/deep/mine' },
  ])
})

test("a step's new folder stays, with no conflict, for the files of later steps", async () => {
  const s = await freeScene({ script: [put('out/a', 'a'), put('out/b', 'b')] })
  const { run } = await s.run()
  expect((await undoRun(s.host, run, { onlyStep: 1 })).conflicts).toEqual([])
  expect(Object.keys(s.tree())).toEqual(['out', 'out/b'])
})

test('a file that is saved while its old content is being written back is not overwritten', async () => {
  const s = await freeScene({ files: { 'a.txt': 'old' }, script: [put('a.txt', 'agent')] })
  const { run } = await s.run()
  const watcher = fs.watch(s.folder, () => {
    watcher.close()
    write(s.folder, { 'a.txt': 'mine' })
  })
  expect(names((await undoRun(s.host, run, {})).conflicts)).toEqual(['a.txt'])
  expect([Object.keys(s.tree()), s.read('a.txt')]).toEqual([['a.txt'], 'mine'])
})

test("unlocking a read-only folder to move a file out is not taken for a person's change", async () => {
  const s = await freeScene({ setUp: 'mkdir z; echo a > a', script: [sh('mv a z/a; chmod 555 z')] })
  const before = s.tree()
  const { run } = await s.run()
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect(s.tree()).toEqual(before)
})

test("a conflict from an edit between two of the run's is cleared by moving the file aside", async () => {
  const replies = [sh('echo 1 >> a.txt'), sh('echo 2 >> a.txt')]
  const { s, run } = await interrupted(replies, 2, 'echo mine >> a.txt', { files: { 'a.txt': 'old' } })
  expect(names((await undoRun(s.host, run, {})).conflicts)).toEqual(['a.txt'])
  s.shell('mv a.txt aside')
  expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
  expect([s.read('a.txt'), s.read('aside')]).toEqual(['old', 'old1\nmine\n'])
})

test('an apply keeps the inputs for as long as their output is in conflict', async () => {
  const s = await freeScene({
    files: { 'in/a': 'a', 'was/b': 'b', c: 'c' },
    task: stagedFor(1),
    script: [sh('cat in/a was/b > out; rm -r in was; echo file > was; mv c d')],
  })
  const { run } = await s.run()
  write(s.folder, { out: 'mine' })
  for (const dryRun of [true, false])
    expect(names((await applyRun(s.host, run, { dryRun })).conflicts)).toEqual(['in', 'in/a', 'out'])
  expect(Object.keys(s.tree())).toEqual(['d', 'in', 'in/a', 'out', 'was'])
  s.shell('mv out ..')
  expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
  expect([Object.keys(s.tree()), s.read('out')]).toEqual([['d', 'out', 'was'], 'ab'])
})

test('a fork keeps the mode of a folder that holds dependencies', async () => {
  const s = await freeScene({ setUp: 'mkdir -p app/node_modules; chmod 700 app', script: [put('a', 'a')] })
  const { run } = await s.run()
  const folder = path.join(s.root, 'fork')
  await (
    await forkRun(s.host, run, { atStep: 1, folder })
  ).done
  expect(treeOf(folder)).toEqual(s.tree())
})

test('a copy of the folder is made although a person deletes files meanwhile', async () => {
  const doomed = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`doomed-${n}`, 'x']))
  const s = await freeScene({ files: { ...doomed, 'kept/a': 'a' } })
  const deleteOnceSeen = (name) => {
    if (name in doomed) setImmediate(() => fs.rmSync(path.join(s.folder, name)))
    return false
  }
  await copyTree(s.folder, `${s.root}/copy`, '', deleteOnceSeen)
  expect(fs.readFileSync(`${s.root}/copy/kept/a`, 'utf8')).toBe('a')
})

test('an ending gives the cause of a conflict only for the file that it is true of', async () => {
  const task = { staged: true, done_when: [{ command: 'test -s out' }] }
  const replies = [sh('cat in > out; echo more >> out; rm in')]
  const options = { files: { in: 'a' }, task: { ...task, permissions: { allow: ['run_command'] } } }
  const { s, run } = await interrupted(replies, 1, 'echo mine > out', options)
  expect((await s.call('summary', { run })).detail).toMatch(
    /but out could not be applied at the time, because someone else has changed it\. Nor could in\.$/,
  )
})

test('an undo waits for a reader that holds the run, and is refused at once by anyone else', async () => {
  const s = await freeScene({ files: { a: 'original' }, script: [put('a', 'model')] })
  const { run } = await s.run()
  const worker = s.host.store.leases.claim(run, s.folder)
  await expect(undoRun(s.host, run, {})).rejects.toThrow('is still going')
  worker.release()
  const reader = s.host.store.leases.claim(run, s.folder, 'reading')
  const undone = undoRun(s.host, run, {})
  setImmediate(() => reader.release())
  expect((await undone).conflicts).toEqual([])
  expect(s.read('a')).toBe('original')
})
