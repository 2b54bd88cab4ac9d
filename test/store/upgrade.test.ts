import { expect, test } from 'vitest'
import { CARD_FORMAT } from '../../src/shared/views/summary.ts'
import { resolvedTaskSchema } from '../../src/shared/task/task.ts'
import { upgradeEvent } from '../../src/shared/log/upgrade.ts'
import { say, scene } from '../support/scene.ts'

const started = (task, more = {}) => upgradeEvent({ v: 1, type: 'run.started', task, tools: [], ...more })

test('a task gets the default of every key that it lacks, at any depth', () => {
  const task = {
    name: 'Old',
    folder: '/scans',
    prompt: 'Rename.',
    limits: { usd: 1 },
    items: { files: '*.jpg', renamed_to: 'kg' },
    network: [{ url: 'https://vendor.example/' }],
    mcpServers: { files: { command: 'node' } },
  }
  expect(started(task).task).toEqual(resolvedTaskSchema.parse(task))
})

test("a task that today's rules would refuse still opens", () => {
  expect(started({ prompt: '', limits: { usd: -1 }, gone: true }).task).toMatchObject({
    prompt: '',
    limits: { usd: -1, time: '2h' },
    provider: 'anthropic',
  })
})

test("format 1's replies, tools and window are read in today's words, with nothing lost", () => {
  const content = [
    { type: 'thinking', thinking: 'Hm.', signature: 'abc' },
    { type: 'redacted_thinking', data: 'xyz' },
    { type: 'text', text: 'Reading.' },
    { type: 'tool_use', id: 'a', name: 'read_file', input: { path: 'a' }, caller: { type: 'direct' } },
  ]
  expect(upgradeEvent({ v: 1, type: 'reply.received', stop: 'tool_use', content })).toMatchObject({
    stop: 'calls',
    author: 'anthropic/anthropic',
    content: [
      { type: 'thinking', text: 'Hm.', signed: true, native: { signature: 'abc' } },
      { type: 'thinking', text: '', signed: true, native: content[1] },
      { type: 'text', text: 'Reading.' },
      {
        type: 'call',
        id: 'a',
        name: 'read_file',
        input: { path: 'a' },
        native: { caller: { type: 'direct' } },
      },
    ],
  })
  const tools = [{ name: 'wait', input_schema: { type: 'object' } }]
  expect(started({}, { tools, largestRequest: 168_000 })).toMatchObject({
    tools: [{ name: 'wait', inputSchema: { type: 'object' } }],
    window: 200_000,
  })
})

test('a newer format is refused', () => {
  expect(() => upgradeEvent({ v: 99, type: 'run.ended' })).toThrow(/newer Nightdesk/)
})

test('a kept card of an older format is made again, once', async () => {
  const s = await scene({ script: [say()] })
  const { run } = await s.run()
  const { store, reader } = s.host
  const [card] = reader.cards()
  store.db.run('UPDATE runs SET card = ?', JSON.stringify({ run, name: 'As 0.1.0 kept it' }))
  expect(store.runs.cardOf(run)).toBeNull()
  expect(reader.cards()).toEqual([card])
  expect(card).toMatchObject(store.runs.cardOf(run))

  // A card that gains or loses a field needs a new CARD_FORMAT, or older runs would go on without it.
  const fields = [...Object.keys(store.runs.cardOf(run)), ...Object.keys(card.limits)]
  expect([CARD_FORMAT, fields.length]).toEqual([13, 64])
})
