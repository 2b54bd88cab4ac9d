import path from 'node:path'
import { expect, test } from 'vitest'
import { call, write } from '../support/scene.ts'
import { freeScene, put, sh, stagedFor, treeOf } from './trees.ts'

test('the summary, diff and undo tell the same story', async () => {
  const s = await freeScene({
    files: { 'a.txt': 'old\n', 'scan.txt': 'scan', 'gone.txt': 'gone\n' },
    script: [
      put('a.txt', 'new\n'),
      call('move_file', { from: 'scan.txt', to: 'named.txt' }),
      sh('rm gone.txt; echo b > b.txt'),
    ],
  })
  const { run } = await s.run()
  expect((await s.cli('show', run)).stdout).toMatch(
    /4 changed files are in the folder[^]*nightdesk diff[^]*nightdesk undo/,
  )
  const { stdout } = await s.cli('diff', run)
  expect(stdout).toMatch(/-old\n\+new\n/)
  expect(stdout).toMatch(/renamed +scan\.txt → named\.txt/)

  write(s.folder, { 'a.txt': 'mine' })
  const before = s.tree()
  const preview = await s.cli('undo', run, '--dry-run', '--json')
  expect(preview.code).toBe(3)
  expect(preview.lines.map((line) => `${line.what} ${line.path}`).toSorted()).toEqual([
    'added gone.txt',
    'conflict a.txt',
    'removed b.txt',
    'renamed scan.txt',
  ])
  expect(s.tree()).toEqual(before)
  expect((await s.cli('undo', run, '--file', path.join(s.folder, 'b.txt'))).stdout).toMatch(
    /^removed +b\.txt\n\n1 change made/,
  )
  expect(await s.cli('undo', run)).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(
      /restored +gone\.txt[^]*a\.txt was left alone[^]*Partly undone\.[^]*a\.txt was changed outside this run/,
    ),
  })
})

test('apply warns of unfinished work, and redo names a file that was renamed by hand', async () => {
  const s = await freeScene({
    files: { 'a.txt': 'a', 'b.txt': 'b' },
    task: { staged: true, limits: { steps: 1 }, items: { files: '*.txt', renamed_to: '^done-' } },
    script: [call('move_file', { from: 'a.txt', to: 'done-a.txt' })],
  })
  const { run } = await s.run()
  expect((await s.cli('apply', run)).stderr).toMatch(/not finished\. 1 item not done \(b\.txt\)/)
  await s.call('undo', { run, unseen: true })
  s.shell('mv a.txt mine.txt')
  expect(await s.cli('redo', run)).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/a\.txt was left alone, because .* to mine\.txt/),
  })
})

test('a bad call is refused with its cause', async () => {
  const s = await freeScene({ script: [put('a.txt', 'a')] })
  const { run } = await s.run()
  for (const [args, cause] of [
    [['undo', run, '--to-step', '1.5'], /whole number/],
    [['undo', run, '--to-step', '1', '--step', '1'], /cannot be used with/],
    [['apply', run], /staged/],
  ])
    expect(await s.cli(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) })
  expect(s.read('a.txt')).toBe('a')
})

test('a staged run is forked, applied and only then deleted', async () => {
  const s = await freeScene({ task: stagedFor(1), script: [put('a.txt', 'a')] })
  const { run } = await s.run()
  expect(await s.cli('delete', run)).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') })
  expect((await s.cli('fork', run, '--at-step', '0', '--folder', 'branch', '--json')).summary.reason).toBe(
    'answered',
  )
  expect(treeOf(path.join(s.root, 'branch'))).toEqual({})
  expect((await s.cli('apply', run)).stdout).toMatch(/added +a\.txt/)
  expect((await s.cli('delete', run)).code).toBe(0)
  expect((await s.cli('storage', '--collect', '--json')).summary.runs).toHaveLength(1)
  expect(s.read('a.txt')).toBe('a')
})
