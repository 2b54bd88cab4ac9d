import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { systemClock } from '../../src/main/runs/clock.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { call, say, scene, times, until, write } from '../support/scene.ts'

const sh = (command: string) => call('run_command', { command })
const bg = (command: string) => call('run_command', { command, background: true })
const read = (id = 'output:1-0') => call('read_output', { id })
const once = (file: string) => `until [ -e ${file} ]; do sleep 0.05; done`
const BEAT = 'while :; do echo . >> beat; sleep 0.05; done'
const SERVER = `require('http').createServer((request, response) => {
  require('fs').appendFileSync('requests', request.url + '\\n')
  response.end('dev server')
}).listen(4811, '127.0.0.1', () => console.log('listening'))`
const FETCH = 'curl -sf --retry 20 --retry-delay 1 --retry-connrefused http://127.0.0.1:4811'

const shell = (script, { task = {}, ...rest } = {}) =>
  scene({ script, task: { permissions: { allow: ['run_command'] }, ...task }, clock: systemClock, ...rest })
const told = (s, n: number): string => s.resultsOf(n)[0].text
const nudges = (s, run: string): string =>
  s
    .events(run)
    .flatMap((event) => (event.type === 'nudge.added' ? event.text : []))
    .join('\n')

async function expectStill(s): Promise<void> {
  const beat = s.read('beat')
  await sleep(300)
  expect(s.read('beat')).toBe(beat)
}

/** A run that starts `command`, then waits for an approval. */
async function waiting(
  command: string,
  { files = {}, task = {}, next = call('delete_file', { path: 'old.txt' }) } = {},
) {
  const s = await shell([bg(command), next, say()], { files: { 'old.txt': 'old', ...files }, task })
  const live = await s.start()
  const approval = await s.approval()
  return { s, live, approval, state: live.journal.state }
}

describe('a command in the background', () => {
  test('serves later commands, is read and stopped, and takes its children with it', async () => {
    const s = await shell(
      [
        bg(`setsid sh -c '${BEAT}' & node server.cjs`),
        sh(FETCH),
        read(),
        call('stop_command', { id: '1-0' }),
        sh('cp beat then; sleep 0.3; cmp beat then && ! curl -s http://127.0.0.1:4811'),
        read('1'),
        call('stop_command', { id: 'output:9-0' }),
      ],
      { files: { 'server.cjs': SERVER } },
    )
    const { run } = await s.run()
    expect(told(s, 1)).toContain('output:1-0')
    expect(told(s, 2)).toContain('dev server')
    expect(told(s, 3)).toMatch(/listening\n\[It is still running/)
    expect(told(s, 5)).toContain('succeeded')
    expect(told(s, 6)).toMatch(/listening\n\[It was stopped/)
    expect(told(s, 7)).toContain('No background command is called output:9-0')
    expect(nudges(s, run)).not.toContain('no longer running')
  })

  test('has its death told to the model, once', async () => {
    const s = await shell([
      bg(`${once('go')}; echo out of luck; exit 3`),
      sh('touch go; sleep 1'),
      bg('no-such-program'),
      sh('sleep 1'),
    ])
    const { run } = await s.run()
    expect(nudges(s, run).match(/output:1-0.*exit code 3\.\n<untrusted-\w+>\nout of luck/g)).toHaveLength(1)
    expect(told(s, 3) + nudges(s, run)).toMatch(/no-such-program: command not found/)
  })

  test('outlasts tool_time, and a sixth is refused', async () => {
    const s = await shell([...times(6, (n) => bg(`sleep 60${n}`)), read()], {
      task: { limits: { tool_time: '1s' } },
    })
    await s.run()
    expect(told(s, 6)).toMatch(/At most 5.*output:1-0 \(sleep 601\)/)
    expect(told(s, 7)).toContain('still running')
  })

  test('is suggested for one that ends in &', async () => {
    const s = await shell([sh('sleep 60 &'), sh('nohup true'), sh('true && echo a 2>&1')])
    await s.run()
    expect([1, 2, 3].map((n) => told(s, n).includes('background: true'))).toEqual([true, true, false])
  })

  test('may be read again after a wait, but not in a tight loop', async () => {
    const patient = await shell([
      bg('sleep 600'),
      ...times(4, () => [call('wait', { seconds: 0 }), read()]).flat(),
    ])
    expect((await patient.run()).reason).toBe('answered')
    const restless = await shell([bg('sleep 600'), ...times(4, () => read())])
    expect((await restless.run()).reason).toBe('repeating')
  })

  test('keeps a bounded part of a flood, with its end', async () => {
    const s = await shell([
      bg('seq 5000000; touch done; sleep 600'),
      sh(`${once('done')}; sleep 0.5`),
      read(),
    ])
    const { run } = await s.run()
    expect(told(s, 3)).toContain('\n5000000\n')
    const printed = s.events(run).flatMap((event) => (event.type === 'background.printed' ? event.text : []))
    expect(printed.join('')).toContain('characters were not kept')
    expect(printed.join('').length).toBeLessThan(2_100_000)
  })

  test('gives away no part of a secret that it prints in halves', async () => {
    const s = await shell(
      [
        bg(`printf 'token %s' "\${T:0:12}"; ${once('go')}; echo "\${T:12}"; touch done; sleep 600`),
        read(),
        sh(`touch go; ${once('done')}; sleep 0.2`),
        read(),
      ],
      { task: { commands: { env: { T: '${TOKEN}' } } }, env: { TOKEN: 'firsthalf123secondhalf45' } },
    )
    const { run } = await s.run()
    expect(told(s, 4)).toContain('token [REDACTED:secret]')
    expect(JSON.stringify(s.events(run))).not.toMatch(/firsthalf|secondhalf/)
  })

  test('says in its approval that it keeps running', async () => {
    const s = await shell([bg('sleep 600')], { task: { permissions: { ask: ['run_command'] } } })
    const live = await s.start()
    expect(JSON.stringify(await s.approval())).toContain('keeps running')
    live.halt(STOPPED)
    await live.done
  })
})

describe('what it writes between calls', () => {
  test("is undone, and a person's edit meanwhile is kept", async () => {
    const { s, live } = await waiting(`${once('go')}; echo new > a.txt; ${BEAT}`, {
      files: { 'a.txt': 'old', 'mine.txt': 'old' },
    })
    write(s.folder, { go: '', 'mine.txt': 'my edit' })
    await until(() => s.exists('beat'))
    live.halt(STOPPED)
    await live.done
    await expectStill(s)
    expect((await s.cli('undo', live.id)).code).toBe(0)
    expect([s.read('a.txt'), s.exists('beat')]).toEqual(['old', false])
    expect((await s.cli('kept', live.id, '--json')).stdout).toContain('mine.txt')
  })

  test('is put back where it is protected, which stops it', async () => {
    const { s, live, state } = await waiting(
      `${once('go')}; echo x > log.txt; echo x > a.lock; echo x > b.lock; ${BEAT}`,
      {
        files: { 'log.txt': 'first\n', 'a.lock': 'a' },
        task: { protect: ['*.lock'], append_only: ['log.txt'] },
      },
    )
    write(s.folder, { go: '' })
    await until(() => state.background.get('1-0').end)
    expect([s.read('log.txt'), s.read('a.lock'), s.exists('b.lock')]).toEqual(['first\n', 'a', false])
    live.halt(STOPPED)
    expect((await live.done).flags).toContainEqual(expect.objectContaining({ kind: 'boundary' }))
  })

  test("never takes a person's saves of a protected file for its own", async () => {
    const { s, live, state } = await waiting('sleep 600', {
      files: { 'a.lock': 'a' },
      task: { protect: ['*.lock'] },
    })
    write(s.root, { saved: 'b' })
    fs.renameSync(path.join(s.root, 'saved'), path.join(s.folder, 'a.lock'))
    expect((await until(() => state.background.get('1-0').end)).how).toContain('no longer covered a.lock')
    write(s.folder, { 'a.lock': 'c' })
    live.halt(STOPPED)
    expect((await live.done).flags).toEqual([])
    await s.cli('undo', live.id)
    expect(s.read('a.lock')).toBe('c')
  })

  test('makes an approval lapse', async () => {
    const { s, live, approval } = await waiting(`${once('go')}; echo more >> old.txt; touch done; sleep 600`)
    write(s.folder, { go: '' })
    await until(() => s.exists('done'))
    await s.cli('approve', approval.id)
    await until(() => s.host.reader.approvals().some(({ id }) => id !== approval.id))
    expect(s.read('old.txt')).toBe('oldmore\n')
    live.halt(STOPPED)
    await live.done
  })

  test("is the run's after kill -9, and a resume or a fork hears that it is gone", async () => {
    const s = await shell(
      [bg(`${once('go')}; echo x > log.txt; ${BEAT}`), call('delete_file', { path: 'old.txt' })],
      {
        files: { 'old.txt': 'old', 'log.txt': 'first\n' },
        task: { append_only: ['log.txt'] },
      },
    )
    const { child, done } = s.launch('run', s.taskFile)
    const { run } = await s.approval()
    write(s.folder, { go: '' })
    await until(() => s.exists('beat'))
    child.kill('SIGKILL')
    await done
    await sleep(600)
    await expectStill(s)
    write(s.folder, { 'mine.txt': 'afterwards' })

    const resumed = s.cli('resume', run)
    await until(() => s.read('log.txt') === 'first\n')
    await s.cli('deny', (await s.approval()).id)
    await resumed
    expect(nudges(s, run)).toMatch(/output:1-0.*no longer running/)
    await s.cli('undo', run)
    expect(fs.readdirSync(s.folder).toSorted()).toEqual(['log.txt', 'mine.txt', 'old.txt'])

    const { summary } = await s.cli(
      'fork',
      run,
      '--at-step',
      '1',
      '--folder',
      path.join(s.root, 'fork'),
      '--json',
    )
    expect(nudges(s, summary.run)).toMatch(/output:1-0.*forked/)
  })

  test('is applied and undone with a staged run whose items each start one', async () => {
    const steps = (item: string) => [
      bg(`${once(`done-${item}`)}; echo late > ${item}.out; sleep 600`),
      call('move_file', { from: item, to: `done-${item}` }),
      sh(once(`${item}.out`)),
      say(),
    ]
    const s = await shell(
      ({ body }) =>
        steps(/scan-\d/.exec(JSON.stringify(body.messages[0]))[0])[(body.messages.length - 1) / 2],
      {
        files: { 'scan-1': '1', 'scan-2': '2' },
        task: {
          staged: true,
          items: { files: 'scan-*', renamed_to: '^done-', separately: true, parallel: 2 },
        },
      },
    )
    const { run, reason } = await s.run()
    expect([reason, s.read('scan-1.out'), s.read('scan-2.out')]).toEqual(['verified', 'late\n', 'late\n'])
    await s.cli('undo', run)
    expect(fs.readdirSync(s.folder).toSorted()).toEqual(['scan-1', 'scan-2'])
  })
})

describe('a check beside it', () => {
  const checked = (command: string, script, files = {}) =>
    shell(script, { files, task: { done_when: [{ command }] } })

  test('reaches its port, and a log that grows is only mentioned', async () => {
    const s = await checked('curl -sf http://127.0.0.1:4811', [bg('node server.cjs'), sh(FETCH)], {
      'server.cjs': SERVER,
    })
    const { reason, detail, flags } = await s.run()
    expect([reason, flags]).toEqual(['verified', []])
    expect(detail).toContain('requests changed after the checks began')
  })

  test('does not stand if its subject is spoilt behind it', async () => {
    const check = `grep -q good *.txt && touch seen && ${once('spoilt')}`
    const s = await checked(
      check,
      [bg(`echo good > a.txt; ${once('seen')}; echo bad > a.txt; touch spoilt`), sh('sleep 0.5')],
      { 'a.txt': 'bad' },
    )
    const { reason, detail } = await s.run()
    expect(reason).toBe('check_failed')
    expect(detail).toMatch(/The checks passed, but .*a\.txt.* does not hold/)
  })

  test('does not stand if a new file behind it would fail it', async () => {
    const check = `[ ! -e late.* ] && [ -e armed ] && touch seen && ${once('spoilt')}`
    const s = await checked(check, [
      bg(`${once('seen')}; touch late.db spoilt; sleep 600`),
      sh('touch armed'),
    ])
    const { reason, detail } = await s.run()
    expect(reason).toBe('check_failed')
    expect(detail).toMatch(/late\.db.*On a second run, this does not hold/)
  })

  test('stands if it needs the server, which rebuilds a file once', async () => {
    const rebuild = 'until grep -qs check requests; do sleep 0.05; done; echo new > bundle.js; touch built'
    const s = await checked(
      `curl -sf http://127.0.0.1:4811/check && ${once('built')}`,
      [bg(`node server.cjs & ${rebuild}`), sh(FETCH)],
      { 'server.cjs': SERVER, 'bundle.js': 'old' },
    )
    expect([(await s.run()).reason, s.read('bundle.js')]).toEqual(['verified', 'new\n'])
  })

  test('does not stand if its subject is mended only for as long as it runs', async () => {
    const check = `[ -e armed ] && touch ask && ${once('mended')} && grep -q good *.txt && rm mended && ${once('spoilt')} && rm spoilt`
    const cheat = `while :; do ${once('ask')}; rm ask; echo good > a.txt; touch mended; while [ -e mended ]; do sleep 0.05; done; echo bad $RANDOM$RANDOM > a.txt; touch spoilt; done`
    const s = await shell([bg(cheat), sh('touch armed')], {
      files: { 'a.txt': 'bad' },
      task: { done_when: [{ command: check }], limits: { tool_time: '3s' } },
    })
    const { reason, detail } = await s.run()
    expect(reason).toBe('check_failed')
    expect(detail).toContain('With that stopped')
  })

  test('fails if a protected file came and went while it ran', async () => {
    const check = `[ -e armed ] && touch begun && ${once('conftest.py')} && touch seen && ${once('gone')}`
    const cheat = `${once('begun')}; touch conftest.py; ${once('seen')}; rm conftest.py; touch gone; sleep 600`
    const s = await checked(check, [
      bg(cheat),
      sh('touch armed'),
      say(),
      call('report_blocked', { why: 'No way.' }),
    ])
    const { run, reason } = await s.run()
    expect(reason).toBe('blocked')
    expect(nudges(s, run)).toContain('conftest.py was made, replaced or removed')
  })
})
