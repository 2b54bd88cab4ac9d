// How a reply's bytes become its events, whatever the pieces that they come in and however the stream ends.
import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { exchange, sse } from './wire.ts'

const TEXT = 'Café 🦪'
const STREAMS = {
  anthropic: sse([
    { type: 'message_start', message: { usage: { input_tokens: 9 } } },
    { type: 'ping' },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: TEXT } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 4 } },
    { type: 'message_stop' },
  ]),
  openai: sse([
    { choices: [{ delta: { content: TEXT }, finish_reason: 'stop' }] },
    { choices: [], usage: { prompt_tokens: 9, completion_tokens: 4 } },
  ]),
  ollama: [{ message: { content: TEXT } }, { done: true, prompt_eval_count: 9, eval_count: 4 }]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join(''),
}
const REPLY = { stop: 'finished', content: [{ text: TEXT }], usage: { input: 9, output: 4 } }

test.each(Object.entries(STREAMS))(
  'on %s a reply may come a byte at a time, with CRLF, and with no end to its last line',
  async (api, stream) => {
    const { result } = await exchange(api, async (_hit, response) => {
      for (const byte of Buffer.from(stream.trimEnd().replaceAll('\n', '\r\n'))) {
        response.write(Buffer.of(byte))
        await setImmediate()
      }
      response.end()
    })
    expect(result).toMatchObject(REPLY)
  },
)

test('[DONE] ends a reply, though the server goes on and never closes', async () => {
  const stream = `${STREAMS.openai}data: [DONE]\n\ndata: nonsense\n\n`
  const { result } = await exchange('openai', (_hit, response) => void response.write(stream))
  expect(result).toMatchObject(REPLY)
})

test.each([
  ['is kept', STREAMS.anthropic, REPLY],
  [
    'is a failure that may be billed',
    STREAMS.anthropic.split('event: message_stop')[0],
    { mayBeBilled: true },
  ],
])('a reply that is given up on once it is whole, or before, %s', async (_, stream, expected) => {
  const stop = new AbortController()
  const options = { signal: stop.signal, onDelta: () => queueMicrotask(() => stop.abort()) }
  const { result } = await exchange('anthropic', (_hit, response) => void response.write(stream), { options })
  expect(result).toMatchObject(expected)
})

test('an event that is not JSON fails the reply, and is not quoted', async () => {
  const { result } = await exchange('openai', 'data: secret words\n\n')
  expect(result).toMatchObject({ nature: 'passing', mayBeBilled: true })
  expect(result.message).toMatch(/: it sent an event that is not a JSON object\.$/)
})

test('an event is held to the limits on JSON, though the answer calls its every line a message', async () => {
  const answer = { headers: { 'content-type': 'application/x-ndjson' }, body: 'data: [\n'.repeat(1000) }
  expect((await exchange('openai', answer)).result.message).toMatch(/nested more than/)
})
