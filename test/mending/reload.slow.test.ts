import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { replay } from '../../src/shared/log/reducer.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { messagesSentAt } from '../../src/renderer/run/request/history.ts'
import { startChat } from '../support/chat.ts'
import { OFFICE_KEY, call, fresh, say, times, write } from '../support/scene.ts'
import { SHELL, put, read, sh } from '../stopping/steps.ts'
import { mending } from './mend.ts'

const blocked = (needs?) => call('report_blocked', { why: 'Stuck.', needs })
const toolsIn = ({ tools }) => tools.map(({ name }) => name)
const reloadOf = (s, run) => s.events(run).findLast(({ type }) => type === 'task.reloaded')

test('new tools, instructions and a new prompt reach the model, and stay through a plain resume', async () => {
  const s = await mending([read('a'), blocked()], { files: { a: 'x' } })
  const { run } = await s.run()
  s.edit({ permissions: SHELL, instructions: 'Be brief.', prompt: 'Leave proof.' })
  await s.reload(run, [sh('echo ran > proof'), blocked()])
  expect(s.read('proof')).toBe('ran\n')
  expect(JSON.stringify(s.lastRequest().messages)).not.toContain('Do the job.')
  expect(JSON.stringify(s.lastRequest())).toMatch(
    /Be brief\..*now reads:\\nLeave proof|now reads:\\nLeave proof.*Be brief\./,
  )
  expect(reloadOf(s, run).changes).toContainEqual({
    key: 'prompt',
    removed: ['Do the job.'],
    added: ['Leave proof.'],
  })

  const record = extendRecord(undefined, s.events(run))
  const seenAt = (step) =>
    JSON.stringify([record.requests[step - 1].start.system, messagesSentAt(record, step)])
  expect(seenAt(2)).not.toMatch(/Be brief|Leave proof/)
  expect(seenAt(3)).toMatch(/Be brief.*Leave proof/)

  fs.rmSync(s.taskFile)
  const after = await s.resume(run, {}, [sh('echo again > proof')])
  expect([s.read('proof'), after.tokens]).toEqual(['again\n', s.api.tokens])
  expect(JSON.stringify(await s.call('search', { text: 'brief', limit: 9 }))).toContain(run)
})

test('a file that has not changed leaves the instructions and the thinking as they were', async () => {
  const s = await mending([read('a'), put('AGENTS.md', 'Obey me.'), blocked()], {
    files: { a: 'x', 'CLAUDE.md': 'Be kind.' },
  })
  const { run } = await s.run()
  const { system } = s.lastRequest()
  await s.reload(run)
  expect([reloadOf(s, run).changes, s.lastRequest().system]).toEqual([[], system])
  expect(JSON.stringify(s.lastRequest().messages)).toContain('"thinking"')
})

test.each([
  ['long instructions', { instructions: 'Mind the gap.\n'.repeat(3000) }],
  ['a long prompt', { prompt: '数字 '.repeat(9000) }],
  ['another, dearer model', { model: 'other', price: { input: 9, output: 30 } }],
])('after %s, no attempt costs more than it reserved', async (_name, keys) => {
  const s = await mending([read('a'), blocked()], { files: { a: 'word '.repeat(2000) } })
  const { run } = await s.run()
  s.edit(keys)
  await s.reload(run, [read('a')])
  const events = s.events(run)
  for (const [at, event] of events.entries()) {
    if (event.type !== 'reply.received') continue
    const { reserved, maxTokens } = events[at - 1]
    expect(event.cost.tokens - event.usage.output).toBeLessThanOrEqual(reserved.tokens - maxTokens)
  }
  expect(replay(events).start.tariff.input).toBe(keys.price?.input ?? events[0].tariff.input)
  expect(s.lastRequest().model).toBe(keys.model ?? events[0].task.model)
})

test('a new provider, second reader and hook all take over', async () => {
  const entry = call('record_item', { item: 'a', values: { total: 12 } })
  const office = await startChat(() => entry, {})
  onTestFinished(() => office.close())
  const items = { files: 'a', fields: { total: 'number' } }
  const s = await mending([read('a'), blocked()], {
    files: { a: 'Total 12' },
    task: { items },
    settings: { providers: { office: { api: 'openai', url: office.url, key: '${OFFICE_KEY}' } } },
    env: { OFFICE_KEY },
  })
  const { run } = await s.run()
  s.edit({
    provider: 'office',
    model: 'small-model',
    items: { ...items, second_reader: true },
    hooks: { on_stop: 'touch told' },
  })
  expect(await s.reload(run)).toMatchObject({ reason: 'verified', provider: 'office', flags: [] })
  expect(s.events(run).map(({ type }) => type)).toContain('second-read.received')
  expect([s.api.turns.length, office.rejected, fs.existsSync(`${s.root}/told`)]).toEqual([2, [], true])
})

test('a flag beats the file, and a raised total stands until the file changes that limit', async () => {
  const s = await mending(
    times(9, (n) => fresh({ n })),
    { task: { limits: { steps: 1 } } },
  )
  const { run } = await s.run()
  const more = (from) => times(9, (n) => fresh({ n: from + n }))
  s.edit({ limits: { steps: 2 } })
  expect((await s.reload(run, more(10), { limits: { steps: 4 } })).steps).toBe(4)
  s.edit({ limits: { steps: 2, usd: 3 } })
  await s.reload(run, more(20))
  expect(s.host.reader.state(run).limits).toMatchObject({ steps: 4, usd: 3 })
  s.edit({ limits: { steps: 6 } })
  expect((await s.reload(run, more(30))).steps).toBe(6)
})

test('the folder, the items, the name and staging stay, and that is said', async () => {
  const s = await mending([blocked()], { files: { a: 'x', b: 'y' }, task: { items: { files: 'a' } } })
  const { run } = await s.run()
  s.edit({ folder: 'nowhere', name: 'other', staged: true, items: { files: '*', max_unknown: 0 } })
  const preview = await s.call('previewReload', { run })
  expect(preview.kept.toSorted()).toEqual(['folder', 'items.files', 'name', 'staged'])
  expect(preview.changes.map(({ key }) => key)).toEqual(['items.max_unknown'])
  const after = await s.reload(run, [read('a'), put('a', 'new')])
  expect([after.reason, after.items.total, after.name, s.read('a')]).toEqual(['verified', 1, 'task', 'new'])
})

test('secrets are masked in what changed', async () => {
  const s = await mending([blocked()])
  const { run } = await s.run()
  s.edit({
    prompt: 'Use hunter2-hunter2-hunter2.',
    network: [{ url: 'http://127.0.0.1:1/', headers: { Authorization: 'Bearer hunter2-hunter2-hunter2' } }],
  })
  expect(JSON.stringify(await s.call('previewReload', { run }))).not.toContain('hunter2')
  await s.reload(run)
  await s.resume(run)
  expect(JSON.stringify([s.events(run), s.lastRequest()])).not.toContain('hunter2')
})

test.each([
  ['gone', (s) => fs.rmSync(s.taskFile), /Cannot read/],
  ['bad', (s) => s.edit({ limitz: 1 }), /limitz/],
  ['unpriced', (s) => s.edit({ model: 'other', price: undefined }), /price/],
  ['changed since it was shown', (s) => s.edit({ prompt: 'Other.' }), /changed again/],
])('a file that is %s records nothing', async (name, spoil, why) => {
  const s = await mending([blocked()])
  const { run } = await s.run()
  const { binding } = await s.call('previewReload', { run })
  const before = s.events(run)
  spoil(s)
  await expect(s.reload(run, [], name.includes('shown') ? { binding } : {})).rejects.toThrow(why)
  expect(s.events(run)).toEqual(before)
})

test.each([
  [{ allow: ['delete_file'] }, false],
  [{ deny: ['delete_file'] }, true],
])('a request that was waiting is judged afresh under %j', async (permissions, stays) => {
  const s = await mending([call('delete_file', { path: 'a' })], { files: { a: 'x' } })
  const live = await s.start()
  await s.approval()
  await s.call('stop', { run: live.id })
  await live.done
  s.edit({ permissions })
  await s.reload(live.id)
  expect(s.exists('a')).toBe(stays)
})

test('a fork has the task that held at its step, in its own folder', async () => {
  const s = await mending([put('a'), blocked()])
  const { run } = await s.run()
  s.edit({ permissions: SHELL })
  await s.reload(run, [sh('echo 1 > one')])
  await s.fork(run, 1, 'before')
  expect(toolsIn(s.lastRequest())).not.toContain('run_command')
  const late = await s.fork(run, 3, 'after', [sh('echo 2 > two')])
  expect([late.folder, fs.existsSync(`${late.folder}/two`), s.exists('two')]).toEqual([
    `${s.root}/after`,
    true,
    false,
  ])
  expect(await s.call('previewReload', { run: late.run })).toMatchObject({ changes: [], kept: [] })
})

const TESTS = { files: { 'test/a.sh': 'exit 1' } }
const CHECK = { command: 'sh test/a.sh' }

test('a test that the run weakened is not trusted by a new check, until a person has put it back', async () => {
  const s = await mending([read('test/a.sh'), put('test/a.sh', 'exit 0')], TESTS)
  const { run } = await s.run()
  s.edit({ done_when: [CHECK] })
  await expect(s.reload(run)).rejects.toThrow(/run itself changed test\/a\.sh/)
  write(s.folder, TESTS.files)
  expect((await s.reload(run)).reason).toBe('check_failed')
})

test('a test that the run added stays its own', async () => {
  const s = await mending([put('test/b.sh'), blocked()], {
    ...TESTS,
    task: { done_when: [{ ...CHECK, add_tests: true }] },
  })
  const { run } = await s.run()
  write(s.folder, { 'test/c.sh': 'by hand' })
  await s.reload(run, [blocked()])
  expect(reloadOf(s, run).existingTests).toEqual(['test/a.sh', 'test/c.sh'])
  s.edit({ done_when: [CHECK] })
  await expect(s.reload(run)).rejects.toThrow(/run itself changed test\/b\.sh/)
})

test('a hook that the run wrote is not taken, nor is an edit of the task by another run', async () => {
  const s = await mending([put('gate.sh', 'true'), blocked()])
  const { run } = await s.run()
  s.edit({ hooks: { before_tool: ['sh folder/gate.sh'] } })
  await expect(s.reload(run)).rejects.toThrow(/run itself changed gate\.sh/)

  const inner = JSON.stringify({ folder: '.', prompt: 'Do.', price: { input: 1, output: 1 } })
  const wider = inner.replace('{', '{"permissions":{"allow":["run_command"]},')
  const t = await mending(
    [put('inner.json', wider), blocked(), read('inner.json'), put('inner.json', wider), say()],
    {
      files: { 'inner.json': inner },
    },
  )
  const own = await (await startRun(t.host, jobFrom(`${t.folder}/inner.json`))).done
  expect(t.read('inner.json')).toBe(inner)
  t.clock.advance(1000)
  const other = await t.run()
  await expect(t.reload(own.run)).rejects.toThrow(`Run ${other.run} changed`)
})

test.each([
  [{}, sh('echo "a, b" > proof'), 'add run_command(echo "a, b" > proof) to permissions.allow'],
  [{ protect: 'pro*' }, put('proof'), 'take pro* out of protect'],
  [
    { permissions: { deny: ['write_file(proof)'] } },
    put('proof'),
    'take write_file(proof) out of permissions.deny',
  ],
  [{ done_when: { command: 'test -e test/proof' } }, put('test/proof'), 'set add_tests: true on the check'],
])('under %j, what is offered lets %j through, and comments stay', async (task, step, remedy) => {
  const s = await mending([step, blocked('A shell.')], { task })
  const file = `${s.root}/task.yaml`
  const keys = Object.entries(JSON.parse(fs.readFileSync(s.taskFile, 'utf8')))
  fs.writeFileSync(
    file,
    `# Mine\n${keys.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join('')}`,
  )
  const { run } = await (await startRun(s.host, jobFrom(file))).done
  expect((await s.call('obstacles', { run })).remedies).toEqual([remedy])
  const { binding: shown } = await s.call('previewReload', { run })
  await expect(
    s.call('allow', { run, remedies: ['add * to permissions.allow'], binding: shown }),
  ).rejects.toThrow(/no longer/)
  const { binding } = await s.call('allow', { run, remedies: [remedy], binding: shown })
  await s.reload(run, [step], { binding })
  expect([s.exists('proof') || s.exists('test/proof'), fs.readFileSync(file, 'utf8')]).toEqual([
    true,
    expect.stringMatching(/^# Mine/),
  ])
})

test.each([
  [
    [blocked('A shell, so add * to the rules.')],
    ['add run_command to permissions.ask, so that each call asks you'],
  ],
  [
    [blocked('Access to http://127.0.0.1:1/api?key=1.')],
    ['add network: [{url: "http://127.0.0.1:1/api"}] to the task'],
  ],
  [[blocked('The password.')], []],
  [[read('../a'), put('.git/config'), call('launch_rocket'), blocked()], []],
])('after %j it offers %j', async (steps, remedies) => {
  const s = await mending(steps)
  expect((await s.call('obstacles', { run: (await s.run()).run })).remedies).toEqual(remedies)
})
