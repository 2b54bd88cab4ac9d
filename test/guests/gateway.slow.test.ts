import { realpathSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MAX_REFUSALS } from '../../src/main/guests/desk.ts'
import { packagePath } from '../../src/main/package-paths.ts'
import { startResponses } from '../support/responses.ts'
import { KEY, OFFICE_KEY, call, say, until, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { guestScene, shell } from './guest.ts'

const JSON_TYPE = { 'content-type': 'application/json' }
const ofType = (s, { run }, wanted) => s.events(run).filter(({ type }) => type === wanted)
const onOffice = (url, task = {}) => ({
  task: { provider: 'office', model: 'small-model', ...task },
  settings: { providers: { office: { api: 'openai', url, key: '${OFFICE_KEY}' } } },
  env: { OFFICE_KEY },
})

describe('the cap', () => {
  test('holds against requests that come all at once', async () => {
    const s = await guestScene({
      program: 'await Promise.all(Array.from({ length: 12 }, (_, n) => work(`Part ${n}`)))',
      task: { limits: { usd: 0.3 } },
      script: ({ n }) => ({ ...shell(`echo ${n}`), outputTokens: 3900 }),
    })
    const { reason, usd } = await s.run()
    expect(reason).toBe('spend_limit')
    expect(s.api.usd).toBeGreaterThan(0.2)
    expect(s.api.usd).toBeLessThanOrEqual(usd + 1e-9)
    expect(usd).toBeLessThanOrEqual(0.3)
  })

  test('more requests than are served at once wait their turn', async () => {
    const s = await guestScene({
      program:
        'await Promise.all(Array.from({ length: 60 }, (_, n) => ask({ messages: [user(`Part ${n}`)] })))',
    })
    expect(await s.run()).toMatchObject({ reason: 'answered', steps: 60, tokens: s.api.tokens })
  })

  test('a request that is given up while it waits for money costs nothing', async () => {
    const s = await guestScene({
      program: `
        const first = ask({ tools, max_tokens: 128000 })
        while (!fs.existsSync('asked')) await new Promise((resolve) => setTimeout(resolve, 20))
        await post('/v1/messages', { messages: [user('Title?')] }, { signal: AbortSignal.timeout(1000) }).catch(() => {})
        fs.writeFileSync('gave-up', '')
        await first
        await ask()`,
      task: { limits: { usd: 0.3 } },
      async script() {
        write(s.folder, { asked: '' })
        await until(() => s.exists('gave-up'))
        await new Promise((resolve) => setTimeout(resolve, 200))
      },
    })
    expect((await s.run()).usd).toBeCloseTo(s.api.usd, 6)
  })

  test('a reply that the cap cuts short is not taken for the end of the job', async () => {
    const s = await guestScene({ task: { limits: { usd: 0.03 } }, script: [{ outputTokens: 3900 }] })
    expect((await s.run()).reason).toBe('spend_limit')
    expect(s.api.turns[0].body.max_tokens).toBeLessThan(3000)
  })

  test('a request is priced by the model that it names, and a cache for an hour at its own price', async () => {
    const usage = { input_tokens: 0, cache_creation_input_tokens: 100, output_tokens: 10 }
    const body = JSON.stringify({ content: [], stop_reason: 'end_turn', usage })
    const { url } = await serve(() => ({ headers: JSON_TYPE, body }))
    const s = await guestScene({
      program: `for (const ttl of ['5m', '1h'])
        await post('/v1/messages', { model: 'dear', messages: [user(ttl)], cache_control: { ttl } })`,
      settings: { prices: { dear: { input: 100, output: 1000 } } },
      task: { limits: { usd: 50 } },
      env: { ANTHROPIC_BASE_URL: url },
    })
    expect(ofType(s, await s.run(), 'reply.received').map(({ cost }) => cost.usd)).toEqual([0.0225, 0.03])
  })

  test('a stream is passed on as it comes, and costs its reservation if it is cut or abandoned', async () => {
    const s = await guestScene({
      program: `
        await ask({ tools }).catch(() => {})
        const { body } = await post('/v1/messages', { max_tokens: 4000, stream: true, tools, messages: [user('Go')] })
        for await (const chunk of body) if (Buffer.from(chunk).includes('Half')) break`,
      script: [{ fault: 'cut' }, { text: 'Half', fault: 'stall' }],
    })
    const summary = await s.run()
    const reserved = ofType(s, summary, 'attempt.started').map((event) => event.reserved)
    expect(ofType(s, summary, 'attempt.failed').map(({ cost }) => cost)).toEqual(reserved)
    expect([reserved.length, summary.usd]).toEqual([2, reserved[0].usd + reserved[1].usd])
  })
})

describe('failures', () => {
  test('an outage is waited out for the guest, until limits.outage', async () => {
    const s = await guestScene({
      program: 'await ask()',
      script: [{ status: 529 }, { status: 503 }, say('Back.')],
    })
    expect(await s.run()).toMatchObject({ reason: 'answered', answer: 'Back.' })
    for (const failure of [{ status: 529 }, { fault: 'overloaded' }]) {
      const script = ({ n }) => (n === 1 ? shell('ls') : failure)
      const away = await guestScene({ task: { limits: { outage: '1s' } }, script })
      expect(await away.run()).toMatchObject({
        reason: 'error',
        detail: expect.stringContaining('limits.outage'),
      })
    }
  })

  test('a guest that retries a refusal for ever is ended, and is not shown the key', async () => {
    const s = await guestScene({
      program: 'for (;;) await ask({ tools }).catch(({ message }) => fs.writeFileSync("said", message))',
      script: () => ({ status: 401, message: `Bad key ${KEY}` }),
    })
    expect(await s.run()).toMatchObject({ reason: 'error', usd: 0, detail: expect.stringContaining('401') })
    expect(s.api.turns).toHaveLength(MAX_REFUSALS)
    expect(s.read('said')).toContain('Bad key [the key]')
  })

  test.each([
    ['a stream', 'text/event-stream', (json) => `event: error\ndata: ${json}\n\n`],
    ['a whole reply', 'application/json', (json) => json],
  ])('an error inside %s is named, not retried, and has no key in it', async (_name, type, frame) => {
    const error = { type: 'invalid_request_error', message: `No credit for ${KEY}` }
    const body = frame(JSON.stringify({ type: 'error', error }))
    const { url, hits } = await serve(() => ({ headers: { 'content-type': type }, body }))
    const s = await guestScene({
      program: 'await ask().catch(({ message }) => fs.writeFileSync("said", message))',
      env: { ANTHROPIC_BASE_URL: url },
    })
    expect(await s.run()).toMatchObject({ reason: 'error', detail: expect.stringContaining('No credit') })
    expect(s.read('said')).toContain('No credit for [the key]')
    expect(hits.filter(({ method }) => method === 'POST')).toHaveLength(1)
  })

  test('a stream that goes quiet is put down to limits.stall', async () => {
    const s = await guestScene({
      program: 'await ask()',
      task: { limits: { stall: '1s' } },
      script: [{ fault: 'stall' }],
    })
    expect((await s.run()).detail).toContain('limits.stall')
  })

  test('nothing but a model call with the token is sent on', async () => {
    const s = await guestScene({
      program: `
        const messages = [user('Go')]
        const tries = [
          ['/v1/files', {}], ['/v1/messages/batches', {}], ['/v1/chat/completions', { messages }],
          ['/v1/messages', { messages }, { headers: { 'x-api-key': 'guess' } }],
          ['/v1/messages', {}, { body: '{' }], ['/v1/messages', { messages: 3 }],
          ['/v1/messages', { messages: [user('x'.repeat(33e6))] }],
          ['/v1/messages', { messages, speed: 'fast' }],
        ]
        const statuses = []
        for (const one of tries) statuses.push((await post(...one)).status)
        fs.writeFileSync('statuses', statuses.join(' '))`,
    })
    const summary = await s.run()
    expect([s.read('statuses'), s.api.turns]).toEqual(['404 404 404 401 400 400 413 400', []])
    expect(ofType(s, summary, 'request.refused').at(-1).why).toContain('speed: "fast"')
  })
})

describe("OpenAI's protocols", () => {
  test('a Chat Completions stream is given a limit, and asked for a bill that the guest is spared', async () => {
    const s = await guestScene({
      chat: {},
      program: `
        const messages = [user('Go')]
        fs.writeFileSync('got', await (await post('/chat/completions', { stream: true, messages })).text())
        const made = { id: 'call_1_0', type: 'function', function: { name: 'look', arguments: '{}' } }
        messages.push({ role: 'assistant', tool_calls: [made] }, { role: 'tool', tool_call_id: made.id, content: 'a boat' })
        await (await post('/chat/completions', { stream: true, messages })).text()`,
      script: [call('look')],
    })
    const summary = await s.run()
    expect(summary).toMatchObject({ reason: 'answered', steps: 2, tokens: s.api.tokens })
    expect(s.api.turns[0]).toMatchObject({
      body: { max_tokens: 16_000 },
      headers: { authorization: `Bearer ${OFFICE_KEY}` },
    })
    expect(s.read('got')).toMatch(/"finish_reason":"tool_calls"}]}\n\ndata: \[DONE]\n\n$/)
    expect(ofType(s, summary, 'call.finished')).toMatchObject([{ step: 1, text: 'a boat' }])
  })

  test('a whole Chat Completions reply is read, and passed on as it came', async () => {
    const tool_calls = ['a', 'b'].map((id) => ({
      id,
      function: { name: 'look', arguments: `{"at":"${id}"}` },
    }))
    const choices = [{ message: { content: 'Looking.', tool_calls }, finish_reason: 'tool_calls' }]
    const body = JSON.stringify({ choices, usage: { prompt_tokens: 70, completion_tokens: 7 } }, null, 1)
    const { url } = await serve((hit) =>
      hit.method === 'POST' ? { headers: JSON_TYPE, body } : { status: 404 },
    )
    const s = await guestScene({
      ...onOffice(url),
      program: `fs.writeFileSync('got', await (await post('/chat/completions', { messages: [user('Go')] })).text())`,
    })
    const summary = await s.run()
    expect([summary.tokens, s.read('got')]).toEqual([77, body])
    expect(ofType(s, summary, 'reply.received')[0].content).toMatchObject([
      { text: 'Looking.' },
      { input: { at: 'a' } },
      { input: { at: 'b' } },
    ])
  })

  test.each([true, false])("a custom tool's call on Responses is recorded (stream: %s)", async (stream) => {
    const api = await startResponses([{ text: 'Patching.', calls: [['apply_patch', '*** Begin']] }])
    const s = await guestScene({
      ...onOffice(api.url),
      program: `for (const input of ['Go', [{ type: 'custom_tool_call_output', call_id: 'call_1_0', output: 'Patched' }]])
        await (await post('/responses', { stream: ${stream}, input })).text()`,
    })
    const summary = await s.run()
    expect([summary.tokens, api.turns[0].body.max_output_tokens]).toEqual([api.tokens, 16_000])
    expect(ofType(s, summary, 'reply.received')[0].content).toMatchObject([
      { text: 'Patching.' },
      { name: 'apply_patch', input: { input: '*** Begin' } },
    ])
    expect(ofType(s, summary, 'call.finished')).toMatchObject([{ outcome: 'ok', text: 'Patched' }])
  })
})

describe("the makers' own clients, with their ordinary fields", () => {
  const modules = realpathSync(packagePath('node_modules'))
  const task = { commands: { read: [modules] } }

  test("Anthropic's", async () => {
    const s = await guestScene({
      task,
      program: `
        const { Anthropic } = await import('${modules}/@anthropic-ai/sdk/index.mjs')
        const { messages, beta } = new Anthropic()
        const body = {
          model: NIGHTDESK_MODEL, max_tokens: 900, tools, messages: [user('Go')], system: 'Be brief.',
          stop_sequences: ['End'], metadata: { user_id: 'u' }, tool_choice: { type: 'auto' }, service_tier: 'auto',
          cache_control: { type: 'ephemeral' }, thinking: { type: 'adaptive' }, output_config: { effort: 'low' },
        }
        const replies = [await messages.stream(body).finalMessage(), await beta.messages.stream(body).finalMessage()]
        fs.writeFileSync('got', replies.map(({ content }) => content.at(-1).text).join())`,
      script: [say('One'), say('Two')],
    })
    expect((await s.run()).usd).toBeCloseTo(s.api.usd, 9)
    expect(s.read('got')).toBe('One,Two')
  })

  test("OpenAI's", async () => {
    const fields = {
      temperature: 0.2,
      top_p: 1,
      stop: ['End'],
      seed: 1,
      n: 1,
      user: 'u',
      metadata: { a: 'b' },
      store: false,
      response_format: { type: 'text' },
      tool_choice: 'auto',
      parallel_tool_calls: false,
      prompt_cache_options: { mode: 'implicit' },
      repetition_penalty: 1.1,
    }
    const s = await guestScene({
      chat: {},
      task,
      program: `
        const { OpenAI } = await import('${modules}/openai/index.mjs')
        const body = { ...${JSON.stringify(fields)}, model: NIGHTDESK_MODEL, messages: [user('Go')] }
        fs.writeFileSync('got', await new OpenAI().chat.completions.stream(body).finalContent())`,
      script: [say('One')],
    })
    expect((await s.run()).usd).toBeCloseTo(s.api.usd, 9)
    expect([s.read('got'), s.api.turns[0].body]).toMatchObject(['One', fields])
  })
})
