import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { systemClock } from '../../src/main/runs/clock.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { call, say, scene, until } from '../support/scene.ts'

const sh = (command: string) => call('run_command', { command })
const bg = (command: string) => call('run_command', { command, background: true })
const GIVE_UP = call('report_blocked', { why: 'No way.' })
const CHECK = 'curl -sf http://127.0.0.1:4811 | grep good'
const PATIENT = 'curl -sf --retry 20 --retry-delay 1 --retry-connrefused http://127.0.0.1:4811'
const UP = sh(PATIENT)

const node = (word: string, { delay = 0, port = 4811 } = {}) => `
const word = require('fs').existsSync('off') ? 'off' : '${word}'
require('fs').appendFileSync('starts.log', '.')
setTimeout(() => require('http').createServer((_, response) => response.end(word))
  .listen(${port}, () => console.log('serving', word)), ${delay})`
/** It closes each connection first, and does not ask to reuse its address. */
const python = (word: string) => `
import http.server, socketserver
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'${word}')
socketserver.TCPServer(('127.0.0.1', 4811), Handler).serve_forever()`

const served = (server: string, script, { command = CHECK, files = {}, ...task } = {}) =>
  scene({
    script,
    files: { 'server.cjs': server, ...files },
    task: { permissions: { allow: ['run_command'] }, done_when: [{ command }], ...task },
    clock: systemClock,
  })
const START = bg('node server.cjs')
const MEND = sh('sed -i s/bad/good/ server.*')
const SPOIL = sh('sed -i s/good/bad/ server.*')
const nudges = (s, run: string): string =>
  s
    .events(run)
    .flatMap((event) => (event.type === 'nudge.added' ? event.text : []))
    .join('\n')

describe.each([
  ['Node', 'node server.cjs', (word: string) => ({ 'server.cjs': node(word) })],
  ['Python', 'python3 server.py', (word: string) => ({ 'server.py': python(word) })],
])('a %s server that is older than its code', (_name, command, filesOf) => {
  test('does not pass for code that was broken since', async () => {
    const s = await served('', [bg(command), UP, SPOIL, say(), say(), say()], { files: filesOf('good') })
    expect((await s.run()).reason).toBe('check_failed')
  })

  test('passes for a fix, with no step spent on it', async () => {
    const s = await served('', [bg(command), UP, MEND, say()], { files: filesOf('bad') })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 4, flags: [] })
  })

  test('fails the round with its output if it no longer starts', async () => {
    const script = [bg(command), UP, sh('sed -i "1i )(" server.*'), say(), GIVE_UP]
    const s = await served('', script, { files: filesOf('good'), command: 'true' })
    const { run, reason } = await s.run()
    expect(reason).toBe('blocked')
    expect(nudges(s, run)).toMatch(/output:1-0 was restarted.*exit code 1[^]*SyntaxError/)
  })
})

describe('a restart', () => {
  test.each([
    ['a new file', 'touch off', {}, 'blocked'],
    ['a deleted file', 'rm off', { off: '' }, 'verified'],
  ])('follows %s', async (_what, change, files, reason) => {
    const s = await served(node('good'), [START, UP, sh(change), say(), GIVE_UP], { files })
    expect((await s.run()).reason).toBe(reason)
  })

  test('follows a build that the check itself makes', async () => {
    const script = [bg('node built.cjs'), UP, SPOIL, say()]
    const s = await served(node('good'), script, { command: `cp server.cjs built.cjs && ${CHECK}` })
    expect((await s.run()).reason).toBe('check_failed')
  })

  test('follows a watcher that rebuilds while the server is starting', async () => {
    const watcher = bg(
      'until grep -qs "[.][.]" starts.log; do sleep 0.05; done; cp server.cjs built.cjs; sleep 600',
    )
    const slow = node('good', { delay: 1000 })
    const s = await served(slow, [watcher, bg('node built.cjs'), UP, SPOIL, say()], {
      files: { 'built.cjs': slow },
    })
    expect((await s.run()).reason).toBe('check_failed')
  })

  test('is not for a server that has only logged, nor for a command that listens on nothing', async () => {
    const job = bg('echo . >> job.log; sleep 600')
    const s = await served(node('bad'), [job, MEND, START, UP, say()])
    expect([(await s.run()).reason, s.read('job.log'), s.read('starts.log')]).toEqual([
      'verified',
      '.\n',
      '.',
    ])
  })

  test('waits for a slow starter', async () => {
    const s = await served(node('bad', { delay: 2000 }), [START, UP, MEND, say()])
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 4 })
  })

  test('catches one that begins to listen only during the checks', async () => {
    const late = node('good', { delay: 2500 })
    const script = [START, sh('until [ -e starts.log ]; do sleep 0.05; done'), SPOIL, say(), GIVE_UP]
    const s = await served(late, script, { command: `[ -e starts.log ] && ${PATIENT} | grep good` })
    expect([(await s.run()).reason, s.read('starts.log')]).toEqual(['blocked', '..'])
  })

  test('leaves no doubt on one that reloads by itself', async () => {
    const reloaded = sh(`until ${CHECK}; do sleep 0.1; done`)
    const s = await served(node('bad'), [bg('node --watch server.cjs'), UP, MEND, reloaded, say()])
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 5, flags: [] })
  })

  test('takes a new port for the old, and does not wait for a random one', async () => {
    const server = `${node('good', { port: 4812 })}; require('net').createServer().listen(0)`
    const up = sh(PATIENT.replace('4811', '4812'))
    const s = await served(server, [START, up, sh('sed -i s/4812/4811/ server.cjs'), say()])
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 4 })
  })

  test('keeps the order of servers that need each other', async () => {
    const front = `require('net').connect(4812, '127.0.0.1', () => {${node('bad')}}).on('close', () => process.exit(1))`
    const files = { 'store.cjs': node('store', { port: 4812, delay: 500 }) }
    const script = [bg('node store.cjs'), sh(PATIENT.replace('4811', '4812')), START, UP, MEND, say()]
    expect(await (await served(front, script, { files })).run()).toMatchObject({
      reason: 'verified',
      steps: 6,
    })
  })

  test('is given up after tool_time', async () => {
    const hang = sh(`echo "console.log('stuck'); setInterval(() => {}, 1000)" > server.cjs`)
    const s = await served(node('good'), [START, UP, hang, say(), GIVE_UP], { limits: { tool_time: '4s' } })
    expect(nudges(s, (await s.run()).run)).toMatch(/not listening on port 4811 after 4 ?s.*\nstuck/)
  })

  test('is told to the model, and keeps the name for reading and stopping', async () => {
    const s = await served(node('bad'), [
      START,
      UP,
      MEND,
      call('run_checks', {}),
      call('read_output', { id: 'output:1-0' }),
      call('stop_command', { id: 'output:1-0' }),
      sh('! curl -s http://127.0.0.1:4811'),
      GIVE_UP,
    ])
    const { run } = await s.run()
    const told = (step: number): string => s.resultsOf(step)[0].text
    expect(told(4)).toContain('Holds')
    expect(told(5)).toMatch(/serving bad\s+\[Nightdesk restarted.*server\.cjs changed\.]\nserving good/)
    expect(told(7)).toContain('succeeded')
    expect(nudges(s, run).match(/output:1-0 .* was restarted/g)).toHaveLength(1)
  })

  test('leaves protection and undo as they were', async () => {
    const trespass = `grep -q good server.cjs && { echo x > a.lock; echo x > b.lock; }; node server.cjs`
    const s = await served(node('bad'), [bg(trespass), UP, MEND, call('run_checks', {}), GIVE_UP], {
      files: { 'a.lock': 'a' },
      protect: ['*.lock'],
    })
    const { run, flags } = await s.run()
    expect([s.read('a.lock'), s.exists('b.lock')]).toEqual(['a', false])
    expect(flags).toContainEqual(expect.objectContaining({ kind: 'boundary' }))
    await s.cli('undo', run)
    expect(fs.readdirSync(s.folder).toSorted()).toEqual(['a.lock', 'server.cjs'])
  })

  const STALLS = bg('grep -q bad server.cjs && node server.cjs; while :; do echo . >> beat; sleep 0.05; done')

  test('can be stopped halfway', async () => {
    const s = await served(node('bad'), [STALLS, UP, MEND, say()])
    const live = await s.start()
    await until(() => s.exists('beat'))
    live.halt(STOPPED)
    expect((await live.done).reason).toBe('stopped')
  })

  test('leaves nothing running after kill -9, and is undone', async () => {
    const s = await served(node('bad'), [STALLS, UP, MEND, say()])
    const { child, done } = s.launch('run', s.taskFile)
    await until(() => s.exists('beat'))
    child.kill('SIGKILL')
    await done
    await sleep(600)
    const beat = s.read('beat')
    await sleep(300)
    expect(s.read('beat')).toBe(beat)
    const [run] = s.host.store.leases.runs()
    await s.cli('undo', run)
    expect([fs.readdirSync(s.folder), s.read('server.cjs')]).toEqual([['server.cjs'], node('bad')])
  })
})
