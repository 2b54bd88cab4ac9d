import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { KEY, call, say } from '../support/scene.ts'
import { ALLOWED, hosted, stock } from './support.ts'

const told = (s, n) => s.resultsOf(n)[0].text

test.each([
  ['JSON Schema', { type: 'object', properties: { fish: { type: 'string' } }, required: ['fish'] }],
  ['zod', z.object({ fish: z.string() })],
])('input is held to its %s before anyone is asked', async (_kind, input) => {
  const s = await hosted({ script: [call('stock', { fish: 7 }), call('stock', { fish: 'hake' })] })
  const [asked, got] = [[], []]
  await s.runTask({
    tools: stock((given) => got.push(given), input),
    onApproval: (request) => asked.push(request.input) > 0,
  })
  expect(told(s, 1)).toMatch(/Bad input for stock.*fish/)
  expect([asked, got]).toEqual([[{ fish: 'hake' }], [{ fish: 'hake' }]])
  expect(JSON.parse(s.api.turns[0].raw).tools.at(-1).input_schema.required).toEqual(['fish'])
  expect(s.api.rejected).toEqual([])
})

test("the function gets zod's output, and cannot change the history", async () => {
  const s = await hosted({ task: ALLOWED, script: [call('stock', { fish: ['hake'] })] })
  const input = z.object({ fish: z.any(), crates: z.number().default(3) })
  await s.runTask({ tools: stock(({ fish, crates }) => `${fish.pop()} ${crates}`, input) })
  expect(told(s, 1)).toContain('hake 3')
  expect(s.api.turns[1].raw).toContain('{"fish":["hake"]}')
})

const circle = { inner: {} }
circle.inner = circle
test.each([
  ['an object', () => ({ n: 12n, kinds: new Set(['hake']) }), 'ok', '{"n":"12","kinds":["hake"]}'],
  ['nothing', () => {}, 'ok', 'The tool returned nothing.'],
  ['half a character', () => 'a\ud83d', 'ok', 'a\ufffd'],
  ['a secret', () => `key ${KEY}`, 'ok', 'key [REDACTED'],
  ['a long text', () => 'hake and cod\n'.repeat(100_000), 'ok', 'output:'],
  ['too long a text', () => 'x'.repeat(2_000_001), 'error', 'over 2,000,000 characters'],
  ['a circle', () => circle, 'error', 'stock ran, but its result cannot be passed on'],
  ['a throw', () => JSON.parse('{'), 'error', 'stock failed: '],
  ['a rejection with no error', () => Promise.reject('gone'), 'error', 'stock failed: gone'],
  ['an error that is no text', () => Promise.reject(Object.create(null)), 'error', ''],
])('%s reaches the model, and the run goes on', async (_what, run, outcome, text) => {
  const s = await hosted({ task: ALLOWED, script: [call('stock')] })
  const summary = await s.runTask({ tools: stock(run) })
  expect([summary.reason, s.api.rejected]).toEqual(['answered', []])
  expect(s.events(summary.run).find(({ type }) => type === 'call.finished').outcome).toBe(outcome)
  expect(told(s, 1)).toContain(text)
})

test('a tool that hangs is told to stop, and its outcome is unknown', async () => {
  const s = await hosted({ task: { ...ALLOWED, limits: { tool_time: '1s' } }, script: [call('stock')] })
  let handed
  const summary = await s.runTask({
    tools: stock((_input, context) => new Promise(() => (handed = context))),
  })
  expect([summary.reason, handed.signal.aborted]).toEqual(['answered', true])
  expect(summary.flags.map(({ kind }) => kind)).toEqual(['outcome_unknown'])
})

const writing = (name) => stock((_input, { folder }) => fs.writeFileSync(path.join(folder, name), 'new'))

test('what a tool writes in the folder is undone, and its request says how far undo goes', async () => {
  const s = await hosted({ files: { 'a.txt': 'old' }, script: [call('stock')] })
  const asked = []
  const { run, changed } = await s.runTask({
    tools: writing('a.txt'),
    onApproval: (one) => asked.push(one) > 0,
  })
  expect([changed, s.read('a.txt')]).toEqual([1, 'new'])
  expect(asked[0].irreversible).toMatch(/Only what it changes in the folder can be undone/)
  await s.call('undo', { run, unseen: true })
  expect(s.read('a.txt')).toBe('old')
})

test.each([
  ['a protected file', { protect: ['a.txt'] }, { changed: 0 }],
  ['the folder of a staged task', { staged: true }, { staged: true }],
])('%s is as it was after a tool has written', async (_what, task, summary) => {
  const s = await hosted({
    files: { 'a.txt': 'old' },
    task: { ...ALLOWED, ...task },
    script: [call('stock')],
  })
  expect(await s.runTask({ tools: writing('a.txt') })).toMatchObject(summary)
  expect(s.read('a.txt')).toBe('old')
})

test('a deny rule holds, whatever the callback says', async () => {
  const s = await hosted({ task: { permissions: { deny: ['sto*'] } }, script: [call('stock'), say()] })
  const { ok } = await s.runTask({ tools: writing('a.txt'), onApproval: () => true })
  expect([ok, s.exists('a.txt')]).toEqual([false, false])
})

const { stock: good } = stock(() => '')
test.each([
  [{ read_file: good }, {}, /a built-in tool has that name/],
  [{ run_command: good }, {}, /a built-in tool has that name/],
  [{ mcp__a__b: good }, {}, /for MCP servers/],
  [{ 'look up': good }, {}, /letters, digits/],
  [{ stock: { ...good, run: undefined } }, {}, /must be a function/],
  [stock(good.run, { type: 'objekt' }), {}, /not a usable JSON Schema/],
  [stock(good.run, z.string()), {}, /must describe an object/],
  [stock(good.run, { fish: z.string() }), {}, /z\.object\(\)/],
  [stock(good.run), { permissions: { deny: ['stock(hake)'] } }, /takes no pattern/],
  [stock(good.run), { permissions: { deny: ['stok'] } }, /names no tool.*stock/],
  [stock(good.run), { agent: { command: 'true' } }, /command agent has its own tools/],
  [stock(good.run), { resume_interrupted: true }, /cannot have resume_interrupted/],
])('bad tools %# start nothing', async (tools, task, message) => {
  const s = await hosted({ task })
  await expect(s.runTask({ tools })).rejects.toThrow(message)
  expect(await s.call('runs')).toEqual([])
})

test('a run with tools is not resumed or forked without them, unless it is reloaded', async () => {
  const s = await hosted({ task: { limits: { steps: 1 } }, script: [call('stock')] })
  const { run, reason } = await s.runTask({ tools: stock(() => '12'), onApproval: () => true })
  expect(reason).toBe('step_limit')
  const folder = path.join(s.root, 'fork')
  await expect(s.call('resume', { run, limits: {} })).rejects.toThrow(/needs stock.*--reload/)
  await expect(s.call('fork', { run, atStep: 1, folder })).rejects.toThrow(/needs stock/)
  expect(fs.existsSync(folder)).toBe(false)
  expect(s.host.store.tasks.list()).toEqual([])

  expect((await s.call('previewReload', { run })).warnings.join()).toMatch(/without stock/)
  for (const reload of [true, false]) {
    await s.call('resume', { run, reload, limits: { steps: 5 } })
    expect((await s.host.live.get(run).done).reason).toBe('answered')
  }
  expect(s.api.rejected).toEqual([])
})
