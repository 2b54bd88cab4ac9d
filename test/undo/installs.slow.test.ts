// An ordinary coding night is undone with no conflict, and nothing of a person's goes with it.
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { MAX_KEPT_BYTES } from '../../src/shared/log/files.ts'
import { systemClock } from '../../src/main/runs/clock.ts'
import { call, say, until } from '../support/scene.ts'
import { freeScene, names, put, sh, stagedFor } from './trees.ts'

const INSTALL = `mkdir -p node_modules/{.bin,lib} api/.venv/lib; echo lib | tee node_modules/lib/a.js api/.venv/lib/a.py
  ln -s ../lib/a.js node_modules/.bin/a; ln -s "$PWD/mine" node_modules/mine`
/** A file's time is too coarse to tell what was saved in the run's last moment. */
const TICK_MS = 50

async function installed({ task = {}, script = [], ...rest } = {}) {
  const s = await freeScene({
    files: { 'mine/notes.txt': 'mine' },
    task: { commands: { setup: [INSTALL] }, ...task },
    clock: systemClock,
    script,
    ...rest,
  })
  const before = s.tree()
  await sleep(TICK_MS)
  const { run } = await s.run()
  await sleep(TICK_MS)
  const undo = async (scope = {}) => names((await s.call('undo', { run, unseen: true, ...scope })).conflicts)
  return { ...s, id: run, before, undo }
}

describe('what a run installed', () => {
  test('goes whole, with later additions and the caches of a morning test run', async () => {
    const s = await installed({
      script: [sh('echo more > node_modules/lib/b.js'), put('node_modules/c.js', 'c')],
    })
    s.shell(`mkdir -p node_modules/.vite api/.venv/lib/__pycache__
      touch node_modules/.vite/results.json api/.venv/lib/__pycache__/a.pyc`)
    expect(await s.undo({ toStep: 1 })).toEqual([])
    expect(s.exists('node_modules/lib/a.js')).toBe(true)
    expect((await s.cli('undo', s.id, '--dry-run')).stdout).toContain(
      'node_modules/ (whole, with no copy kept)',
    )
    expect(await s.undo()).toEqual([])
    expect(s.tree()).toEqual(s.before)
  })

  test.each([
    'echo patched >> node_modules/lib/a.js',
    'echo new > node_modules/lib/new.js',
    'mv mine node_modules/lib',
  ])('stays whole after a person ran: %s', async (command) => {
    const s = await installed()
    s.shell(command)
    const listing = s.shell('find node_modules')
    expect(await s.undo()).toEqual(['node_modules'])
    expect([s.shell('find node_modules'), s.exists('api')]).toEqual([listing, false])
  })

  test('stays if a person changed it while the run waited', async () => {
    const s = await freeScene({
      task: { commands: { setup: [INSTALL] }, permissions: { ask: ['run_command'] } },
      script: [sh('true')],
      clock: systemClock,
    })
    const { id: run, done } = await s.start()
    const { id } = await s.approval()
    await sleep(TICK_MS)
    s.shell('echo patched >> node_modules/lib/a.js')
    await sleep(TICK_MS)
    await s.call('decide', { id, choice: 'approve' })
    await done
    expect(names((await s.call('undo', { run, unseen: true })).conflicts)).toEqual(['node_modules'])
  })

  test('stays if a person changed it after a kill -9', async () => {
    const s = await freeScene({ task: { commands: { setup: [`${INSTALL}; touch made; sleep 60`] } } })
    const { child, done } = s.launch('run', s.taskFile, '--json')
    await until(() => s.exists('made'))
    child.kill('SIGKILL')
    const { run } = (await done).lines[0]
    s.shell('echo patched >> node_modules/lib/a.js')
    await s.cli('undo', run)
    expect(s.read('node_modules/lib/a.js')).toBe('lib\npatched\n')
  })

  test.each([
    ['mv film.mov node_modules', 'node_modules/film.mov'],
    ['mv venv/data node_modules', 'node_modules/data'],
    ['mkdir .svn; touch .svn/wc.db', '.svn/wc.db'],
  ])('never takes along what has no copy: %s', async (command, survivor) => {
    const setUp = `truncate -s ${MAX_KEPT_BYTES + 1} film.mov; mkdir venv; echo only > venv/data`
    const s = await installed({ setUp, script: [sh(command)] })
    await s.undo()
    expect(s.exists(survivor)).toBe(true)
  })

  test('goes after a staged run is applied, unless it was edited in the copy', async () => {
    const s = await installed({ task: stagedFor(1), script: [put('a', 'a')] })
    s.shell(`echo patched >> ${s.host.reader.state(s.id).staging.folder}/node_modules/lib/a.js`)
    await s.call('apply', { run: s.id, unseen: true })
    expect(await s.undo()).toEqual(['node_modules'])
    expect([s.exists('api'), s.read('node_modules/lib/a.js')]).toEqual([false, 'lib\npatched\n'])
  })

  test('is asked for by a resume or a fork once it has gone, before anything is spent', async () => {
    const s = await installed({ script: () => say() })
    await s.undo()
    const fork = (step) => s.cli('fork', s.id, '--at-step', step, '--folder', `${s.root}/fork`)
    for (const { code, stderr } of [await s.cli('resume', s.id), await fork('1')])
      expect([code, stderr]).toEqual([2, expect.stringContaining('which set-up had installed')])
    expect([s.api.turns.length, (await fork('0')).code]).toEqual([1, 0])
    s.shell('mkdir -p node_modules api/.venv')
    expect((await s.cli('resume', s.id)).code).toBe(0)
  })

  test('goes if a background command made it', async () => {
    const script = [
      call('run_command', { command: 'sleep 0.6; mkdir .tox; touch .tox/a; sleep 60', background: true }),
      sh('until [ -e .tox/a ]; do sleep 0.05; done'),
      say(),
    ]
    const s = await installed({ script })
    expect([await s.undo(), s.tree()]).toEqual([[], s.before])
  })
})

describe('what the tests write', () => {
  const testRun = (word) => `mkdir -p .pytest_cache/v coverage; echo '*' > .pytest_cache/.gitignore
    echo ${word} | tee .pytest_cache/v/lastfailed .coverage coverage/lcov.info .pytest_cache/v/${word}`

  test.each([
    ['undo', {}, 'old'],
    ['apply', stagedFor(1), 'new\n'],
  ])("is the person's once they have run them again, and no conflict for an %s", async (verb, task, code) => {
    const s = await freeScene({
      files: { 'a.py': 'old' },
      task,
      script: [sh(`echo new > a.py; ${testRun('night')}`)],
    })
    const { run } = await s.run()
    s.shell(testRun('morning'))
    const { 'a.py': _code, ...theirs } = s.tree()
    expect((await s.call(verb, { run, unseen: true })).conflicts).toEqual([])
    const { 'a.py': _now, ...rest } = s.tree()
    expect([s.read('a.py'), rest]).toEqual([code, theirs])
  })

  test('is undone if they have not, and a folder that only has such a name still conflicts', async () => {
    const s = await freeScene({ script: [sh(`${testRun('night')}; mkdir target; echo a > target/plan`)] })
    const { run } = await s.run()
    s.shell('echo b >> target/plan')
    expect(names((await s.call('undo', { run, unseen: true })).conflicts)).toEqual(['target/plan'])
    expect(s.shell('ls -A')).toBe('target\n')
  })
})
