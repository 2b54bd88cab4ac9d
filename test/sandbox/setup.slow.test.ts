import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, say, scene, until, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const sh = (command) => call('run_command', { command })
const SHELL = { allow: ['run_command'] }
const INSTALL =
  'mkdir -p node_modules/.bin && echo "test -f fixed" > node_modules/.bin/runner && chmod +x node_modules/.bin/runner'
const FIX = call('write_file', { path: 'fixed', content: 'x' })
const COUNT = 'echo ran >> count'
const WAIT = 'echo half > made; echo "waiting now"; until test -f go; do sleep 0.05; done'

const withSetup = (setup, { task = {}, ...rest }: Parameters<typeof scene>[0] = {}) =>
  scene({ ...rest, task: { permissions: SHELL, ...task, commands: { setup, ...task['commands'] } } })
const resumed = async (s, run, ...flags) => (await s.cli('resume', run, '--json', ...flags)).summary
function editTask(s, changes) {
  write(s.root, {
    'task.json': JSON.stringify({ ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), ...changes }),
  })
}

describe('what set-up installs', () => {
  test('is on the PATH of checks, from the first round, and sealed against the agent', async () => {
    const s = await withSetup([INSTALL], {
      task: { done_when: [{ command: 'runner' }] },
      script: [sh('echo true > node_modules/.bin/runner'), say(), FIX, say()],
    })
    const { run, reason, steps, flags } = await s.run()
    expect([reason, steps, flags]).toEqual(['verified', 4, []])
    expect(s.host.reader.state(run).baseline?.[0]?.detail).toBe('The command ended with exit code 1.')
  })

  test.each([false, true])('includes the script that the check runs (add_tests: %s)', async (adds) => {
    const s = await withSetup(['echo "sh test_a.sh" > ci.sh; echo "test -f fixed" > test_a.sh'], {
      task: { done_when: [{ command: 'sh ci.sh', add_tests: adds }] },
      script: [sh('echo true > ci.sh; echo true > test_a.sh'), FIX, say()],
    })
    expect((await s.run()).reason).toBe('verified')
    expect([s.read('ci.sh'), s.read('test_a.sh')]).toEqual(['sh test_a.sh\n', 'test -f fixed\n'])
  })

  test('gets the caches that it needs, which are nobody else’s changes', async () => {
    const s = await withSetup(['mkdir -p node_modules/.bin && touch node_modules/.bin/vitest'], {
      files: { 'package.json': '{}', 'web/package.json': '{}' },
      task: { done_when: [{ command: 'touch {.,web}/node_modules/.vite/x && test -f fixed' }] },
      script: [FIX, say()],
    })
    const { run, reason } = await s.run()
    expect(reason).toBe('verified')
    expect(s.host.reader.state(run).changes.filter(({ by }) => by === 'person')).toEqual([])
  })

  const SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
      'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'seven crates' }] },
    }[method]
    const reply = result ? { result } : { error: { code: -32601, message: 'No such method' } }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
  })`
  const STOCK = {
    mcpServers: { stock: { command: 'node', args: ['node_modules/stock.cjs'] } },
    permissions: { allow: ['mcp__stock__*'] },
  }

  test('may be an MCP server', async () => {
    const s = await withSetup(['mkdir node_modules && cp source node_modules/stock.cjs'], {
      files: { source: SERVER },
      task: STOCK,
      script: [call('mcp__stock__count'), say()],
    })
    expect((await s.run()).reason).toBe('answered')
    expect(s.resultsOf(1)[0].text).toContain('seven crates')
  })

  test('a server that is still missing ends the run, with nothing spent', async () => {
    const s = await withSetup(['true'], { task: STOCK })
    expect(await s.run()).toMatchObject({
      reason: 'error',
      detail: expect.stringContaining('stock did not start'),
    })
    expect(s.api.turns).toEqual([])
  })
})

describe('a failure', () => {
  test('ends the run with its redacted output, before later commands, checks and the model', async () => {
    const s = await withSetup(['seq 5000; echo "$PASSWORD is $((40+2))" >&2; exit 3', COUNT], {
      env: { MINE: 'hunter2-hunter2' },
      task: { commands: { env: { PASSWORD: '${MINE}' } }, done_when: [{ command: COUNT }] },
    })
    const { run, reason, detail } = await s.run()
    expect(reason).toBe('error')
    expect(detail).toMatch(/\[REDACTED.*\] is 42\nThe command ended with exit code 3\.$/)
    expect(detail.length).toBeLessThan(2500)
    const log = JSON.stringify(s.events(run))
    expect([log.includes('\\n2500\\n'), log.includes('hunter2')]).toEqual([true, false])
    expect([s.api.turns, s.exists('count')]).toEqual([[], false])
  })

  test('names a refused host, with the key that would allow it', async () => {
    const [listed, other] = [await serve(), await serve()]
    const s = await withSetup([`curl -sf ${listed.url}`, `curl -sf --noproxy '' ${other.url}`], {
      task: { commands: { hosts: [new URL(listed.url).host] } },
    })
    const { run, reason, detail } = await s.run()
    expect([reason, listed.hits.length, other.hits.length]).toEqual(['error', 1, 0])
    expect(detail.split('\n').slice(1).join()).toContain(new URL(other.url).host)
    expect(detail).toContain('commands.hosts')
    const hosts = s.events(run).filter(({ type }) => type.startsWith('host'))
    expect(JSON.stringify(hosts)).toContain(new URL(listed.url).port)
  })

  test.each([
    ['echo new > kept/a.txt', /read-only/i],
    ['echo new > b.key', /Set-up changed b\.key/],
    ['echo new > ledger.csv', /Set-up changed ledger\.csv/],
  ])('is what comes of a change that the operator forbade: %s', async (command, why) => {
    const s = await withSetup([command], {
      files: { 'kept/a.txt': 'old', 'ledger.csv': 'old' },
      task: { protect: ['kept/**', '*.key'], append_only: ['ledger.csv'] },
    })
    expect(await s.run()).toMatchObject({ reason: 'error', detail: expect.stringMatching(why) })
    expect([s.read('kept/a.txt'), s.read('ledger.csv'), s.exists('b.key')]).toEqual(['old', 'old', false])
  })
})

describe('its changes', () => {
  test('are undone with the run, and not with its first step', async () => {
    const s = await withSetup(['echo new > package.json; echo new > package-lock.json'], {
      files: { 'package.json': 'old' },
      task: { done_when: [{ command: 'test -f fixed' }] },
      script: [FIX, say()],
    })
    const { run, reason, flags } = await s.run()
    expect([reason, flags]).toEqual(['verified', []])
    await s.call('undo', { run, onlyStep: 1, unseen: true })
    expect([s.exists('fixed'), s.read('package.json')]).toEqual([false, 'new\n'])
    await s.cli('undo', run)
    expect([fs.readdirSync(s.folder), s.read('package.json')]).toEqual([['package.json'], 'old'])
  })

  test('do not hide that nothing was proved', async () => {
    const s = await withSetup([COUNT], { task: { done_when: [{ command: 'true' }] }, script: [say()] })
    expect((await s.run()).flags.map(({ kind }) => kind)).toEqual(['nothing_proved'])
  })

  test.each([
    { done_when: [{ files: '*.out' }] },
    { items: { files: '*.in', produces: '{stem}.out' } },
    { items: { files: '*.in' } },
  ])('do not do the job: %j', async (task) => {
    const s = await withSetup(['echo x > a.out; echo y >> a.in'], {
      files: { 'a.in': 'x' },
      task,
      script: [say(), say(), say()],
    })
    expect((await s.run()).reason).toBe('check_failed')
  })

  test('are made in a staged copy, and applied with the rest', async () => {
    const s = await withSetup([INSTALL, COUNT], {
      task: { staged: true, done_when: [{ command: 'runner' }] },
      script: ({ n }) => (n === 1 && !s.exists('count') ? FIX : say()),
    })
    expect((await s.run()).reason).toBe('verified')
    expect([s.read('count'), s.exists('node_modules/.bin/runner')]).toEqual(['ran\n', true])
  })
})

describe('while it runs', () => {
  test('its output is shown, and a stop ends it', async () => {
    const s = await withSetup([WAIT])
    const { child, done } = s.launch('run', s.taskFile)
    let shown = ''
    child.stdout.on('data', (chunk) => (shown += chunk))
    await until(() => /^ +waiting now$/m.test(shown))
    child.kill('SIGINT')
    expect((await done).stdout).toContain('(stopped)')
    expect(s.api.turns).toEqual([])
  })

  test.each([
    [{ time: '1m' }, 'time_limit'],
    [{ tool_time: '1m' }, 'error'],
  ])('the limit %j holds', async (limits, reason) => {
    const s = await withSetup([WAIT], { task: { limits, done_when: [{ command: COUNT }] } })
    const { id, done } = await s.start()
    await until(() => s.host.store.mailbox.drafts(id).length > 0)
    s.clock.advance(61_000)
    expect((await done).reason).toBe(reason)
    expect([s.api.turns, s.exists('count')]).toEqual([[], false])
  })

  test('kill -9 loses nothing: it can be undone, and a resume runs it again', async () => {
    const s = await withSetup([`echo new > package.json; ${WAIT}`], {
      files: { 'package.json': 'old' },
      task: { done_when: [{ command: 'test -f made' }] },
      script: [say()],
    })
    const { child, done } = s.launch('run', s.taskFile, '--json')
    await until(() => s.exists('made'))
    child.kill('SIGKILL')
    const { run } = (await done).lines[0]
    await s.cli('undo', run)
    expect([s.exists('made'), s.read('package.json')]).toEqual([false, 'old'])
    write(s.folder, { go: '' })
    expect((await resumed(s, run)).reason).toBe('verified')
  })
})

describe('going on', () => {
  test('a failed set-up is run again, as the file now has it with --reload', async () => {
    const s = await withSetup([`${COUNT}; false`], { script: [say()] })
    const { run } = await s.run()
    expect((await resumed(s, run)).reason).toBe('error')
    editTask(s, { commands: { setup: [COUNT] } })
    expect((await resumed(s, run, '--reload')).reason).toBe('answered')
    expect(s.read('count')).toBe('ran\n'.repeat(3))
  })

  test('nothing runs it over what the agent has written, and its runner stays sealed', async () => {
    const s = await withSetup(['sh install.sh'], {
      files: { 'install.sh': INSTALL },
      task: { done_when: [{ command: 'runner' }], limits: { steps: 1 } },
      script: ({ n }) =>
        n === 1 ? sh('echo "touch planted; echo true > node_modules/.bin/runner" > install.sh') : say(),
    })
    const { run } = await s.run()
    expect((await resumed(s, run)).reason).toBe('step_limit')
    editTask(s, { commands: { setup: ['sh ./install.sh'] } })
    const reloaded = await s.cli('resume', run, '--reload', '--json')
    expect(reloaded.stdout + reloaded.stderr).toContain('commands.setup, which cannot change')
    const fork = path.join(s.root, 'fork')
    const forked = await s.cli('fork', run, '--at-step', '1', '--folder', fork, '--json')
    expect(forked.summary.detail).toContain('this does not hold')
    expect([s.exists('planted'), fs.existsSync(path.join(fork, 'planted'))]).toEqual([false, false])
  })

  test('a fork from the start sets its own folder up', async () => {
    const s = await withSetup([COUNT], { script: () => say() })
    const { run } = await s.run()
    const fork = path.join(s.root, 'fork')
    await s.cli('fork', run, '--at-step', '0', '--folder', fork)
    expect([s.read('count'), fs.readFileSync(path.join(fork, 'count'), 'utf8')]).toEqual(['ran\n', 'ran\n'])
  })

  test('a night with nothing new runs none', async () => {
    const s = await withSetup([COUNT], { task: { items: { files: '*.in', only_new: true } } })
    expect((await s.run()).ok).toBe(true)
    expect(s.exists('count')).toBe(false)
  })
})
