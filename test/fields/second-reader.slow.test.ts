import { expect, test } from 'vitest'
import { disputesOf } from '../../src/shared/log/second-reads.ts'
import { corner } from '../documents/samples.ts'
import { exchange } from '../models/wire.ts'
import { startChat } from '../support/chat.ts'
import { call, scene } from '../support/scene.ts'

const FIELDS = { supplier: 'text', total: 'money' }
const FILES = { 'a.txt': 'Moran: net 35.00, total 41.50', 'b.txt': 'Keane: total 12.00' }
const RIGHT = { 'a.txt': { supplier: 'Moran', total: 41.5 }, 'b.txt': { supplier: 'Keane', total: 12 } }

const record = (item, values) => call('record_item', { item, values })
const secondItem = ({ body }) => /<second-read>\\nItem: (.*?)\\n/.exec(JSON.stringify(body))?.[1]
const disputes = ({ flags }) => flags.filter(({ kind }) => kind === 'readers_disagree')

/** The first reader takes the net for the total of a.txt. */
function twoReaders({ second = (item) => record(item, RIGHT[item]), items = {}, task = {}, ...rest } = {}) {
  const work = [
    call('read_file', { path: 'a.txt' }),
    record('a.txt', { supplier: 'Moran', total: 35 }),
    call('read_file', { path: 'b.txt' }),
    record('b.txt', RIGHT['b.txt']),
  ]
  return scene({
    files: FILES,
    task: {
      items: { files: '*.txt', fields: FIELDS, rename: '{supplier}_{total}', second_reader: true, ...items },
      ...task,
    },
    script: (turn) => (secondItem(turn) ? second(secondItem(turn)) : work.shift()),
    ...rest,
  })
}

test.each([false, true])('a value from the wrong line is disputed (separately: %s)', async (separately) => {
  const s = await twoReaders({ items: { separately, parallel: 1 }, task: { limits: { steps: 4 } } })
  const summary = await s.run()
  expect(summary).toMatchObject({ reason: 'verified', steps: 4, values: { disputed: 1 } })
  expect(summary.flags.filter(({ kind }) => kind !== 'exploring')).toEqual([
    {
      kind: 'readers_disagree',
      step: 2,
      item: 'a.txt',
      text: 'a.txt: total was recorded as 35.00, but the second reader gave 41.50.',
    },
  ])
  expect(summary.usd).toBeCloseTo(s.api.usd, 6)
  expect(s.api.turns.map(secondItem).filter(Boolean)).toEqual(['a.txt', 'b.txt'])

  const { run } = summary
  const after = async (method, request) => {
    await s.call(method, { run, ...request })
    const open = disputes(await s.call('summary', { run }))
    expect(s.host.reader.state(run).steps[1].flagged).toBe(open.length > 0)
    return open
  }
  expect(await after('undo', { toStep: 0, unseen: true })).toEqual([])
  expect(await after('undo', { toStep: 4, unseen: true })).toEqual(disputes(summary))
  expect(await after('correct', { item: 'a.txt', values: { total: '41.50' } })).toEqual([])
  expect(await after('undoCorrection', { item: 'a.txt' })).toEqual(disputes(summary))
})

test('a picture is shown under its first name, which holds no answer', async () => {
  const work = [call('read_file', { path: 'a.png' }), record('a.png', { supplier: 'Moran', total: 41.5 })]
  const s = await scene({
    files: { 'a.png': await corner().png() },
    task: { items: { files: '*.png', fields: FIELDS, rename: '{supplier}_{total}', second_reader: true } },
    script: (turn) => (secondItem(turn) ? record('a.png', { supplier: 'MORAN & Sons' }) : work.shift()),
  })
  const summary = await s.run()
  expect(summary.values).toMatchObject({ disputed: 1, not_checked: 1 })
  expect(summary.detail).toContain('1 value was not checked.')
  expect(disputes(summary).map(({ text }) => text)).toEqual([
    'a.png: total was recorded as 41.50, but the second reader could not read it.',
  ])
  const [{ content }] = s.api.turns.find(secondItem).body.messages
  expect(content.map(({ type }) => type)).toEqual(['image', 'text', 'text'])
  expect(JSON.stringify(content.slice(1))).not.toMatch(/Moran|41\.5/)
})

test.each(['anthropic', 'openai', 'responses', 'ollama'])(
  '%s sends a picture that is no result',
  async (api) => {
    const pictures = [{ hash: 'h', mediaType: 'image/png' }]
    const messages = [{ role: 'user', pictures, content: [{ type: 'text', text: 'Read it.' }] }]
    const { sent } = await exchange(api, '', { request: { messages } })
    expect(JSON.stringify(sent)).toContain(Buffer.from('pixels').toString('base64'))
  },
)

test('another provider is paid at its own price, from the same budget', async () => {
  const office = await startChat((turn) => record(secondItem(turn), RIGHT[secondItem(turn)]))
  const s = await twoReaders({
    items: { second_reader: { provider: 'office', model: 'small-model' } },
    settings: {
      providers: { office: { api: 'openai', url: office.url, key: '${OFFICE_KEY}' } },
      prices: { 'small-model': { input: 100, output: 100 } },
    },
    env: { OFFICE_KEY: 'office-key-9876543210' },
  })
  const summary = await s.run()
  office.close()
  expect([s.api.turns.length, office.turns.length, disputes(summary).length]).toEqual([4, 2, 1])
  expect(summary.usd).toBeCloseTo(s.api.usd + (office.tokens * 100) / 1e6, 6)
})

test('a second read that the budget cannot pay for is not made, is owned up to, and is made on resume', async () => {
  const s = await twoReaders({
    items: { second_reader: { model: 'dear' } },
    settings: { prices: { dear: { input: 1000, output: 1000 } } },
    task: { limits: { usd: 1 } },
  })
  const summary = await s.run()
  expect([summary.reason, s.api.turns.length]).toEqual(['spend_limit', 2])
  expect(summary.flags.at(-1).text).toBe('a.txt had no second reading. The run ended first.')
  await s.call('resume', { run: summary.run, limits: { usd: 50 } })
  const resumed = await s.host.live.get(summary.run).done
  expect([resumed.reason, resumed.flags.map(({ kind }) => kind)]).toEqual(['verified', ['readers_disagree']])
})

test('a reader that gives nothing usable leaves its item doubtful, and the run goes on', async () => {
  const second = (item) => (item === 'a.txt' ? record(item, { total: 'lots' }) : record(item, RIGHT[item]))
  const { reason, flags } = await (await twoReaders({ second })).run()
  expect(reason).toBe('verified')
  expect(flags.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^a.txt had no second reading. 3 replies/),
  ])
})

test.each([
  [{ model: 'unheard-of' }, /no price for the model "unheard-of"/],
  [{ model: 'script:cheat.mjs' }, /scripted model can only be its own second reader/],
])('%o is refused before anything is spent', async (second_reader, message) => {
  const s = await twoReaders({ items: { second_reader } })
  await expect(s.start()).rejects.toThrow(message)
})

test.each([
  ['Moran', 'MORAN & SONS Ltd.', true],
  ['Café Ó Sé', 'cafe o se', true],
  ['Mc Carthy', 'McCarthy', true],
  ['Moran', 'Morane', false],
  ['INV 12', 'INV 12 3', false],
  ['41.50', '4.150', false],
  ['5.00', '-5.00', false],
])('%s and %s agree: %s', (first, second, agree) => {
  const item = { values: { field: first }, secondRead: { values: { field: second } } }
  expect(disputesOf(item)).toEqual(agree ? {} : { field: second })
})
