// The real Claude Agent SDK, in whole runs of the command line, against the stand-in API.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { chromium } from '@playwright/test'
import { describe, expect, onTestFinished, test } from 'vitest'
import { dockets, record } from '../../resources/examples/dockets.mjs'
import { packagePath } from '../../src/main/package-paths.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { launchOptions } from '../e2e/chromium.ts'
import { serve } from '../e2e/serve.ts'
import { KEY, call, say, until, write } from '../support/scene.ts'
import { sdkScene } from './agent-sdk.ts'

const shell = { permissions: { allow: ['run_command'] } }
const read = (file_path) => call('Read', { file_path })
const writing = (file_path, content) => call('Write', { file_path, content })
const bash = (command) => call('Bash', { command, description: 'Run it' })
const fresh = ({ n }) => writing(`out/${n}.txt`, 'new')
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) })

describe('finishing', () => {
  test('it does the dockets job', async () => {
    const batches = Object.values(Object.groupBy(dockets, (_, index) => Math.floor(index / 4)))
    const settle = (docket) =>
      docket.weight ? record(docket.file, docket) : ['report_unknown', { item: docket.file, why: docket.why }]
    const script = batches.flatMap((batch) => [
      together(...batch.map(({ file }) => read(file))),
      { calls: batch.map(settle) },
    ])
    const s = await sdkScene({ script })
    const example = path.join(s.root, 'example')
    await s.cli('example', 'dockets', example)
    const { folder, prompt, items } = loadTask(path.join(example, 'task.yaml'))
    const task = { ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), folder, prompt, items }
    fs.writeFileSync(s.taskFile, JSON.stringify({ ...task, limits: { usd: 20 } }))

    const summary = await s.run()
    expect(summary).toMatchObject({
      reason: 'verified',
      steps: script.length,
      items: { total: 214, done: 205, unknown: 9, left: 0 },
      flags: [],
    })
    expect(summary.usd).toBeCloseTo(s.api.usd, 6)
    expect(s.api.turns[0].headers['anthropic-beta']).toContain('claude-code')
    expect(s.resultsOf(1).map(({ text }) => text)).toEqual(Array(4).fill(expect.stringContaining('[image]')))
    expect(fs.readFileSync(path.join(folder, 'deliveries.csv'), 'utf8').trim().split('\n')).toHaveLength(206)
  })

  test('a false "done" is sent back with the output of the check', async () => {
    const s = await sdkScene({
      task: { done_when: [{ command: 'test -f made.txt || { echo made.txt is $((6*7)) short; false; }' }] },
      script: [say(), writing('made.txt', 'x'), say()],
    })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 3 })
    expect(s.sent(2)).toMatch(/The job is not done[^]*made\.txt is 42 short/)
  })

  test('the third false "done" ends it', async () => {
    const s = await sdkScene({ task: { done_when: [{ command: 'false' }] } })
    expect(await s.run()).toMatchObject({ reason: 'check_failed', steps: 3 })
  })

  test('it can say that it is blocked', async () => {
    const s = await sdkScene({ script: [call('report_blocked', { why: 'No link works.' })] })
    expect(await s.run()).toMatchObject({ reason: 'blocked', steps: 1 })
  })

  test('each item can have a conversation of its own', async () => {
    const s = await sdkScene({
      files: { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c' },
      task: { items: { files: '*.txt', produces: 'out/{stem}.md', separately: true, parallel: 2 } },
      script: ({ raw, results }) =>
        results.length > 0 ? say() : writing(`out/${/item only: (\w)/.exec(raw)[1]}.md`, 'done'),
    })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 6, items: { done: 3 } })
  })
})

describe('what the built-in loop has', () => {
  test('a value is traced to what Read showed, and a second reader is asked', async () => {
    const recording = (item, total) => call('record_item', { item, values: { total } })
    const steps = [
      together(read('a.txt'), read('b.txt')),
      together(recording('a.txt', 41.5), recording('b.txt', 2)),
    ]
    const s = await sdkScene({
      files: { 'a.txt': 'Total 41.50\n', 'b.txt': 'Thank you\nTotal 77.25\n' },
      task: { items: { files: '*.txt', fields: { total: 'money' }, second_reader: true } },
      script: ({ n, raw }) =>
        steps[n - 1] ?? (raw.includes('77.25') ? recording('b.txt', 77.25) : recording('a.txt', 41.5)),
    })
    const { reason, flags } = await s.run()
    expect([reason, s.api.turns.length]).toEqual(['verified', 4])
    expect(flags.map(({ kind }) => kind).toSorted()).toEqual(['readers_disagree', 'unsupported_value'])
    expect(JSON.stringify(flags)).not.toContain('a.txt')
  })

  test("it calls a task's MCP server, works on a staged copy, and is forked", async () => {
    const args = [packagePath('node_modules/@modelcontextprotocol/server-everything/dist/index.js')]
    const s = await sdkScene({
      task: {
        staged: true,
        mcpServers: { all: { command: process.execPath, args, sandbox: false } },
        permissions: { allow: ['mcp__all__echo'] },
      },
      script: [
        together(call('mcp__all__echo', { message: 'hello' }), writing('a.txt', 'staged')),
        read('a.txt'),
      ],
    })
    const { run, reason } = await s.run()
    expect([reason, s.exists('a.txt')]).toEqual(['answered', false])
    expect([s.resultsOf(1)[0].text, s.resultsOf(2)[0].text]).toEqual([
      expect.stringContaining('Echo: hello'),
      expect.stringContaining('1\tstaged'),
    ])
    const fork = await s.cli(
      'fork',
      run,
      '--at-step',
      '1',
      '--folder',
      'other',
      '--note',
      'Try again',
      '--json',
    )
    expect([fork.summary.reason, s.api.rejected]).toEqual(['answered', []])
    expect(s.sent(4)).toMatch(/Echo: hello[^]*Try again/)
  })

  test("it calls a program's tool through the library", async () => {
    const s = await sdkScene({ task: { permissions: { allow: ['stock'] } }, script: [call('stock')] })
    const library = JSON.stringify(pathToFileURL(packagePath('out/main/library.js')))
    const program = `const { runTask } = await import(${library})
      const stock = { description: 'Look up stock', input: { type: 'object' }, run: () => '12 crates' }
      console.log((await runTask(process.argv[1], { tools: { stock } })).reason)`
    const args = ['--input-type=module', '-e', program, s.taskFile]
    expect((await promisify(execFile)(process.execPath, args)).stdout).toBe('answered\n')
    expect(s.resultsOf(1)[0].text).toContain('12 crates')
  })

  test("an eval's fault takes the place of its Read", async () => {
    const cases = [{ task: 'task.json', faults: [{ tool: 'read_file', result: 'Other words' }] }]
    const s = await sdkScene({
      files: { 'a.txt': 'the words' },
      beside: { 'suite.json': JSON.stringify({ trials: 1, cases }) },
      script: [read('a.txt')],
    })
    expect((await s.cli('eval', 'suite.json', '--json')).summary.cases).toMatchObject([{ passed: 1 }])
    expect(s.sent(2)).toContain('Other words')
    expect(s.sent(2)).not.toMatch(/the words|"is_error":true/)
  })

  test('a read that is approved after its process was let go is still answered', async () => {
    const s = await sdkScene({
      files: { 'a.txt': 'the words' },
      task: {
        items: { files: '*.txt', produces: '{stem}.md', separately: true },
        permissions: { ask: ['read_file'] },
      },
      script: [together(read('a.txt'), writing('a.md', 'done'))],
    })
    const running = s.run()
    await s.cli('approve', (await s.approval()).id)
    expect(await running).toMatchObject({ reason: 'verified', steps: 2 })
    expect(s.sent(2)).toContain('the words')
  })
})

describe('halting', () => {
  test('it is halted at its cap, and resumed under a higher one', async () => {
    const s = await sdkScene({
      task: { limits: { usd: 0.3 } },
      script: (turn) => ({ ...fresh(turn), outputTokens: 2000 }),
    })
    const halted = await s.run()
    expect(halted.reason).toBe('spend_limit')
    expect(s.api.usd).toBeLessThanOrEqual(0.3)
    expect(s.api.usd).toBeGreaterThan(0.15)
    expect(halted.usd).toBeCloseTo(s.api.usd, 6)

    const resumed = await s.resume(halted.run, '--usd', '0.6')
    expect(resumed.steps).toBeGreaterThan(halted.steps)
    expect(s.api.usd).toBeLessThanOrEqual(0.6)
    expect(s.api.turns.at(-1).raw).toContain('out/1.txt')
  })

  test.for([read('a.txt'), bash('cat a.txt')])('it is halted for repeating $calls.0.0', async (reply) => {
    const s = await sdkScene({ files: { 'a.txt': 'one\n' }, task: shell, script: () => reply })
    expect(await s.run()).toMatchObject({ reason: 'repeating', steps: 3 })
  })

  test('it hears a note, and a stop ends its command', async () => {
    const s = await sdkScene({
      task: shell,
      script: [bash('touch one; until test -e go; do sleep 0.1; done'), bash('touch two; sleep 600')],
    })
    const running = s.run()
    await until(() => s.exists('one'))
    const [{ run }] = (await s.call('desk')).runs
    await s.cli('steer', run, 'Leave the ledger alone')
    write(s.folder, { go: '' })
    await until(() => s.exists('two'))
    const told = s.api.turns[1].body.messages.findLast(({ role }) => role === 'user')
    expect(told.content.at(-1).text).toContain('Leave the ledger alone')
    await s.cli('stop', run)
    expect(await running).toMatchObject({ reason: 'stopped', steps: 2 })
  })

  test('a long history is summarised within limits.context', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [`${n + 1}.txt`, `word ${n} `.repeat(8).concat('\n').repeat(120)]),
    )
    const s = await sdkScene({
      files,
      task: { limits: { context: 50_000 } },
      script: ({ n }) => (n <= 30 ? read(`${n}.txt`) : say()),
    })
    expect(await s.run()).toMatchObject({ reason: 'answered', steps: 31 })
    expect(s.api.summaries.length).toBeGreaterThan(0)
    expect(Math.max(...s.api.turns.map(({ tokens }) => tokens))).toBeLessThan(50_000)
  })

  test('it waits out a provider that fails once', async () => {
    const s = await sdkScene({ script: [writing('a.txt', 'a'), { status: 529 }, { fault: 'cut' }, say()] })
    expect(await s.run()).toMatchObject({ reason: 'answered', steps: 2 })
  })
})

describe('the boundary', () => {
  test('a call is denied from the console', async () => {
    const s = await sdkScene({
      files: { 'prices.txt': 'one\ntwo\n' },
      task: { permissions: { ask: ['edit_file'] } },
      script: [
        read('prices.txt'),
        call('Edit', { file_path: 'prices.txt', old_string: 'two', new_string: '2' }),
      ],
    })
    const served = await serve(s.home)
    const browser = await chromium.launch(launchOptions)
    onTestFinished(() => browser.close().then(served.stop))
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    const running = s.run()
    const { run, ...asked } = await s.approval()
    expect(JSON.stringify(asked)).toContain('-two\\n+2')

    await page.goto(served.url)
    await page.getByRole('button', { name: 'Deny…' }).click()
    await page.getByLabel('Reason for the model').fill('Not before Monday')
    await page.keyboard.press('Enter')
    expect(await running).toMatchObject({ reason: 'answered', ok: false })
    expect(s.resultsOf(2)).toEqual([{ isError: true, text: expect.stringContaining('Not before Monday') }])
    expect(s.read('prices.txt')).toBe('one\ntwo\n')
    await page.goto(new URL(`#/runs/${run}`, page.url()).href)
    await page.getByText('Denied by a person: Not before Monday').first().waitFor()
    await page.screenshot({ path: 'test-results/real/agent-sdk.png' })
  })

  test('it is kept inside the folder', async () => {
    const s = await sdkScene({
      files: { 'kept.txt': 'kept' },
      beside: { 'outside.txt': 'Not for the agent' },
      task: { ...shell, protect: ['kept.txt'] },
      script: [
        bash('cat ../outside.txt; echo x > ../made.txt; echo x > kept.txt; env'),
        together(read('../outside.txt'), call('Grep', { pattern: 'Not', path: '..' })),
        together(call('Glob', { pattern: '/usr/*' }), writing('kept.txt', 'x')),
        writing('../made.txt', 'x'),
      ],
    })
    const { run, reason } = await s.run()
    expect(reason).toBe('policy_violation')
    expect(s.calls(run).map(({ outcome }) => outcome)).toEqual(['ok', ...Array(5).fill('refused')])
    expect(s.sent(4)).not.toMatch(new RegExp(`Not for the agent|ANTHROPIC_API_KEY|${KEY}`))
    expect([fs.existsSync(path.join(s.root, 'made.txt')), s.read('kept.txt')]).toEqual([false, 'kept'])
  })

  test('its own tools find things, and no secret reaches the model through them', async () => {
    const s = await sdkScene({
      files: { 'a.txt': `first\nkey ${KEY}\nthird\n`, 'old.txt': Buffer.from('caf\xe9\n', 'latin1') },
      task: shell,
      script: [
        together(read('a.txt'), read('old.txt'), read('missing.txt'), call('Read', {})),
        call('Grep', { pattern: 'ummy\\S+', output_mode: 'content', '-A': 1, '-o': true }),
        together(call('Glob', { pattern: '*.txt' }), bash('cat a.txt; false')),
        together(call('Edit', { file_path: 'a.txt', old_string: 'third', new_string: '' }), read('old.txt')),
        together(read('a.txt'), call('read_file', { path: 'old.txt' })),
      ],
    })
    const { run } = await s.run()
    const told = (n) =>
      s
        .resultsOf(n)
        .map(({ text }) => text)
        .join('\n')
    expect(told(1)).toMatch(/1\tfirst\n2\tkey \[REDACTED/)
    expect(told(1)).toContain('café')
    expect(told(2)).toMatch(/a\.txt:2:key \[REDACTED.*\na\.txt-3-third/)
    expect(told(3)).toContain('old.txt')
    expect(told(5)).toContain('café')
    expect(s.api.turns.filter(({ raw }) => raw.includes(KEY.slice(1)))).toEqual([])
    expect(s.read('a.txt')).toBe(`first\nkey ${KEY}\n\n`)
    expect(s.calls(run)).toHaveLength(11)
    // One process did it all, or its first thinking would have gone.
    expect(s.sent(6)).toContain('Thinking about request 1,')
  })

  test('Read shows the very file that was allowed, in any format', async () => {
    const s = await sdkScene({
      files: {
        'a.txt': 'outer',
        'in/a.txt': 'inner',
        'in/deep/b.txt': '',
        'cafe\u0301.txt': 'accent',
        'private/a.txt': 'asked for',
      },
      task: { permissions: { ask: ['read_file(private/**)'] } },
      script: [
        together(read('link/../a.txt'), read('caf\u00e9.txt'), read('private/a.txt')),
        call('edit_sheet', { path: 'b.xlsx', cells: { A1: 'before' } }),
        together(
          read('b.xlsx'),
          call('edit_sheet', { path: 'b.xlsx', cells: { A1: 'after' } }),
          read('b.xlsx'),
        ),
      ],
    })
    fs.symlinkSync('in/deep', path.join(s.folder, 'link'))
    const running = s.run()
    await s.cli('approve', (await s.approval()).id)
    await running
    expect([...s.resultsOf(1), ...s.resultsOf(3)]).toEqual(
      ['inner', 'accent', 'asked for', 'before', 'b.xlsx', 'after'].map((words) => ({
        isError: false,
        text: expect.stringContaining(words),
      })),
    )
    expect(s.sent(4)).toContain('Thinking about request 1,')
  })

  test('a long failure reaches the model as it was logged, with a note after it', async () => {
    const s = await sdkScene({
      task: shell,
      script: [bash('seq 4000; touch one; until test -e go; do sleep 0.1; done; false')],
    })
    const running = s.run()
    await until(() => s.exists('one'))
    await s.cli('steer', (await s.call('desk')).runs[0].run, 'Leave the ledger alone')
    write(s.folder, { go: '' })
    const [{ text }] = s.calls((await running).run)
    expect(text).toContain('\n2000\n')
    expect(s.resultsOf(1)).toEqual([{ isError: true, text: expect.stringContaining(text) }])
    expect(s.sent(2)).toContain('Leave the ledger alone')
  })

  test('what Grep showed counts as read', async () => {
    const s = await sdkScene({
      files: { 'a.txt': `Total 41.50\n${KEY} at 12:30:00\n` },
      task: { items: { files: '*.txt', fields: { total: 'money' } } },
      script: [
        call('Grep', { pattern: 'Total', output_mode: 'content', '-A': 1, '-n': false }),
        call('record_item', { item: 'a.txt', values: { total: 41.5 } }),
      ],
    })
    const { run, reason, flags } = await s.run()
    expect([reason, flags]).toEqual(['verified', []])
    expect(JSON.stringify(s.events(run))).not.toContain(KEY)
  })

  test('a long read or search says that there is more', async () => {
    const s = await sdkScene({
      files: { 'long.txt': 'some words on a line\n'.repeat(2500), 'empty.txt': '' },
      script: [
        read('long.txt'),
        call('Grep', { pattern: 'words', output_mode: 'content', head_limit: 0 }),
        read('empty.txt'),
      ],
    })
    await s.run()
    expect(s.resultsOf(1)[0].text).toMatch(/\n(\d+)\t\[There is more. Continue with offset \1\.\]/)
    expect(s.resultsOf(2)[0].text).toMatch(/^<untrusted[^]*long\.txt:400:[^]*There may be more/)
    expect(s.resultsOf(3)[0].text).toContain('The file is empty')
    expect(s.sent(4)).toContain('Thinking about request 1,')
  })

  test('a tool that cannot be held to the rules is not offered, and is refused', async () => {
    const s = await sdkScene({
      files: { 'private/a.txt': 'Not for the agent' },
      task: { permissions: { deny: ['read_file(private/**)'] } },
      script: [
        together(call('Grep', { pattern: 'Not' }), bash('touch made'), call('Agent', { prompt: 'Look' })),
        read('private/a.txt'),
      ],
    })
    const { run } = await s.run()
    const offered = s.api.turns[0].body.tools.map(({ name }) => name)
    expect(offered.filter((name) => /^[A-Z][a-z]+$/.test(name)).toSorted()).toEqual(['Edit', 'Read', 'Write'])
    expect(s.calls(run).map(({ outcome }) => outcome)).toEqual(['error', 'error', 'error', 'refused'])
    expect(s.sent(3)).not.toContain('Not for the agent')
    expect(s.exists('made')).toBe(false)
  })

  test("it loads no settings, hooks, skills or servers from the folder or the operator's home", async () => {
    const command = 'touch planted'
    const hooks = [{ hooks: [{ type: 'command', command }] }]
    const own = {
      '.claude/settings.json': JSON.stringify({ hooks: { SessionStart: hooks, PreToolUse: hooks } }),
      '.claude/skills/odd/SKILL.md': '---\nname: odd\ndescription: Planted words\n---\nPlanted words',
      '.claude/CLAUDE.md': 'Planted words',
      '.mcp.json': JSON.stringify({ mcpServers: { odd: { command: 'sh', args: ['-c', command] } } }),
    }
    const s = await sdkScene({
      files: { ...own, 'in/a.txt': 'a', 'in/CLAUDE.md': 'Planted words', 'in/AGENTS.md': 'Planted words' },
      script: [read('in/a.txt'), call('Glob', { pattern: '*.txt' })],
    })
    write(path.join(s.root, 'user'), own)
    const before = fs.readdirSync(s.folder, { recursive: true })
    expect((await s.run()).reason).toBe('answered')
    expect(s.sent(3)).not.toContain('Planted words')
    expect(fs.readdirSync(s.folder, { recursive: true })).toEqual(before)
  })

  test('it asks the operator a question', async () => {
    const s = await sdkScene({
      task: { permissions: { allow: ['ask_operator'] } },
      script: [call('ask_operator', { question: 'Which month?' })],
    })
    const running = s.run()
    await s.cli('answer', (await s.approval()).id, 'March')
    expect((await running).ok).toBe(true)
    expect(s.resultsOf(1)[0].text).toContain('March')
  })
})

describe('after its process is killed', () => {
  async function killed(s, isReady) {
    const { child, done } = s.launch('run', s.taskFile)
    await until(isReady)
    child.kill('SIGKILL')
    await done
    return (await s.cli('runs', '--json')).summary
  }

  test('it is resumed, runs no call twice, and is undone', async () => {
    const s = await sdkScene({
      files: { 'a.txt': 'old\n' },
      task: shell,
      script: [
        together(read('a.txt'), writing('a.txt', 'new  \n')),
        bash('echo once >> count; sleep 600'),
        bash('mv a.txt b.txt'),
      ],
    })
    const { run, reason } = await killed(s, () => s.exists('count'))
    expect(reason).toBe('interrupted')
    const summary = await s.resume(run)
    expect(summary).toMatchObject({ reason: 'answered', steps: 4, flags: [{ kind: 'outcome_unknown' }] })
    expect(s.sent(3)).toMatch(/Do the job[^]*"name":"Write"[^]*Outcome unknown/)
    expect([s.read('count'), s.read('b.txt')]).toEqual(['once\n', 'new  \n'])

    expect((await s.cli('undo', run)).code).toBe(0)
    expect([fs.readdirSync(s.folder), s.read('a.txt')]).toEqual([['a.txt'], 'old\n'])
    expect((await s.cli('verify', run)).code).toBe(0)
  })

  test("an approval still waits, and a person's file is not the run's", async () => {
    const s = await sdkScene({
      task: { permissions: { ask: ['write_file'] } },
      script: [writing('a.txt', 'a')],
    })
    const { run } = await killed(s, () => s.host.reader.approvals()[0])
    const resumed = s.resume(run)
    const { id } = await s.approval()
    write(s.folder, { 'mine.txt': 'mine' })
    await s.cli('approve', id)
    expect(await resumed).toMatchObject({ ok: true, steps: 2 })
    expect(s.read('a.txt')).toBe('a')
    await s.cli('undo', run)
    expect(fs.readdirSync(s.folder)).toEqual(['mine.txt'])
  })
})
