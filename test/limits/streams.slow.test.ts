// Every stream that the product reads, from a peer that never stops.
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { describe, expect, vi } from 'vitest'
import { guestScene } from '../guests/guest.ts'
import { OFFICE_KEY, call, say, scene, times, until } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { capped, expectStated, flood, refusalOf, test, watching } from './capped.ts'

const [SSE, NDJSON, JSON_TYPE] = ['text/event-stream', 'application/x-ndjson', 'application/json']
const KILOBYTE = 'word '.repeat(200)
/** A gigabyte in a megabyte. */
const BOMB = Buffer.concat(times(1000, String).fill(gzipSync(Buffer.alloc(1e6))))
const event = (data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`
const ofType = (s, { run }, wanted) => s.events(run).filter(({ type }) => type === wanted)

const endless =
  (type, start, repeated, status = 200) =>
  (_hit, response) => {
    response.writeHead(status, { 'content-type': type }).write(start)
    flood(response, repeated)
  }
const packed = (type) => () => ({ headers: { 'content-type': type, 'content-encoding': 'gzip' }, body: BOMB })

test('the cap ends a process that holds too much outside its heap', async () => {
  await expect(capped('hoard', 8e8)).rejects.toThrow('passed the cap')
})

const DELTAS = {
  anthropic: (text) => event({ type: 'content_block_delta', index: 0, delta: { text } }),
  openai: (content) => event({ choices: [{ delta: { content } }] }),
  responses: (delta) => event({ type: 'response.output_text.delta', delta }),
  ollama: (content) => `${JSON.stringify({ message: { content } })}\n`,
}

/** Each is a protocol, what its server does, and the figure that refuses it. */
const REPLIES = [
  ...Object.entries(DELTAS).flatMap(([api, delta]) => {
    const [type, start] = api === 'ollama' ? [NDJSON, ''] : [SSE, 'data: ']
    return [
      [api, 'an endless line', endless(type, `${start}{"a":"`, 'x'), '16 MB'],
      [api, 'endless deltas', endless(type, '', delta(KILOBYTE)), '8,000,000 characters'],
      [api, 'endless blank lines', endless(type, '', '\n'), api === 'ollama' ? '500,000' : '500,000 events'],
      [api, 'a compressed gigabyte', packed(type), 'compressed'],
    ]
  }),
  ['anthropic', 'an endless event of short lines', endless(SSE, '', 'data: 12345\n'), '16 MB'],
  ['openai', 'an endless event of short lines', endless(SSE, '', 'data: 12345\n'), '16 MB'],
  ['openai', 'endless comments', endless(SSE, '', `: ${KILOBYTE}\n\n`), '64 MB'],
  ['openai', 'endless values', endless(SSE, 'data: [', '{},'), '1,000,000 JSON values'],
  ['ollama', 'endless nesting', endless(NDJSON, '', '['), '200 deep'],
]

/** A task's keys for a provider that gives `answer` to each request for a reply. */
async function provider(api, answer) {
  const asked = []
  const { url } = await serve((hit, response) => {
    if (hit.url === '/api/show' && api === 'ollama') return { body: '{"capabilities":["tools"]}' }
    if (!/messages|responses|chat/.test(hit.url)) return { status: 404 }
    asked.push(hit)
    return answer(hit, response)
  })
  const task = { provider: 'own', model: 'small' }
  const settings = { providers: { own: { api, url, key: '${OFFICE_KEY}' } } }
  return { asked, setting: { task, settings, env: { OFFICE_KEY } } }
}

describe("a model's reply", () => {
  test.each(REPLIES)('on %s, %s ends the run at the price of one try', async (api, _, answer, figure) => {
    const { asked, setting } = await provider(api, answer)
    const s = await scene(setting)
    const summary = await capped('run', s.taskFile)
    expectStated(summary.detail, figure, 'models')
    expect([summary.reason, asked.length]).toEqual(['error', 1])
    const [{ reserved }] = ofType(s, summary, 'attempt.started')
    expect([summary.usd > 0, summary.usd]).toEqual([true, expect.closeTo(reserved.usd, 9)])
  })

  test.each(Object.keys(DELTAS))('on %s, an endless error is what its status says', async (api) => {
    const { asked, setting } = await provider(api, endless(JSON_TYPE, '"', 'x', 400))
    const { reason, detail, usd } = await capped('run', (await scene(setting)).taskFile)
    expectStated(detail, '16 MB', 'models')
    expect([reason, detail, usd, asked.length]).toEqual(['error', expect.stringContaining('400'), 0, 1])
  })

  test('an endless list of models is refused', async () => {
    const { url } = await serve(endless(JSON_TYPE, '{"data":["', 'x'))
    await scene({ settings: { providers: { own: { api: 'openai', url } } } })
    expectStated(await refusalOf('client', 'call', 'models', { provider: 'own' }), '16 MB', 'models')
  })

  test('the longest that can be asked for is taken, a token an event', async () => {
    const token = event({ id: 'x'.repeat(400), choices: [{ delta: { reasoning: 'word ' } }] })
    const usage = { prompt_tokens: 3000, completion_tokens: 9000 }
    const last = event({ choices: [{ delta: { content: 'Done.' }, finish_reason: 'stop' }], usage })
    const body = token.repeat(128_000) + last
    const { setting } = await provider('openai', () => ({ headers: { 'content-type': SSE }, body }))
    expect(await capped('run', (await scene(setting)).taskFile)).toMatchObject({ ok: true, tokens: 12_000 })
  })

  test.each([
    ['100 deep', `{"a":${'['.repeat(5e5)}`],
    ['1,000,000 JSON values', `{"a":[${'{},'.repeat(2e6)}0]}`],
  ])("a call's input of more than %s is asked for again, and never run", async (figure, input) => {
    const calls = [{ index: 0, id: 'a', function: { name: 'list_files', arguments: input } }]
    const body = event({ choices: [{ delta: { tool_calls: calls }, finish_reason: 'tool_calls' }] })
    const { asked, setting } = await provider('openai', () => ({ headers: { 'content-type': SSE }, body }))
    const { detail, steps } = await capped('run', (await scene(setting)).taskFile)
    expectStated(detail, figure, 'models')
    expect([asked.length, steps]).toEqual([3, 0])
  })
})

describe('a guest', () => {
  const TELL = 'console.log(await ask({}).catch(String)); process.exit(1)'

  test.each([
    ['an endless line', endless(SSE, 'data: "', 'x'), '16 MB', true],
    ['endless comments', endless(SSE, '', `: ${KILOBYTE}\n\n`), '64 MB', true],
    ['an endless whole reply', endless(JSON_TYPE, '"', 'x'), '16 MB', true],
    ['a compressed gigabyte', packed(SSE), 'compressed', true],
    ['an endless error', endless(JSON_TYPE, '"', 'x', 400), '16 MB', false],
  ])('is not passed %s', async (_, answer, figure, isBilled) => {
    const { asked, setting } = await provider('anthropic', answer)
    const s = await guestScene({ ...setting, program: TELL })
    const summary = await capped('run', s.taskFile)
    const [{ error, cost }] = ofType(s, summary, 'attempt.failed')
    expectStated(error, figure, 'models')
    const [{ reserved }] = ofType(s, summary, 'attempt.started')
    expect([asked.length, cost.usd]).toEqual([1, isBilled ? reserved.usd : 0])
  })

  const sending = (start, repeated, count = 1) => `
    const { request } = await import('node:http')
    const piece = ${JSON.stringify(repeated)}.repeat(20_000)
    const send = () => new Promise((resolve) => {
      const sent = request(ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', headers: { 'x-api-key': ANTHROPIC_API_KEY } })
      const write = () => sent.write(piece, (error) => error || setImmediate(write))
      sent.on('error', resolve).on('response', ({ statusCode }) => resolve(statusCode, sent.destroy())).write('${start}')
      write()
    })
    fs.writeFileSync('answers', String(await Promise.all(Array.from({ length: ${count} }, send))))`

  test.each([
    ['32 MB', sending('"', 'xxx')],
    ['1,000,000 JSON values', sending('[', '{},')],
    ['200 deep', sending('', '[')],
    ['32 MB', sending('"', 'xxx', 6)],
  ])('is told when an endless request passes %s', async (figure, program) => {
    const s = await guestScene({ program })
    const summary = await capped('run', s.taskFile)
    expectStated(ofType(s, summary, 'request.refused')[0].why, figure, 'guests')
    expect([s.read('answers'), s.api.turns, summary.usd]).toEqual([
      expect.stringMatching(/^(413,?)+$/),
      [],
      0,
    ])
  })

  test('has 16 requests served at once, and the others after them', async () => {
    let [open, most] = [0, 0]
    const s = await guestScene({
      program: `await Promise.all(Array.from({ length: 100 }, (_, n) => ask({ max_tokens: 9, messages: [user('Ask ' + n)] })))`,
      task: { limits: { steps: 200 } },
      async script({ n }) {
        most = Math.max(most, ++open)
        await until(() => most >= 16)
        // Time for a seventeenth to come, if it could.
        if (n <= 16) await sleep(300)
        open--
        return say(`Reply ${n}`)
      },
    })
    expect(await capped('run', s.taskFile)).toMatchObject({ ok: true, steps: 100 })
    expect(most).toBe(16)
  })

  test('that opens 900 connections keeps 512', async () => {
    const s = await guestScene({
      program: `
        const { connect } = await import('node:net')
        const { hostname, port } = new URL(ANTHROPIC_BASE_URL)
        const { setTimeout: sleep } = await import('node:timers/promises')
        const sockets = Array.from({ length: 900 }, () => connect(port, hostname).on('error', () => {}).resume())
        const kept = () => sockets.filter((socket) => !socket.destroyed).length
        do await sleep(300)
        while (kept() > 512)
        fs.writeFileSync('kept', kept() + ' connections')
        process.exit()`,
    })
    await capped('run', s.taskFile)
    expectStated(s.read('kept'), '512 connections', 'guests')
  })

  test("that is the SDK's program is ended at an endless line", async () => {
    const { folder, home } = await scene()
    expectStated(await capped('asSdkProgram', folder, home, "tr '\\0' x < /dev/zero"), '32 MB', 'guests')
  })

  test('that prints an endless line is ended', async () => {
    const s = await scene({ task: { agent: { command: "tr '\\0' x < /dev/zero" } } })
    expectStated((await capped('run', s.taskFile)).detail, '500 MB', 'guests')
  })
})

describe('a process', () => {
  const ALLOWED = { permissions: { allow: 'run_command' } }

  test.each(["tr '\\0' x < /dev/zero", 'yes', "yes $'\\e[1m'", 'cat /dev/urandom >&2'])(
    'the command %s is ended, and its work is kept',
    async (printer) => {
      const s = await scene({
        task: ALLOWED,
        script: [call('run_command', { command: `echo a > made; ${printer}` })],
      })
      expect((await capped('run', s.taskFile)).ok).toBe(true)
      expectStated(s.resultsOf(1)[0].text, '8 MB', 'reference/tools')
      expect(s.read('made')).toBe('a\n')
    },
  )

  test('a check that prints without end fails', async () => {
    const s = await scene({ task: { done_when: { command: 'yes' }, limits: { steps: 1 } } })
    const summary = await capped('run', s.taskFile)
    expect(summary.ok).toBe(false)
    expectStated(JSON.stringify(s.events(summary.run)), '8 MB', 'reference/tools')
  })

  test('a background command that prints without end is ended, and little of it is kept', async () => {
    const start = call('run_command', { command: `yes ${'word'.repeat(20)}`, background: true })
    const hasEnded = () =>
      s.host.reader.state(s.host.store.runs.places()[0].run).background.values().next().value?.end
    const s = await scene({
      task: ALLOWED,
      script: async ({ n }) =>
        n === 1 ? start : vi.waitUntil(hasEnded, { timeout: 100_000, interval: 500 }).then(() => say()),
    })
    const logged = JSON.stringify(s.events((await capped('run', s.taskFile)).run))
    expectStated(logged, '500 MB', 'background')
    expect(logged.length).toBeLessThan(3e6)
  })

  test('a hook may print more than the cap, of which the model sees the start', async () => {
    const hook = 'echo No. >&2; head -c 700M /dev/zero >&2; exit 1'
    const s = await scene({
      task: { hooks: { before_tool: hook } },
      script: [call('write_file', { path: 'a', content: '' })],
    })
    await capped('run', s.taskFile)
    const [{ text }] = s.resultsOf(1)
    expect([text, text.length < 2200, s.exists('a')]).toEqual([
      expect.stringMatching(/exited with 1/),
      true,
      false,
    ])
  })
})

describe('an MCP server', () => {
  async function refusalOfServer(odd) {
    const s = await scene({ task: { mcpServers: { odd } } })
    const message = await refusalOf('run', s.taskFile)
    expect(s.api.turns).toEqual([])
    return message
  }

  test.each([
    ["tr '\\0' x < /dev/zero", '16 MB'],
    ['yes', '20,000 lines'],
    ["yes '[' | tr -d '\\n'", '1,000,000 JSON values'],
  ])('that runs %s is stopped', async (command, figure) => {
    expectStated(await refusalOfServer({ command: 'sh', args: ['-c', command] }), figure, 'mcp')
  })

  test('may print more errors than the cap', async () => {
    const command = "head -c 700M /dev/zero >&2; echo ' no config' >&2"
    expect(await refusalOfServer({ command: 'sh', args: ['-c', command] })).toMatch(/no config/)
  })

  test.each([
    ['http', endless(JSON_TYPE, '"', 'x'), '16 MB'],
    ['http', endless(JSON_TYPE, '[', '{},'), '1,000,000 JSON values'],
    ['http', endless(JSON_TYPE, '"', 'x', 500), '16 MB'],
    ['http', endless(SSE, 'data: ', 'x'), '16 MB'],
    ['http', endless(SSE, '', '\n'), '500,000 events'],
    ['http', packed(JSON_TYPE), 'compressed'],
    ['sse', endless(SSE, 'data: ', 'x'), '16 MB'],
    ['sse', endless(SSE, '', `: ${KILOBYTE}\n\n`), '16 MB'],
  ])('over %s is refused an endless answer (%#)', async (type, answer, figure) => {
    expectStated(await refusalOfServer({ type, url: (await serve(answer)).url }), figure, 'mcp')
  })

  test.each([
    ['500 tools', 400],
    ['100 pages', 1],
  ])('may not list more than %s', async (figure, aPage) => {
    const { url } = await serve(({ n, body }) => {
      const { id, method, params } = JSON.parse(body || '{}')
      if (id === undefined) return { status: 202 }
      const result =
        method === 'initialize'
          ? { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo }
          : { tools: times(aPage, (i) => ({ name: `t${n}_${i}` })), nextCursor: String(n) }
      return { headers: { 'content-type': JSON_TYPE }, body: JSON.stringify({ jsonrpc: '2.0', id, result }) }
    })
    expectStated(await refusalOfServer({ url }), figure, 'mcp')
  })
})

describe('http_request', () => {
  async function ask(answer, input = {}, entry = {}) {
    const { url, hits } = await serve(answer)
    const s = await scene({
      files: { saved: 'before' },
      beside: { 'schema.json': '{"type":"array"}' },
      task: {
        network: { url: `${url}/`, ...entry },
        permissions: { allow: 'http_request' },
        limits: { context: 900_000 },
      },
      script: [
        call('read_file', { path: 'saved' }),
        { ...call('http_request', { url, save_to: 'saved', ...input }), outputTokens: 9 },
      ],
    })
    await capped('run', s.taskFile)
    return { ...s.resultsOf(2)[0], hits, saved: s.read('saved') }
  }
  const CHECKED = { schema: 'schema.json' }

  test.each([
    ['25 MB', endless(JSON_TYPE, '', 'x')],
    ['25 MB', endless(JSON_TYPE, '', 'x', 500)],
    ['25 MB', packed(JSON_TYPE)],
    ['5 redirects', ({ n }) => ({ status: 302, headers: { location: `/${n}` } })],
    ['5,000,000 JSON values', () => ({ body: `[${'{},'.repeat(8e6)}0]` }), CHECKED],
    ['1,000 deep', () => ({ body: '['.repeat(4e6) + ']'.repeat(4e6) }), CHECKED],
  ])('saves no answer past %s (%#)', async (figure, answer, entry = {}) => {
    const { text, saved } = await ask(answer, {}, entry)
    expectStated(text, figure, 'reference/tools')
    expect(saved).toBe('before')
  })

  test.each([
    ['1 MB', { method: 'PUT', body: 'é'.repeat(500_001) }],
    ['8,000', { url: `http://127.0.0.1/${'a'.repeat(100_000)}` }],
  ])('sends no request past %s', async (figure, input) => {
    const { text, hits } = await ask(undefined, input)
    expectStated(text, figure, 'reference/tools')
    expect(hits).toEqual([])
  })

  test('checks and saves an answer that is just within its limits', async () => {
    const body = `[${'{"id":1234567},'.repeat(1_660_000)}0]`
    const { isError, saved } = await ask(() => ({ body }), {}, CHECKED)
    expect([isError, saved === body]).toEqual([false, true])
  })
})

test.each([
  ['64 kB', endless(NDJSON, '', 'x')],
  ['2 MB', endless(NDJSON, '', '{"id":"a","event":"keepalive"}\n')],
])("ntfy's stream is cut at %s", async (figure, answer) => {
  const { error } = await capped('listen', `${(await serve(answer)).url}/answers`)
  expectStated(error, figure, 'guides/phone')
})

test("a webhook's endless answer is left unread", async () => {
  const { url, hits } = await serve(endless(JSON_TYPE, '', 'x'))
  const s = await scene({ task: { notify: { webhook: url } }, script: [{ status: 401 }] })
  await capped('run', s.taskFile)
  expect(hits).toHaveLength(1)
})

test('a download is cut at its published size, and nothing is installed', async () => {
  const s = await scene({ env: { HF_ENDPOINT: (await serve(endless(JSON_TYPE, '', '['))).url } })
  const release = { 'det.onnx': { path: 'det.onnx', bytes: 2e7, sha256: '' } }
  await expect(capped('download', s.home, release)).rejects.toThrow('it sent more than 20 MB')
  expect(fs.existsSync(`${s.home}/ocr`)).toBe(false)
})

test.each([
  ['saveTask', 'x', '5 MB'],
  ['saveTask', '0,', '1,000,000 JSON values'],
  ['openLog', 'x', '41 MB'],
])("the console's server answers an endless %s of %s, and serves on", async (method, repeated, figure) => {
  await scene()
  const { origin, searchParams } = new URL(await capped('serve'))
  const options = { method: 'POST', headers: { authorization: `Bearer ${searchParams.get('token')}` } }
  const answer = await watching(async () => {
    const request = http.request(`${origin}/api/${method}`, options)
    flood(request, repeated)
    const [response] = await once(request, 'response')
    return readText(response).finally(() => request.destroy())
  })
  expectStated(answer, figure, 'setup')
  expect(await (await fetch(`${origin}/api/runs`, { ...options, body: '{}' })).json()).toMatchObject({
    ok: true,
  })
  await capped('stopServing')
})
