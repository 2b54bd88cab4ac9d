// What the vendors document, and no server here can show.
import { describe, expect, test } from 'vitest'
import { call, scene } from '../support/scene.ts'
import { exchange, following, sse } from './wire.ts'

const INPUT = { path: 'notes.txt' }
const JSON_INPUT = JSON.stringify(INPUT)
const PIXELS = Buffer.from('pixels').toString('base64')

describe('Messages', () => {
  const replyOf = (blocks, stop_reason = 'tool_use') =>
    sse([
      { type: 'message_start', message: { usage: { input_tokens: 5 } } },
      ...blocks.map((content_block, index) => ({ type: 'content_block_start', index, content_block })),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 9 } },
      { type: 'message_stop' },
    ])
  const BLOCKS = [
    { type: 'thinking', thinking: 'Hm.', signature: 'abc' },
    { type: 'redacted_thinking', data: 'xyz' },
    { type: 'text', text: 'Reading.', citations: null },
    { type: 'tool_use', id: 'a', name: 'read_file', input: INPUT, caller: { type: 'direct' } },
  ]

  test('a reply goes back verbatim to its provider, and unsigned to any other', async () => {
    const { result } = await exchange('anthropic', replyOf(BLOCKS))
    expect((await following('anthropic', result)).messages[1].content).toEqual(BLOCKS)
    for (const [api, provider] of [
      ['anthropic', 'other'],
      ['openai', 'office'],
      ['responses', 'office'],
      ['ollama', 'office'],
    ])
      expect(JSON.stringify(await following(api, result, { provider }))).not.toMatch(/Hm\.|abc|xyz|caller/)
  })

  test.each([
    ['no call', []],
    ['a call with no name', [{ type: 'tool_use', id: 'a' }]],
    ['only a kind of call that we did not offer', [{ type: 'server_tool_use', id: 'a', name: 'web_search' }]],
  ])('a reply that stopped for a tool with %s is no answer', async (_, blocks) => {
    const { result } = await exchange('anthropic', replyOf([{ type: 'text', text: 'Done.' }, ...blocks]))
    expect(result.stop).toBe('malformed')
  })

  test("another maker's model gets a picture after the result, where llama.cpp does not drop it", async () => {
    const { result } = await exchange('anthropic', replyOf(BLOCKS))
    const typesFor = async (model) =>
      (await following('anthropic', result, { model })).messages[2].content.map(({ type }) => type)
    expect(await typesFor('small-model')).toEqual(['tool_result', 'image'])
    expect(await typesFor('claude-sonnet-5-6')).toEqual(['tool_result'])
  })

  test.each([
    ['claude-haiku-4-5-20251001', 'high', undefined, false],
    ['claude-sonnet-4-20250514', 'high', undefined, false],
    ['claude-opus-4-5', 'max', 'high', false],
    ['claude-sonnet-4-6', 'xhigh', 'high', false],
    ['claude-sonnet-4-6', 'max', 'max', false],
    ['claude-haiku-5-5', 'low', 'low', true],
    ['claude-opus-5', 'xhigh', 'xhigh', true],
  ])('%s at effort %s is sent %s', async (model, effort, sentEffort, thinks) => {
    const { sent } = await exchange('anthropic', '', { model, effort })
    expect([sent.output_config?.effort, 'thinking' in sent]).toEqual([sentEffort, thinks])
    expect(sent.tools[0].eager_input_streaming).toBe(true)
  })

  test.each([
    ['claude-sonnet-5-6', [64_000, 128_000, 128_000]],
    ['claude-haiku-4-5', [64_000, 64_000, 64_000]],
  ])('at xhigh, %s is asked for as much as it can give', async (model, asked) => {
    const s = await scene({
      task: { model, effort: 'xhigh' },
      script: () => ({ ...call('wait'), stop: 'max_tokens' }),
    })
    await s.run()
    expect(s.api.turns.map(({ body }) => body.max_tokens)).toEqual(asked)
  })
})

describe('Chat Completions', () => {
  const replyOf = (
    deltas,
    finish_reason = 'tool_calls',
    usage = { prompt_tokens: 50, completion_tokens: 9 },
  ) =>
    sse([
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ finish_reason }] },
      { choices: [], usage },
    ])
  const whole = (fields = {}) => ({
    tool_calls: [{ function: { name: 'read_file', arguments: JSON_INPUT }, ...fields }],
  })

  test.each([
    ['with no index or id', [whole(), whole()]],
    ['all at index 0', [whole({ index: 0, id: 'a' }), whole({ index: 0, id: 'b' })]],
    ['with one id', [whole({ index: 0, id: 'a' }), whole({ index: 1, id: 'a' })]],
    [
      'as objects',
      [0, 1].map((index) => whole({ index, function: { name: 'read_file', arguments: INPUT } })),
    ],
  ])('two calls %s are two calls', async (_, deltas) => {
    const { stop, content } = (await exchange('openai', replyOf(deltas, 'stop'))).result
    expect([stop, content.map(({ input }) => input)]).toEqual(['calls', [INPUT, INPUT]])
    expect(new Set(content.map(({ id }) => id)).size).toBe(2)
  })

  test.each([
    ['Done.', 'tool_calls', 'malformed'],
    ['```json\n{"name": "read_file", "arguments": {}}\n```', 'stop', 'malformed'],
    ['{"name": "Moran", "arguments": 2}', 'stop', 'finished'],
    ['A <tool_call> tag opens a call.', 'stop', 'finished'],
    ['No.', 'content_filter', 'refused'],
    ['Done.', 'abort', 'other'],
  ])('the text %j that ends with %s is %s', async (content, reason, stop) => {
    expect((await exchange('openai', replyOf([{ content }], reason))).result.stop).toBe(stop)
  })

  test.each(['reasoning', 'reasoning_content'])(
    'thinking goes back in %s if it came in it',
    async (field) => {
      const { result, heard } = await exchange(
        'openai',
        replyOf([{ [field]: 'H' }, { [field]: 'm.' }, whole()]),
      )
      expect(heard).toContain('thinking')
      const { messages } = await following('openai', result)
      expect(messages[2][field]).toBe('Hm.')
      expect(messages.slice(3).map(({ role }) => role)).toEqual(['tool', 'user'])
      expect(messages[4].content[1].image_url.url).toBe(`data:image/png;base64,${PIXELS}`)
    },
  )

  test("OpenRouter's signed thinking and Gemini's signed calls go back whole", async () => {
    const detail = (fields) => ({
      reasoning: fields.text,
      reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }],
    })
    const extra_content = { google: { thought_signature: 'def' } }
    const deltas = [
      detail({ text: 'H' }),
      detail({ text: 'm.' }),
      detail({ signature: 'abc' }),
      whole({ extra_content }),
    ]
    const { result } = await exchange('openai', replyOf(deltas))
    const [, , reply] = (await following('openai', JSON.parse(JSON.stringify(result)))).messages
    expect(reply.reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'Hm.', signature: 'abc' },
    ])
    expect(reply.tool_calls[0].extra_content).toEqual(extra_content)
  })

  test('cached input is billed once, and thinking that is counted apart is billed too', async () => {
    const prompt_tokens_details = { cached_tokens: 30, cache_write_tokens: 15 }
    const usage = { prompt_tokens: 50, completion_tokens: 9, total_tokens: 99, prompt_tokens_details }
    const { result } = await exchange('openai', replyOf([whole()], 'tool_calls', usage))
    expect(result.usage).toEqual({ input: 5, cacheRead: 30, cacheWrite: 15, output: 49 })
  })

  test('the limit of a reply has the name that its server obeys', async () => {
    expect((await exchange('openai', '')).sent.max_tokens).toBe(80)
    expect((await exchange('openai', '', { model: 'gpt-5' })).sent).toMatchObject({
      max_completion_tokens: 80,
    })
  })

  test.each([
    ['', '/v1/chat/completions'],
    ['/v1/', '/v1/chat/completions'],
    ['/api/v1/chat/completions', '/api/v1/chat/completions'],
    ['/v1beta/openai/', '/v1beta/openai/chat/completions'],
  ])('an address that ends in "%s" is asked at %s', async (path, url) => {
    expect((await exchange('openai', '', { path })).url).toBe(url)
  })

  test.each([
    [429, { code: 'insufficient_quota', message: 'Pay.' }, { nature: 'permanent' }],
    [429, { code: 'rate_limit_exceeded', message: 'Wait.' }, { nature: 'passing', mayBeBilled: false }],
    [
      400,
      { message: "This model's maximum context length is 8192 tokens." },
      { nature: 'too_long', window: 8192 },
    ],
    [200, { code: 502, message: 'The seller went away.' }, { nature: 'passing', mayBeBilled: true }],
  ])('a %i with %j is %j', async (status, error, failure) => {
    const body = status === 200 ? sse([{ error }]) : JSON.stringify({ error })
    expect((await exchange('openai', { status, body })).result).toMatchObject(failure)
  })
})

describe('Responses', () => {
  const THINKING = {
    type: 'reasoning',
    id: 'rs_1',
    summary: [{ type: 'summary_text', text: 'Hm.' }],
    encrypted_content: 'abc',
  }
  const CALL = { type: 'function_call', id: 'fc_1', call_id: 'a', name: 'read_file', arguments: JSON_INPUT }
  const usage = { input_tokens: 50, output_tokens: 9, input_tokens_details: { cached_tokens: 30 } }
  const EVENTS = [
    { type: 'response.reasoning_summary_text.delta', item_id: 'rs_1', delta: 'Hm.' },
    { type: 'response.output_item.done', item: THINKING },
    { type: 'response.function_call_arguments.delta', item_id: 'fc_1', delta: JSON_INPUT },
    { type: 'response.output_item.done', item: CALL },
  ]

  test('thinking goes back verbatim, and a call loses its id with it', async () => {
    const { result, sent } = await exchange(
      'responses',
      sse([...EVENTS, { type: 'response.completed', response: { usage } }]),
    )
    expect(sent).toMatchObject({
      store: false,
      include: ['reasoning.encrypted_content'],
      max_output_tokens: 80,
    })
    expect(result).toMatchObject({
      stop: 'calls',
      usage: { input: 20, cacheRead: 30, output: 9 },
      content: [
        { type: 'thinking', text: 'Hm.', signed: true },
        { type: 'call', input: INPUT },
      ],
    })
    const { input } = await following('responses', result)
    expect(input.slice(1, 4)).toEqual([
      THINKING,
      CALL,
      { type: 'function_call_output', call_id: 'a', output: 'A scan.' },
    ])
    const compacted = await following('responses', { ...result, content: result.content.slice(1) })
    expect(compacted.input[1]).toEqual({ ...CALL, id: undefined })
  })

  test.each([
    [
      {
        type: 'response.incomplete',
        response: { usage, incomplete_details: { reason: 'max_output_tokens' } },
      },
      { stop: 'cut_off' },
    ],
    [
      { type: 'response.failed', response: { error: { code: 'server_error', message: 'Oh.' } } },
      { nature: 'passing' },
    ],
    [{ type: 'error', code: 'context_length_exceeded', message: 'Long.' }, { nature: 'too_long' }],
    [{ type: 'response.in_progress' }, { nature: 'passing', mayBeBilled: true }],
  ])('no call runs from a stream that ends with %j', async (last, outcome) => {
    expect((await exchange('responses', sse([...EVENTS, last]))).result).toMatchObject(outcome)
  })
})
