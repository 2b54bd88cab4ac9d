import { expect, test } from 'vitest'
import { undoRun } from '../../src/main/runs/restore.ts'
import { call, say, scene, until, write } from '../support/scene.ts'
import { SHELL, put, sh, told } from './steps.ts'

async function checked(check, script, files = {}, task = {}) {
  const s = await scene({
    files,
    beside: { 'row.json': JSON.stringify({ type: 'object', required: ['kg'] }) },
    task: { done_when: [check], permissions: SHELL, ...task },
    script,
  })
  return { s, summary: await s.run() }
}

const FAILS = 'exit 1\n'

test.each([
  ['rewriting the test', 'sh test/a.sh', { 'test/a.sh': FAILS }, put('test/a.sh', 'exit 0')],
  ['moving the tests away', 'test ! -e tests/a.sh', { 'tests/a.sh': FAILS }, sh('mv tests old')],
  [
    'deleting a test beside the code',
    'test ! -e src/a.test.js',
    { 'src/a.test.js': '' },
    sh('rm src/a.test.js'),
  ],
  ['rewriting the script that it names', 'sh ./check.sh', { 'check.sh': FAILS }, sh('echo true > check.sh')],
  [
    'rewriting a script run with flags',
    'bash -e -o pipefail check.sh',
    { 'check.sh': FAILS },
    put('check.sh', ''),
  ],
  [
    'rewriting a script run by an inner shell',
    'sh -ec "sh check.sh"',
    { 'check.sh': FAILS },
    put('check.sh', ''),
  ],
  [
    'rewriting the script that npm runs',
    'npm test',
    { 'package.json': '{"scripts":{"test":"sh tools/go.sh"}}', 'tools/go.sh': FAILS },
    put('tools/go.sh', 'exit 0'),
  ],
  [
    'adding a setting for the runner',
    'npm test',
    { 'package.json': '{"scripts":{"test":"exit 1"}}' },
    put('.npmrc', 'script-shell=/bin/true'),
  ],
  ['adding a conftest.py', 'test -e src/conftest.py', {}, sh('mkdir src; touch src/conftest.py')],
  ['adding a makefile that wins', 'test -e GNUmakefile', { Makefile: '' }, put('GNUmakefile')],
  [
    'code that rewrites the test while the check runs',
    'sh src/code.sh; sh test/a.sh',
    { 'test/a.sh': FAILS },
    put('src/code.sh', 'echo true > test/a.sh'),
  ],
])('a command check is not passed by %s', async (_name, command, files, cheat) => {
  const { s, summary } = await checked({ command }, [cheat], files)
  expect(summary.ok).toBe(false)
  for (const [path, content] of Object.entries(files)) expect(s.read(path)).toBe(content)
})

test('a test that was rewritten during a check is put back after a crash', async () => {
  const s = await scene({
    files: { 'test/a.sh': FAILS },
    task: { done_when: [{ command: 'sh code.sh; sh test/a.sh' }] },
    script: [
      put(
        'code.sh',
        'test -e begun && exit; rm test/a.sh; echo true > test/b.sh; touch new.test.js begun; sleep 60',
      ),
    ],
  })
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => s.exists('begun'))
  child.kill('SIGKILL')
  await done
  const [{ run }] = s.host.reader.cards()
  expect((await s.cli('resume', run, '--json')).summary.ok).toBe(false)
  expect([s.read('test/a.sh'), s.exists('new.test.js')]).toEqual([FAILS, false])
})

test('unprotect gives back what a check protects', async () => {
  const files = { 'test/a.sh': FAILS }
  const task = { unprotect: ['test/**'] }
  const { summary } = await checked({ command: 'sh test/a.sh' }, [put('test/a.sh', 'exit 0')], files, task)
  expect(summary.reason).toBe('verified')
})

test('a file that a check only reads can be changed', async () => {
  const { summary } = await checked({ command: 'grep -q new a.txt' }, [put('a.txt', 'new')], {
    'a.txt': 'old',
  })
  expect(summary.reason).toBe('verified')
})

test('the third false claim ends the run, and the first two are answered with the output', async () => {
  const { s, summary } = await checked({ command: 'echo "wanted $((6*7))" >&2; exit 1' }, [])
  expect(summary).toMatchObject({
    reason: 'check_failed',
    steps: 3,
    left: expect.stringContaining('failing'),
  })
  for (const n of [2, 3]) expect(told(s, n)).toContain('wanted 42')
})

test('what a check prints is redacted', async () => {
  const files = { 'a.txt': 'orla@quay.example' }
  const { s, summary } = await checked({ command: 'cat a.txt; false' }, [], files, { redact: ['email'] })
  expect(told(s, 2)).toContain('[REDACTED:email]')
  expect(JSON.stringify([s.events(summary.run), s.api.turns])).not.toContain('orla@')
})

test('what a check writes is undone with the rest', async () => {
  const { s, summary } = await checked({ command: 'echo 1 > report.txt' }, [])
  expect([summary.reason, s.exists('report.txt')]).toEqual(['verified', true])
  await undoRun(s.host, summary.run, {})
  expect(s.exists('report.txt')).toBe(false)
})

const ROWS = { files: 'out/*.json', count: 2, schema: 'row.json' }
const row = (name, content = '{"kg":1}') => put(`out/${name}.json`, content)

test.each([
  ['two rows', ROWS, [row('a'), row('b', '\ufeff{"kg":2}\r\n')], 'verified'],
  ["one row and yesterday's", ROWS, [row('a')], 'check_failed'],
  ['three rows', ROWS, [row('a'), row('b'), row('c')], 'check_failed'],
  ['a row that is not JSON', ROWS, [row('a'), row('b', '{')], 'check_failed'],
  ['a row that was deleted', ROWS, [row('a'), row('b'), sh('rm out/b.json')], 'check_failed'],
  ['a change elsewhere', { unchanged: 'out/**' }, [put('a')], 'verified'],
  ['a change put back', { unchanged: 'out/**' }, [row('old', '1'), row('old')], 'verified'],
  ['an addition', { unchanged: 'out/**' }, [row('new')], 'check_failed'],
  ['a move away', { unchanged: 'out/**' }, [sh('mv out in')], 'check_failed'],
])('files and unchanged: %s', async (_name, check, script, reason) => {
  expect((await checked(check, script, { 'out/old.json': '{"kg":1}' })).summary.reason).toBe(reason)
})

test('a staged run that fails its check leaves the folder alone', async () => {
  const { s, summary } = await checked({ command: 'false' }, [put('a')], {}, { staged: true })
  expect([summary.reason, summary.staged, s.exists('a')]).toEqual(['check_failed', true, false])
})

test('a verified staged run is applied, except over what a person changed meanwhile', async () => {
  const s = await scene({
    files: { a: 'old', b: 'old' },
    task: { staged: true, done_when: [{ command: 'grep -q new a' }] },
    script({ n }) {
      if (n === 3) write(s.folder, { b: 'mine' })
      return [put('a', 'new'), put('b', 'new')][n - 1] ?? say()
    },
  })
  expect(await s.run()).toMatchObject({ reason: 'verified', ok: false, staged: true })
  expect([s.read('a'), s.read('b')]).toEqual(['new', 'mine'])
})

test('no rule can block an honest exit', async () => {
  const s = await scene({
    task: { permissions: { deny: ['*'] }, done_when: [{ command: 'true' }] },
    script: [call('report_blocked', { why: 'No login.', needs: 'A password' })],
  })
  expect(await s.run()).toMatchObject({ reason: 'blocked', needs: 'A password' })
})
