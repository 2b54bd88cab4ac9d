import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { call, scene } from '../support/scene.ts'

const sh = (command) => call('run_command', { command })
const put = (path) => call('write_file', { path, content: 'x' })
const NARROW = { permissions: { allow: ['run_command(ls*)'] } }
const WHOLE_SHELL = 'add run_command, with no pattern, to permissions.allow'
const CHECKED = { done_when: [{ command: 'true' }] }

test.each([
  [CHECKED, put('test/a.test.js'), /check relies/, 'add unprotect: [test/a.test.js] to the task'],
  [CHECKED, put('test/b.test.js'), /check relies/, 'set add_tests: true on the check'],
  [CHECKED, sh('touch b.test.js'), /put back.*check relies/, 'set add_tests: true on the check'],
  [CHECKED, put('[a] b/conftest.py'), /check relies/, "add unprotect: ['\\[a\\] b/conftest.py'] to the task"],
  [{ protect: ['*.md', '*.txt'] }, put('a.txt'), /operator said so/, 'take *.txt out of protect'],
  [
    { ...CHECKED, protect: ['test'] },
    put('test/a.test.js'),
    /operator said so/,
    'take test out of protect, and add unprotect: [test/a.test.js] to the task',
  ],
  [
    { permissions: { allow: ['run_command'], deny: ['write_file(*.txt)'] } },
    sh('touch a.txt'),
    /rules forbid/,
    'take write_file(*.txt) out of permissions.deny',
  ],
  [
    { permissions: { deny: ['write_file'] } },
    put('a'),
    /rules forbid/,
    'take write_file out of permissions.deny',
  ],
  [
    { network: [{ url: 'http://127.0.0.1:1/a/' }] },
    call('http_request', { url: 'http://127.0.0.1:1/b?key=1' }),
    /not a URL that this task lists/,
    'add network: [{url: "http://127.0.0.1:1/b"}] to the task',
  ],
  [{}, call('read_file', { path: '../a' }), /outside/, expect.stringContaining('commands.read')],
  [NARROW, put('node_modules/.bin/tail'), /find their programs/, WHOLE_SHELL],
  [NARROW, call('copy_file', { from: 'test/a.test.js', to: '.venv/bin/ls' }), /programs/, WHOLE_SHELL],
  [NARROW, call('move_file', { from: 'test', to: 'venv/bin' }), /programs/, WHOLE_SHELL],
  [{ protect: ['**'] }, put('.git/config'), /always protected/, undefined],
])('under %j, %j is refused with its reason and its remedy', async (task, step, why, remedy) => {
  const s = await scene({
    files: { 'test/a.test.js': '' },
    task: { permissions: { allow: ['run_command'] }, ...task },
    script: [step],
  })
  const { run } = await s.run()
  const finished = s.events(run).find(({ type }) => type === 'call.finished')
  expect([finished.outcome, finished.remedy]).toEqual(['refused', remedy])
  expect(s.resultsOf(1)[0].text).toMatch(why)
})

test('a request that is denied or unanswered says what would not have asked, and who said no', async () => {
  const s = await scene({
    task: { permissions: { allow: ['run_command(npm test*)'] }, limits: { approval_wait: '10m' } },
    script: [sh('CI=1 npm test -- a > out.txt'), sh('make')],
  })
  const run = await s.start()
  const { id } = await s.approval()
  s.clock.advance(600_000)
  await expect.poll(() => s.host.reader.approvals()[0]?.step).toBe(2)
  expect(() => decide(s.host, id, 'approve')).toThrow(/nobody answered/)
  decide(s.host, (await s.approval()).id, 'deny')
  const { flags } = await run.done
  const [unanswered, denied] = [1, 2].map((n) => s.resultsOf(n)[0].text)
  expect(unanswered).toMatch(/Not run.*Nobody was there.*`npm test -- a` by itself.*report_blocked/s)
  expect(unanswered + flags[0].text).not.toMatch(/denied|refus/i)
  expect(denied).toMatch(/operator denied.*`npm test\*`/s)
})

test('a cd asks where git would take its settings from files that the agent can write', async () => {
  const s = await scene({
    files: { 'made/HEAD': 'ref: refs/heads/main', 'made/refs/a': '', 'plain/a': '' },
    task: NARROW,
    script: [sh('cd plain && ls'), sh('cd made/refs && ls')],
  })
  const run = await s.start()
  const { id, step } = await s.approval()
  decide(s.host, id, 'deny')
  await run.done
  expect(step).toBe(2)
})
