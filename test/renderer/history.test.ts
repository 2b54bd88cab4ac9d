import { expect, test } from 'vitest'
import { readsBehind } from '../../src/renderer/run/evidence/reads.ts'
import { messagesBeforeCompaction, messagesSentAt } from '../../src/renderer/run/request/history.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { exchange } from '../models/wire.ts'
import { call, scene, times } from '../support/scene.ts'

const withoutCacheMarks = (messages) =>
  JSON.parse(JSON.stringify(messages, (key, value) => (key === 'cache_control' ? undefined : value)))

const onTheWire = async (messages) =>
  withoutCacheMarks(
    (await exchange('anthropic', '', { provider: 'anthropic', request: { messages } })).sent.messages,
  )

async function recorded(options) {
  const s = await scene(options)
  const { run } = await s.run()
  const sent = s.api.turns.map(({ body }) => withoutCacheMarks(body.messages))
  return { record: extendRecord(undefined, s.events(run)), sent }
}

test('rebuilds each request as the API received it, across compactions and in either direction', async () => {
  const { record, sent } = await recorded({
    files: Object.fromEntries(times(16, (n) => [`${n}.txt`, `note-${n}. `.repeat(700)])),
    task: { limits: { context: 16_000 } },
    script: times(16, (n) => call('read_file', { path: `${n}.txt` })),
  })
  const steps = times(sent.length, (n) => n)
  for (const step of [...steps, ...steps.toReversed()])
    expect(await onTheWire(messagesSentAt(record, step))).toEqual(sent[step - 1])

  const { step } = record.state.steps.find(({ compacted }) => compacted)
  expect(await onTheWire(messagesBeforeCompaction(record, step).slice(0, -2))).toEqual(sent[step - 2])
  expect(messagesBeforeCompaction(record, step - 1)).toEqual([])
})

test('keeps each item to its own messages and its own readings', async () => {
  const { record, sent } = await recorded({
    files: { 'a.txt': 'apples', 'b.txt': 'pears', 'c.txt': 'plums' },
    task: { items: { files: '*.txt', produces: '{name}.md', separately: true, parallel: 3 } },
    script({ raw, results }) {
      const [, path] = /item only: (\w\.txt)/.exec(raw)
      if (raw.includes('fruit')) return { text: 'Done.' }
      return results.length === 0
        ? call('read_file', { path: `./${path}` })
        : call('write_file', { path: `${path}.md`, content: 'fruit' })
    },
  })
  const rebuilt = await Promise.all(times(sent.length, (step) => onTheWire(messagesSentAt(record, step))))
  expect(rebuilt).toHaveLength(9)
  expect(rebuilt).toEqual(expect.arrayContaining(sent))

  const { step, output } = record.state.ledger.byName.get('b.txt')
  expect(readsBehind(record, step, output).map((read) => read.call.result.text)).toEqual([
    expect.stringContaining('pears'),
  ])
})
