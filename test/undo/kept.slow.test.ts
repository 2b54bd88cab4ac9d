// What a person saves while Nightdesk is at work is in the folder, or can be had back.
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { keptVersions } from '../../src/shared/log/kept.ts'
import { assumeEnding } from '../../src/main/store/reader.ts'
import { replay } from '../../src/shared/log/reducer.ts'
import { workFolderOf } from '../../src/shared/log/selectors.ts'
import { summaryOf } from '../../src/shared/views/summary.ts'
import { say, scene, until, write } from '../support/scene.ts'
import { freeScene, names, put, sh, stagedFor } from './trees.ts'

const WAIT = 'touch go; until [ -e saved ]; do sleep 0.05; done'
const allow = { allow: ['run_command', 'delete_file'] }

/** Runs to the end, with a person's shell script run while the command waits. */
async function during(s, script) {
  const live = await s.start()
  await until(() => s.exists('go'))
  s.shell(`${script}; touch saved`)
  return live.done
}
const strikes = ({ flags }) => flags.filter(({ kind }) => kind === 'boundary').length

test.each([
  ['a command', { protect: ['keep/**'] }, [sh(WAIT)], 'keep'],
  ['a check', { done_when: [{ command: WAIT }] }, [say()], 'test'],
])(
  'what a person does in a protected folder during %s stays, also after an undo',
  async (_, task, script, at) => {
    const s = await freeScene({
      files: { [`${at}/a`]: 'a', [`${at}/b`]: 'b', [`${at}/c`]: 'c' },
      task,
      script,
    })
    const summary = await during(s, `cd ${at}; echo mine > a; rm b; mv c d; mkdir e; echo new > e/f; cd ..`)
    expect([summary.ok, strikes(summary)]).toEqual([true, 0])
    await s.call('undo', { run: summary.run, unseen: true })
    expect(s.shell(`cd ${at}; grep -r . | sort`)).toBe('a:mine\nd:c\ne/f:new\n')
  },
)

test('a protected file that a person saves by renaming stays', async () => {
  const s = await freeScene({ files: { 'a.xlsx': 'old' }, task: { protect: ['*.xlsx'] }, script: [sh(WAIT)] })
  const summary = await during(s, 'printf mine > ../new; mv ../new a.xlsx')
  expect([s.read('a.xlsx'), strikes(summary)]).toEqual(['mine', 0])
})

test.each([
  ['file', '**/*.key', 'mv k/a.key k/z.key', 'k/z.key'],
  ['folder', 'k/**', 'mv k moved', 'moved/a.key'],
])('a protected %s that a person renames stays, also after an undo', async (_, glob, script, now) => {
  const s = await freeScene({ files: { 'k/a.key': 'only' }, task: { protect: [glob] }, script: [sh(WAIT)] })
  const summary = await during(s, script)
  const { conflicts } = await s.call('undo', { run: summary.run, unseen: true })
  expect([strikes(summary), conflicts, s.exists(now)]).toEqual([0, [], true])
})

test.each(['new.xlsx', 'lib/node_modules/x/.cache/index.js'])(
  'a new %s, which no mount covers, is taken away, shown and given back',
  async (file) => {
    const task = { protect: ['*.xlsx', '**/node_modules'] }
    const s = await freeScene({ task, script: [sh(WAIT)] })
    const { run, left } = await during(s, `mkdir -p ${path.dirname(file)}; printf mine > ${file}`)
    expect(s.exists(file)).toBe(false)
    expect(left).toContain(`taken from protected paths, and kept (${file})`)
    expect((await s.call('diff', { run })).takenAway).toEqual([file])
    await expect(s.call('deleteRun', { run })).rejects.toThrow('only copy')

    const [{ hash }] = await s.call('kept', { run })
    expect(await s.call('restoreKept', { run, path: file, hash })).toEqual({ path: file })
    expect(s.read(file)).toBe('mine')
    await s.call('deleteRun', { run })
  },
)

test('a restored version goes beside what is there now', async () => {
  const s = await freeScene({ files: { 'a.txt': 'first' }, script: [put('a.txt', 'second')] })
  const { run } = await s.run()
  expect((await s.cli('kept', run)).stdout).toMatch(/^1\. a\.txt .* at step 1/)
  expect((await s.cli('kept', run, '--restore', '1')).stdout).toContain('a (restored).txt')
  expect([s.read('a.txt'), s.read('a (restored).txt')]).toEqual(['second', 'first'])
})

async function killedInCommand(command, task = {}) {
  const files = { 'keep/a': 'a', b: 'b' }
  const s = await freeScene({
    files,
    task: { protect: ['keep/**', '*.xlsx'], ...task },
    script: [sh(`${command}; touch go; sleep 99`)],
  })
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => fs.globSync(`${s.root}/**/go`).length > 0)
  child.kill('SIGKILL')
  await done
  return { ...s, run: s.host.store.runs.ids()[0] }
}

test('after a crash, reading tells the truth and changes nothing; a resume puts back', async () => {
  const s = await killedInCommand('rm b; touch cheat.xlsx')
  s.shell('rm keep/a')
  const before = s.tree()
  const [{ done, left }] = await s.call('runs')
  expect(done).toMatch(/2 files added and 1 file removed|1 file removed and 2 files added/i)
  expect(left).toMatch(/not yet put back \(cheat.xlsx\)/i)
  await s.call('diff', { run: s.run })
  await s.call('undo', { run: s.run })
  expect(s.tree()).toEqual(before)

  await s.cli('resume', s.run)
  expect([s.exists('cheat.xlsx'), s.exists('keep/a')]).toEqual([false, false])
})

/** Longer than the margin that recovery allows for a command's last writes. */
const WELL_AFTER_MS = 600

test("a folder that a person fills after a crash is not the run's", async () => {
  const s = await killedInCommand('true', { protect: ['later/**'] })
  await sleep(WELL_AFTER_MS)
  write(s.folder, { 'later/deep/a': 'mine', 'notes/b': 'mine' })
  const { changed, left } = await s.call('summary', { run: s.run })
  expect([changed, /protected/i.test(left)]).toEqual([1, false])
})

test('what a killed command overwrote can be had back, though a person has saved the file since', async () => {
  const s = await killedInCommand('echo ruined > b')
  await sleep(WELL_AFTER_MS)
  s.shell('echo why >> b')
  const kept = await s.call('kept', { run: s.run })
  expect(kept).toMatchObject([{ path: 'b', why: 'crash' }])
  await s.call('restoreKept', { run: s.run, path: 'b', hash: kept[0].hash })
  expect([s.read('b'), s.read('b (restored)')]).toEqual(['ruined\nwhy\n', 'b'])
})

test('a crashed run whose folder is away does not say that nothing changed', async () => {
  const s = await killedInCommand('rm b')
  fs.renameSync(s.folder, `${s.root}/away`)
  expect((await s.call('summary', { run: s.run })).done).toMatch(/^What it changed .* not known/)
})

test('a trespass that a crash left in a staged copy is not applied', async () => {
  const s = await killedInCommand('echo > cheat.xlsx', { staged: true })
  expect(names((await s.call('apply', { run: s.run, unseen: true })).changes)).toEqual(['go'])
})

test('hand edits in a staged copy are applied, during the run or after it', async () => {
  const copyOf = () => workFolderOf(s.host.reader.state(s.host.store.runs.ids()[0]))
  const script = ({ n }) => (
    n === 2 && write(copyOf(), { a: 'by hand' }),
    put(n === 1 ? 'b' : 'a', `step ${n}`)
  )
  const s = await freeScene({ files: { a: 'a', c: 'c' }, task: stagedFor(2), script })
  const { run } = await s.run()
  write(copyOf(), { b: 'corrected', c: 'mine', d: 'new' })
  expect((await s.call('apply', { run, unseen: true })).conflicts).toEqual([])
  expect(['a', 'b', 'c', 'd'].map(s.read)).toEqual(['step 2', 'corrected', 'mine', 'new'])
})

test('an apply that met a conflict is no success, and finishes once the way is clear', async () => {
  const script = ({ n }) => (n === 1 ? (write(s.folder, { a: 'mine' }), put('a', 'good')) : say())
  const task = { staged: true, permissions: allow, done_when: [{ command: 'grep -q good a' }] }
  const s = await freeScene({ files: { a: 'bad' }, task, script })
  const summary = await s.run()
  expect(summary).toMatchObject({ reason: 'verified', ok: false, partly: 'applied' })
  s.shell('mv a aside')
  expect((await s.call('apply', { run: summary.run, unseen: true })).conflicts).toEqual([])
  expect([s.read('a'), s.read('aside')]).toEqual(['good', 'mine'])
})

test('an undo finishes once its conflict is moved aside', async () => {
  const s = await freeScene({ files: { a: 'original' }, script: [put('a', 'model')] })
  const { run } = await s.run()
  s.shell('echo mine >> a')
  expect(names((await s.call('undo', { run, unseen: true })).conflicts)).toEqual(['a'])
  s.shell('mv a aside')
  expect((await s.call('undo', { run, unseen: true })).conflicts).toEqual([])
  expect(s.read('a')).toBe('original')
})

test('a run that died after its checks does not say that they have yet to pass', async () => {
  const s = await freeScene({ task: { done_when: [{ files: 'a' }] }, script: [put('a', 'a')] })
  const events = s.events((await s.run()).run)
  const state = replay(events.filter(({ type }) => type !== 'run.ended'))
  assumeEnding(state, { reason: 'interrupted', detail: '' })
  expect(summaryOf(state).left).toBe('The checks passed, but the run had not finished.')
})

test('a version is listed although a crash kept its putting back from the log', async () => {
  const s = await scene({
    task: { protect: ['*.key'], permissions: { allow: ['run_command'] } },
    script: [sh('echo mine > door.key')],
  })
  const events = s.events((await s.run()).run)
  const at = events.findIndex(({ isPutBack }) => isPutBack)
  const { changes, seq } = events[at]
  const foundOnResume = { type: 'files.changed', by: 'person', changes, seq }
  for (const log of [events.slice(0, at), [...events.slice(0, at), foundOnResume]])
    expect(keptVersions(replay(log))).toMatchObject([{ path: 'door.key', why: 'crash' }])
})
