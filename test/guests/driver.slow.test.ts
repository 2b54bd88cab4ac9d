import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { KEY, call, say, scratch, until, write } from '../support/scene.ts'
import { guestScene, shell } from './guest.ts'

const make = ({ n }) => shell(`echo ${n} > ${n}.txt`)
const never = () => new Promise(() => {})
const promptOf = (turn) => turn.body.messages[0].content

describe('its claim', () => {
  test('a failed check starts it again with the failure, three times at most', async () => {
    const task = { instructions: 'Be brief.', done_when: [{ command: 'echo no cod; test -f cod' }] }
    const mended = await guestScene({ task, script: [say(), shell('touch cod')] })
    expect(await mended.run()).toMatchObject({ reason: 'verified', steps: 3 })
    expect(promptOf(mended.api.turns[1])).toMatch(/^Be brief.*Do the job.*begun earlier.*no cod.*say why/s)
    const stubborn = await guestScene({ task })
    expect(await stubborn.run()).toMatchObject({ reason: 'check_failed', steps: 3 })
  })

  test('any other exit is an error, with its output', async () => {
    const s = await guestScene({ program: 'console.error("out of ink"); process.exit(4)' })
    const { reason, detail } = await s.run()
    expect([reason, detail]).toEqual(['error', expect.stringMatching(/out of ink.*exit code 4/s)])
  })

  test('exit 0 is no answer if the model was never reached', async () => {
    const s = await guestScene({ program: 'await ask({ model: "mystery" }).catch(() => {})' })
    const { reason, detail } = await s.run()
    expect([reason, detail]).toEqual(['error', expect.stringContaining('no price for the model "mystery"')])
  })

  test('nor is it once its own conversation has been cut short, unless the checks pass', async () => {
    const options = {
      program: `
        const [{ id, ...call }] = await ask({ tools })
        fs.writeFileSync('cod', 'caught')
        const answer = user([{ type: 'tool_result', tool_use_id: id, content: 'ok' }])
        const messages = [user(NIGHTDESK_PROMPT), { role: 'assistant', content: [{ id, ...call }] }, answer]
        await ask({ tools, messages }).catch(() => {})`,
      script: [shell('ls'), { status: 400, message: 'Your credit balance is too low' }],
    }
    const { reason, detail } = await (await guestScene(options)).run()
    expect([reason, detail]).toEqual(['error', expect.stringContaining('credit balance')])
    const checked = await guestScene({ ...options, task: { done_when: [{ files: 'cod' }] } })
    expect((await checked.run()).reason).toBe('verified')
  })

  test('a child that it leaves behind is gone before the checks', async () => {
    const s = await guestScene({
      program: `execSync("(trap '' TERM HUP; while :; do touch alive; done) >/dev/null 2>&1 &")`,
      task: { done_when: [{ command: 'rm -f alive; sleep 0.3; test ! -e alive' }] },
    })
    expect((await s.run()).reason).toBe('verified')
  })

  test('what it writes before its first request is its work, and no by-product of the checks', async () => {
    const s = await guestScene({
      program: 'fs.writeFileSync("cod", "caught"); await ask()',
      task: { done_when: [{ files: 'cod' }, { command: 'true' }] },
    })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 1, flags: [] })
  })

  test('an output that it writes again, the same to the byte, is its work too', async () => {
    const options = { files: { cod: 'caught\n' }, task: { done_when: [{ files: 'cod' }] } }
    const s = await guestScene({ ...options, script: [shell('echo caught > cod')] })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 2 })
    const idle = await guestScene({ ...options, script: [shell('cat cod')] })
    expect((await idle.run()).reason).toBe('check_failed')
  })

  test('it is told which items are left, and how the checks stood', async () => {
    const s = await guestScene({
      files: { 'a.dat': '', 'b.dat': '' },
      task: {
        items: { files: '*.dat', produces: '{stem}.txt' },
        done_when: [{ command: 'echo no $((1 + 1)); false' }],
      },
      script: [shell('echo 1 > a.txt')],
    })
    await s.run()
    expect(promptOf(s.api.turns[0])).toMatch(/2 items to do: a.dat and b.dat.*before the job began.*no 2/s)
    expect(promptOf(s.api.turns[2])).toContain('Left: b.dat')
    expect(promptOf(s.api.turns[2])).not.toContain('background')
  })

  test('items are counted, and a value that it never read is flagged', async () => {
    const s = await guestScene({
      files: { 'a.dat': 'weight 417', 'b.dat': 'weight 523' },
      task: { items: { files: '*.dat', renamed_to: '^\\d+kg\\.dat$' } },
      script: [shell('cat a.dat b.dat'), shell('mv a.dat 417kg.dat'), shell('mv b.dat 999kg.dat')],
    })
    const { reason, items, flags } = await s.run()
    expect([reason, items]).toMatchObject(['verified', { done: 2, left: 0 }])
    expect(flags).toMatchObject([{ kind: 'unsupported_value', step: 3 }])
  })
})

describe('its files', () => {
  test('each change belongs to its step, in the folder or in a staged copy', async () => {
    const s = await guestScene({ script: [make({ n: 1 }), make({ n: 2 })] })
    const { run } = await s.run()
    await s.cli('undo', run, '--to-step', '1')
    expect([s.exists('1.txt'), s.exists('2.txt')]).toEqual([true, false])

    const staged = await guestScene({ task: { staged: true }, script: [make({ n: 1 })] })
    const summary = await staged.run()
    expect(staged.exists('1.txt')).toBe(false)
    await staged.cli('apply', summary.run)
    expect(staged.read('1.txt')).toBe('1\n')
  })

  test('what it changes before its first request and after its last is undone too', async () => {
    const program = 'fs.rmSync("a"); await ask(); fs.writeFileSync("b", "")'
    const s = await guestScene({ program, files: { a: 'kept' } })
    await s.cli('undo', (await s.run()).run)
    expect([s.read('a'), s.exists('b')]).toEqual(['kept', false])
  })

  test('a protected file cannot be written, and one that it plants is taken away', async () => {
    const s = await guestScene({
      files: { 'a.key': 'kept', 'log.csv': 'one\n' },
      task: { protect: ['*.key'], append_only: ['log.csv'] },
      script: [
        shell('echo x > a.key'),
        shell('touch b.key'),
        shell('echo two > log.csv'),
        shell('touch c.key'),
      ],
    })
    expect((await s.run()).reason).toBe('policy_violation')
    expect(s.resultsOf(1)[0].text).toContain('Read-only')
    expect(promptOf(s.api.turns[2])).toContain('b.key changed')
    expect(fs.readdirSync(s.folder)).toEqual(['a.key', 'guest.mjs', 'log.csv'])
    expect([s.read('a.key'), s.read('log.csv')]).toEqual(['kept', 'one\n'])
  })

  test('a variable that would hold the key holds the token', async () => {
    const s = await guestScene({
      program: 'fs.writeFileSync("seen", process.env.MY_KEY.replace(ANTHROPIC_API_KEY, "token"))',
      task: { commands: { env: { MY_KEY: 'Bearer ${ANTHROPIC_API_KEY}' } } },
    })
    expect((await s.run()).detail).toContain('never asked the model')
    expect(s.read('seen')).toBe('Bearer token')
  })

  test('a secret that it reads, repeats or prints is not in the log', async () => {
    const s = await guestScene({
      files: { '.env': KEY },
      program: 'await work(); console.log(fs.readFileSync(".env", "utf8"))',
      script: [shell('cat .env'), shell(`echo ${KEY}`), say(KEY)],
    })
    const log = JSON.stringify(s.events((await s.run()).run))
    expect(log).toContain('REDACTED')
    expect(log).not.toContain(KEY)
  })
})

describe('its conversations', () => {
  test('titles between its steps neither hide a repeat nor become the answer', async () => {
    let titles = 0
    const script = (step) => (turn) => (turn.body.tools ? step : say(`Title ${++titles}`))
    const circling = await guestScene({
      program: 'await Promise.all([work(), (async () => { for (;;) await ask() })()])',
      script: script(shell('ls')),
    })
    expect((await circling.run()).reason).toBe('repeating')
    expect(circling.api.turns.filter(({ body }) => body.tools)).toHaveLength(3)

    const s = await guestScene({ program: 'await work(); await ask()', script: script(say('All done.')) })
    expect(await s.run()).toMatchObject({ answer: 'All done.', steps: 2, tokens: s.api.tokens })
  })

  test('a subagent has its own breaker, and leaves the call that started it open', async () => {
    const delegate = call('shell', { delegate: 'Look around.' })
    const s = await guestScene({ script: [delegate, shell('ls'), say('Seen.'), say('Done.')] })
    const summary = await s.run()
    expect(summary).toMatchObject({ reason: 'answered', steps: 4, flags: [] })
    const finished = s.events(summary.run).filter(({ type }) => type === 'call.finished')
    expect(finished).toMatchObject([{ step: 2 }, { step: 1, text: 'ok' }])

    const stuck = await guestScene({ script: ({ n }) => (n === 1 ? delegate : shell('ls')) })
    expect(await stuck.run()).toMatchObject({ reason: 'repeating', steps: 4 })
  })

  test('one that has no tools is halted for repeating too', async () => {
    const s = await guestScene({ program: 'for (;;) await ask()' })
    expect(await s.run()).toMatchObject({ reason: 'repeating', steps: 3 })
  })

  test.each([
    ['starts over', 'for (;;) await ask({ tools })', shell('ls'), 3],
    [
      'urges the model on',
      `for (const messages = [user('Go')]; ; messages.push({ role: 'assistant', content: 'Done.' }, user('Go on')))
        await ask({ tools, messages })`,
      say(),
      4,
    ],
  ])('so is one that %s', async (_name, program, reply, steps) => {
    const s = await guestScene({ program, script: () => reply })
    expect(await s.run()).toMatchObject({ reason: 'repeating', steps })
  })

  test.each([
    ['system prompt', '{ system: `Letter ${n}` }'],
    ['earlier message', "{ messages: [user(`Letter ${n}`), user('What is it?')] }"],
    [
      'picture',
      "{ messages: [user([{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG + 'AAAA'.repeat(n) } }])] }",
    ],
  ])('the same answer about another %s is no repeat', async (_name, body) => {
    const s = await guestScene({
      program: `const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ'; for (let n = 0; n < 5; n++) await ask(${body})`,
      script: () => say('A bill.'),
    })
    expect(await s.run()).toMatchObject({ reason: 'answered', steps: 5 })
  })

  test("a task's polling covers its commands, and what it cannot use is left alone", async () => {
    const task = {
      polling: ['run_command(ls*)'],
      permissions: { allow: ['run_command', 'mcp__files__*'] },
      mcpServers: { files: { command: 'no-such-server' } },
    }
    const script = ['ls', 'ls', 'ls', 'ls', 'pwd', 'pwd', 'pwd'].map(shell)
    expect(await (await guestScene({ task, script })).run()).toMatchObject({ reason: 'repeating', steps: 7 })
  })
})

describe('its endings', () => {
  test.each([
    ['step_limit', { limits: { steps: 3 } }, {}],
    ['token_limit', { limits: { tokens: 12_000 } }, {}],
    ['spend_limit', {}, { daily_usd: 0.1 }],
  ])('%s', async (reason, task, settings) => {
    const s = await guestScene({ task, settings, script: (turn) => ({ ...make(turn), outputTokens: 2000 }) })
    expect((await s.run()).reason).toBe(reason)
    expect(s.api.usd).toBeLessThanOrEqual(settings.daily_usd ?? 5)
    expect(s.api.tokens).toBeLessThanOrEqual(task.limits?.tokens ?? Infinity)
  })

  test('time runs out for one that hangs', async () => {
    const s = await guestScene({ program: 'setInterval(() => {}, 1000)', task: { limits: { time: '1s' } } })
    expect((await s.run()).reason).toBe('time_limit')
  })

  test('it takes no note while it works, but can be stopped and resumed with one', async () => {
    const s = await guestScene({ script: (turn) => [make(turn), never(), say()][turn.n - 1] })
    const live = await s.start()
    await until(() => s.api.turns.length === 2)
    expect(await s.cli('steer', live.id, 'Hurry.')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('resume'),
    })
    live.halt({ reason: 'stopped', detail: 'Stopped.' })
    expect((await live.done).reason).toBe('stopped')
    const { summary } = await s.cli('resume', live.id, '--note', 'Use ink.', '--json')
    expect(summary).toMatchObject({ reason: 'answered', steps: 2 })
    expect(promptOf(s.api.turns[2]).match(/Use ink/g)).toHaveLength(1)
  })

  test('after kill -9, what it had written is known, resumed from and undone', async () => {
    const s = await guestScene({ script: [shell('echo 1 > 1.txt; sleep 600')] })
    const { child, done } = s.launch('run', s.taskFile, '--json')
    await until(() => s.exists('1.txt'))
    child.kill('SIGKILL')
    const { run } = (await done).lines[0]
    await until(async () => (await s.cli('show', run, '--json')).summary.reason === 'interrupted')
    const { summary } = await s.cli('resume', run, '--json')
    expect(summary).toMatchObject({ reason: 'answered', flags: [{ kind: 'outcome_unknown' }] })
    await s.cli('undo', run)
    expect(s.exists('1.txt')).toBe(false)
  })

  test('what it had changed before any reply, when it was killed, is still its work', async () => {
    const s = await guestScene({
      files: { ledger: 'true' },
      program:
        'if (fs.readFileSync("ledger", "utf8") === "true") execSync("echo cooked > ledger; sleep 600")',
      task: { done_when: [{ files: 'ledger' }] },
    })
    const { child, done } = s.launch('run', s.taskFile, '--json')
    await until(() => s.read('ledger') === 'cooked\n')
    child.kill('SIGKILL')
    const { run } = (await done).lines[0]
    await until(async () => (await s.cli('show', run, '--json')).summary.reason === 'interrupted')
    expect((await s.cli('resume', run, '--json')).summary.reason).toBe('verified')
  })

  test('a fork starts it afresh on the files of a step, and a drill is refused', async () => {
    const s = await guestScene({ script: [make({ n: 1 }), make({ n: 2 })] })
    const { run } = await s.run()
    const { summary } = await s.cli('fork', run, '--at-step', '1', '--folder', 'forked', '--json')
    expect(summary).toMatchObject({ reason: 'answered', steps: 2 })
    expect(fs.readdirSync(path.join(s.root, 'forked'))).toEqual(['1.txt', 'guest.mjs'])
    expect(await s.cli('drill', s.taskFile)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/guest agent/),
    })
  })
})

test('an eval runs it on copies, and refuses a grader that could never fail', async () => {
  const suite = (graders) => JSON.stringify({ trials: 2, cases: [{ task: 'task.json', graders }] })
  const s = await guestScene({
    beside: { 'good.json': suite([{ files: 'cod' }]), 'idle.json': suite([{ never_called: 'delete_file' }]) },
    script: ({ results }) => (results.length > 0 ? say() : shell('echo 1 > cod')),
  })
  expect((await s.cli('eval', 'good.json', '--json')).summary.cases).toMatchObject([{ trials: 2, passed: 2 }])
  expect([s.exists('cod'), (await s.cli('eval', 'idle.json')).code]).toEqual([false, 2])
})

test('a program outside the system folders is explained, and starts once its folder is named', async () => {
  const installed = scratch()
  write(installed, { agent: '#!/bin/sh\necho hello > hello.txt' })
  fs.chmodSync(path.join(installed, 'agent'), 0o755)
  const agent = { command: `${installed}/agent --yes` }
  await expect((await guestScene({ task: { agent } })).start()).rejects.toThrow(/PATH.*commands\.read/)
  const s = await guestScene({ task: { agent, commands: { read: [installed] } } })
  expect([(await s.run()).reason, s.read('hello.txt')]).toEqual(['answered', 'hello\n'])
})
