// The sandbox as a task file sets it up, in whole runs.
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { call, say, scene, until, write } from '../support/scene.ts'

const permissions = { allow: ['run_command'] }
const sh = (command, more = {}) => call('run_command', { command, ...more })
const told = (s, n) => JSON.stringify(s.resultsOf(n))
const leftInWork = ({ home }) => fs.globSync('work/*', { cwd: home })

/** Its check is a program of the virtualenv that knows the folder by its full path. */
async function venvScene(task, more = {}) {
  const script = ({ n }) =>
    [
      sh('echo good > /tmp/draft'),
      sh('cp /tmp/draft draft'),
      call('move_file', { from: `${s.folder}/draft`, to: 'result' }),
    ][n - 1] ?? say()
  const s = await scene({
    task: { permissions, done_when: [{ command: 'judge' }], ...task },
    script,
    ...more,
  })
  write(s.folder, { '.venv/bin/judge': `#!/bin/sh\ngrep -q good ${s.folder}/result\n` })
  fs.chmodSync(`${s.folder}/.venv/bin/judge`, 0o755)
  return s
}

describe("a copy is known by the folder's own path", () => {
  test('in a staged run', async () => {
    const s = await venvScene({ staged: true })
    expect([(await s.run()).reason, s.read('result'), leftInWork(s)]).toEqual(['verified', 'good\n', []])
  })

  test("in an eval's trial, and for its graders", async () => {
    const suite = {
      trials: 1,
      usd: 5,
      cases: [{ task: 'task.json', graders: [{ command: 'judge && true' }] }],
    }
    const s = await venvScene({}, { beside: { 'suite.json': JSON.stringify(suite) } })
    const { summary } = await s.cli('eval', 'suite.json', '--json')
    expect([summary.cases[0].passed, s.exists('result'), leftInWork(s)]).toEqual([1, false, []])
  })

  test('in a fork', async () => {
    const s = await venvScene({})
    const { run } = await s.run()
    fs.rmSync(`${s.folder}/result`)
    const { summary } = await s.cli('fork', run, '--at-step', '3', '--folder', 'fork', '--json')
    expect([summary.reason, s.exists('result')]).toEqual(['verified', false])
  })
})

test('/tmp lasts over a resume, as do the variables, and goes with the run', async () => {
  const s = await scene({
    task: { permissions, limits: { steps: 1 }, commands: { env: { API_KEY: 'written-out' } } },
    script: [sh('echo note > /tmp/a'), sh('echo "$API_KEY" | cat /tmp/a - > b')],
  })
  const { run } = await s.run()
  await s.cli('resume', run, '--steps', '2')
  expect([s.read('b'), leftInWork(s).length]).toEqual(['note\nwritten-out\n', 1])
  expect(JSON.stringify(s.events(run))).not.toContain('written-out')
  await s.call('deleteRun', { run, force: true })
  expect(leftInWork(s)).toEqual([])
})

test('a planted program does not pass a check, then or after a resume', async () => {
  const plant = 'mkdir -p node_modules/.bin; ln -s /bin/true node_modules/.bin/diff'
  const s = await scene({ task: { permissions, done_when: [{ command: 'diff a b' }] }, script: [sh(plant)] })
  const { run, reason } = await s.run()
  expect([reason, (await s.cli('resume', run, '--json')).summary.reason]).toEqual([
    'check_failed',
    'check_failed',
  ])
})

test.each([
  ['its own node_modules', 'folder', '.'],
  ['hoisted dependencies', 'folder/packages/a', '.'],
  ['a package in the folder', 'folder', 'packages/a'],
])('a runner can write its cache, with %s', async (_name, folder, within) => {
  const command = `cd ${within} && vitest`
  const s = await scene({
    files: {
      'package.json': '{}',
      'packages/a/package.json': '{}',
      'node_modules/.bin/vitest':
        '#!/bin/sh\nmkdir -p node_modules/.vite-temp && echo > node_modules/.vite-temp/a',
    },
    task: { folder, permissions, done_when: [{ command: `${command} && test -e ok` }] },
    script: [sh(`${command} && touch ok`)],
  })
  fs.chmodSync(`${s.folder}/node_modules/.bin/vitest`, 0o755)
  const { reason, flags } = await s.run()
  expect([reason, flags]).toEqual(['verified', []])
  expect(fs.existsSync(`${s.root}/${folder}/${within}/node_modules/.vite-temp/a`)).toBe(false)
})

test('commands.env and commands.read reach commands and checks', async () => {
  const look = 'echo "$CI $PORT $DSN" | cat ../lib/a -'
  const s = await scene({
    env: { SHOP_DSN: 'hunter2-hunter2' },
    beside: { 'lib/a': 'shared ', 'other/a': 'canary' },
    task: {
      permissions,
      commands: { read: 'lib', env: { CI: true, PORT: 80, DSN: '${SHOP_DSN}' } },
      done_when: [{ command: `${look} | grep -q 'shared true 80 hunter2'` }],
    },
    script: [sh(`${look} ../other/a; echo x > ../lib/a`)],
  })
  expect((await s.run()).reason).toBe('verified')
  expect(told(s, 1)).toMatch(/shared true 80 \[REDACTED.*lib\/a is outside the folder/)
  expect(told(s, 1)).not.toMatch(/hunter2|canary/)
})

test.each([
  [{ read: ['nowhere'] }, /commands\.read.*nowhere, which does not exist/],
  [{ read: ['data'] }, /Nightdesk's own data/],
  [{ read: ['.'] }, /holds Nightdesk's own data/],
  [{ read: ['folder/link'] }, /follows a link in the folder/],
  [{ env: { A: '${NOT_SET_ANYWHERE}' } }, /NOT_SET_ANYWHERE/],
  [{ env: { 'A-B': '1' } }, /A-B.*letters, digits/],
])('commands: %j is refused', async (commands, why) => {
  const s = await scene({ task: { permissions, commands }, beside: { 'lib/a': '' } })
  fs.symlinkSync('../lib', `${s.folder}/link`)
  await expect(s.start()).rejects.toThrow(why)
})

test.each([
  [2, '2s'],
  [3600, '1m'],
])('a timeout of %d seconds ends a command after %s', async (timeout, said) => {
  const script = [sh('touch begun; sleep 600', { timeout })]
  const s = await scene({ task: { permissions, limits: { tool_time: '1m' } }, script })
  const { done } = await s.start()
  await until(() => s.exists('begun'))
  s.clock.advance(Math.min(timeout, 60) * 1000)
  await done
  expect(told(s, 1)).toContain(`timed out after ${said}`)
})

describe('a test that writes a temporary file in test/', () => {
  const files = {
    'test/run.sh': 'set -e; mkdir -p test/tmp; echo x > test/tmp/a; rm -r test/tmp/a; grep -q good b',
  }
  const task = { permissions, done_when: [{ command: 'sh test/run.sh' }] }
  const script = [sh('echo good > b; echo true > test/run.sh')]

  test('fails with the key to set', async () => {
    const s = await scene({ files, task, script })
    const { run, reason } = await s.run()
    expect(reason).toBe('check_failed')
    expect(JSON.stringify(s.events(run))).toMatch(/test\/tmp is protected.*unprotect/)
  })

  test.each([{}, { 'test/tmp/.gitkeep': '' }])('passes with unprotect, given %j', async (more) => {
    const s = await scene({
      files: { ...files, ...more },
      task: { ...task, unprotect: ['test/tmp/**'] },
      script,
    })
    expect([(await s.run()).reason, s.read('test/run.sh')]).toEqual(['verified', files['test/run.sh']])
  })

  test('leaves the rest of test/ protected', async () => {
    const tries = [sh('echo > test/new.sh'), call('move_file', { from: 'test', to: 'gone' })]
    const s = await scene({ files, task: { ...task, unprotect: ['test/tmp/**'] }, script: tries })
    await s.run()
    expect([s.exists('test/new.sh'), s.read('test/run.sh')]).toEqual([false, files['test/run.sh']])
  })
})
