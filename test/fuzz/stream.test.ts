import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ZodError } from 'zod'
import { protocol } from '../../src/main/models/protocols/anthropic.ts'
import { ReplyBuilder } from '../../src/main/models/reply-builder.ts'
import { callsOf } from '../../src/shared/log/messages.ts'
import { runs } from './inputs.ts'

const start = (index, content_block) => ({ type: 'content_block_start', index, content_block })
const extend = (index, delta) => ({ type: 'content_block_delta', index, delta })
const CALL = { type: 'tool_use', id: 'a', name: 'wait', input: {} }
const OPENING = { type: 'message_start', message: { usage: { input_tokens: 5 } } }
const CLOSING = [
  { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 9 } },
  { type: 'message_stop' },
]

function assemble(events) {
  const builder = new ReplyBuilder({ onDelta() {} })
  events.forEach(protocol.reader(builder))
  return builder.finish({ tools: [] })
}

test('a call is the same wherever its input is split', () =>
  fc.assert(
    fc.property(fc.jsonValue(), fc.integer({ min: 1, max: 9 }), (value, size) => {
      const json = JSON.stringify({ value })
      const deltas = json
        .match(new RegExp(`[^]{1,${size}}`, 'g'))
        .map((partial_json) => extend(0, { partial_json }))
      const { content, stop } = assemble([OPENING, start(0, CALL), ...deltas, ...CLOSING])
      expect([stop, JSON.stringify(content[0].input)]).toEqual(['calls', json])
    }),
    runs(300),
  ))

test('any events give a failure, a defect, or calls that can be answered and a sound bill', async () => {
  const [index, odd] = [fc.nat(2), fc.oneof(fc.nat(), fc.constantFrom(null, -1, 1e308, '5', [], {}))]
  const blocks = fc.constantFrom(
    CALL,
    { ...CALL, id: 'b', input: [] },
    { type: 'text', text: '' },
    { type: 'thinking', thinking: '' },
    { type: 'new' },
  )
  const deltas = fc.dictionary(
    fc.constantFrom('text', 'thinking', 'signature', 'partial_json'),
    fc.constantFrom('{', '}', '"a":1', '[]', 'null', null),
  )
  const event = fc.oneof(
    fc.tuple(index, blocks).map(([at, block]) => start(at, block)),
    fc.tuple(index, deltas).map(([at, delta]) => extend(at, delta)),
    fc.record({
      type: fc.constant('message_delta'),
      delta: fc.constant({}),
      usage: fc.record({ input_tokens: odd, cache_read_input_tokens: odd }),
    }),
    fc.constantFrom(OPENING, ...CLOSING, { type: 'ping' }, { type: 'content_block_delta' }),
  )
  await fc.assert(
    fc.property(fc.array(event), fc.subarray(CLOSING), (events, closing) => {
      const all = [...events, ...closing]
      let reply
      try {
        reply = assemble(all)
      } catch (error) {
        // The adapter makes this a broken stream, which is paid for and tried again.
        expect(error).toBeInstanceOf(ZodError)
        return
      }
      if (reply.kind === 'failure') {
        expect(reply.mayBeBilled).toBe(true)
        return
      }
      expect(all).toContainEqual({ type: 'message_stop' })
      for (const tokens of Object.values(reply.usage ?? {}))
        expect(tokens >= 0 && tokens <= Number.MAX_SAFE_INTEGER).toBe(true)
      if (reply.stop === 'malformed') return
      const calls = callsOf(reply.content)
      expect(calls).not.toEqual([])
      expect(new Set(calls.map(({ id }) => id)).size).toBe(calls.length)
      for (const { input } of calls) expect(JSON.stringify(input)).toMatch(/^\{/)
    }),
    runs(2000),
  )
})

const MEGABYTE = 'x'.repeat(1_000_000)

test.each([
  ['text', () => extend(0, { text: MEGABYTE })],
  ['text beside an empty field', () => extend(0, { text: '', partial_json: MEGABYTE })],
  ['signatures', (n) => extend(n, { signature: MEGABYTE })],
  ['whole blocks', (n) => start(n, { type: 'text', text: MEGABYTE })],
])('a reply of endless %s is broken off', (_, eventOf) => {
  expect(() => assemble(Array.from({ length: 9 }, (__, n) => eventOf(n)))).toThrow(
    /more than 8,000,000 characters/,
  )
})

test('a call that is nested too deeply to store is a defect, and is not kept', () => {
  const partial_json = `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`
  const { stopDetail, content } = assemble([OPENING, start(0, CALL), extend(0, { partial_json }), ...CLOSING])
  expect([stopDetail, content[0].input]).toEqual([expect.stringMatching(/nested more than 100 deep/), {}])
})
