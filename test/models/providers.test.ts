import fs from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { providerNamed, serverOf } from '../../src/main/models/providers.ts'
import { examine } from '../../src/main/maintenance/doctor.ts'
import { settingsSchema } from '../../src/shared/task/settings.ts'
import { KEY, OFFICE_KEY, call, say, scene } from '../support/scene.ts'

function named(name, env = {}, settings = {}) {
  for (const [variable, value] of Object.entries(env)) vi.stubEnv(variable, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  return providerNamed(name, settingsSchema.parse(settings))
}

test.each([
  ['0.0.0.0', 'http://127.0.0.1:11434'],
  [':8000', 'http://127.0.0.1:8000'],
  ['gpu.example:80', 'http://gpu.example'],
  ['"gpu.example"', 'http://gpu.example:11434'],
  ['[::]:11434', 'http://[::1]:11434'],
  ['https://gpu.example/ollama/', 'https://gpu.example/ollama'],
])('OLLAMA_HOST=%s is %s', (OLLAMA_HOST, url) => {
  expect(named('ollama', { OLLAMA_HOST }).url).toBe(url)
})

test('an address comes from the entry, else the variable, else `endpoint`', () => {
  const [env, endpoint] = [{ ANTHROPIC_BASE_URL: 'http://b.example' }, 'http://c.example']
  expect(named('anthropic', {}, { endpoint }).url).toBe(endpoint)
  expect(named('anthropic', env, { endpoint }).url).toBe('http://b.example')
  expect(named('anthropic', env, { providers: { anthropic: { url: 'http://a.example' } } }).url).toBe(
    'http://a.example',
  )
})

test('OpenAI itself gets the Responses API, and another address Chat Completions', () => {
  expect(named('openai').api).toBe('responses')
  expect(named('openai', { OPENAI_BASE_URL: 'http://gpu.example/v1' }).api).toBe('openai')
})

test('ANTHROPIC_AUTH_TOKEN is a key', async () => {
  expect((await serverOf(named('anthropic', { ANTHROPIC_AUTH_TOKEN: 'a-token' }))).key).toBe('a-token')
})

test.each([
  ['an unknown name', { provider: 'olama' }, {}, /no provider called "olama".*ollama/],
  ['half an entry', { provider: 'office' }, { office: { api: 'openai' } }, /needs both/],
  ['a variable that is not set', { provider: 'openai' }, { openai: { key: '${NOT_SET}' } }, /Set NOT_SET/],
])('%s is refused', async (_, task, providers, cause) => {
  const s = await scene({ task, settings: { providers } })
  await expect(s.start()).rejects.toThrow(cause)
})

test('an endpoint typed with /v1 works', async () => {
  const s = await scene()
  vi.stubEnv('ANTHROPIC_BASE_URL', `${s.api.url}/v1/`)
  await s.run()
  expect(s.api.turns[0].url).toBe('/v1/messages')
})

test("a provider gets its own key and nobody else's, and no key reaches the model, a hook or the log", async () => {
  const env = {
    OPENAI_API_KEY: 'openai-key-0123456789',
    OPENAI_ORG_ID: 'org-1',
    OPENAI_CUSTOM_HEADERS: 'x-pass: 1',
  }
  const keys = `${OFFICE_KEY} ${KEY} ${env.OPENAI_API_KEY}`
  const s = await scene({
    chat: {},
    env,
    files: { 'keys.txt': keys },
    task: { hooks: { on_stop: 'echo "[$OFFICE_KEY]" > folder/hook.txt' } },
    script: [call('read_file', { path: 'keys.txt' })],
  })
  const { run } = await s.run()
  const [{ headers }, { raw }] = s.api.turns
  expect(headers.authorization).toBe(`Bearer ${OFFICE_KEY}`)
  expect(JSON.stringify(headers)).not.toMatch(/org-1|x-pass|openai-key|dummy-key/)
  for (const key of keys.split(' ')) expect(raw + JSON.stringify(s.events(run))).not.toContain(key)
  expect(s.read('hook.txt')).toBe('[]\n')
})

test('a local server is free, needs no key, and gives its model to a task that names none', async () => {
  const s = await scene({ chat: {}, task: { provider: 'llama.cpp', model: undefined, price: undefined } })
  fs.writeFileSync(`${s.home}/settings.yaml`, `providers: {llama.cpp: {url: "${s.api.url}"}}`)
  expect(await s.run()).toMatchObject({
    reason: 'answered',
    usd: 0,
    provider: 'llama.cpp',
    model: 'small-model',
  })
  expect(s.api.turns[0].headers.authorization).toBeUndefined()
})

describe('the settings', () => {
  test('never give out a key that is written in them, and keep it while its address stays', async () => {
    const office = { api: 'openai', url: 'http://gpu.example', key: 'written-key-0123456789' }
    const s = await scene({ settings: { providers: { office } } })
    const written = () => fs.readFileSync(`${s.home}/settings.yaml`, 'utf8')
    expect(JSON.stringify([await s.call('settings', {}), await s.call('providers', {})])).not.toContain(
      office.key,
    )

    await s.call('saveSettings', { draft: { daily_usd: 3 } })
    await s.call('saveProvider', { name: 'office', draft: { api: 'openai', url: office.url, window: 9000 } })
    expect(JSON.parse(written())).toEqual({
      daily_usd: 3,
      providers: { office: { ...office, window: 9000 } },
    })
    await s.call('saveProvider', { name: 'office', draft: { api: 'openai', url: 'http://other.example' } })
    expect(written()).not.toContain(office.key)
    await s.call('removeProvider', { name: 'office' })
    expect(JSON.parse(written())).toEqual({ daily_usd: 3 })
  })

  test("list a provider's models, and say which have no price", async () => {
    const s = await scene({
      chat: { models: ['a', 'b'] },
      settings: { prices: { b: { input: 1, output: 1 } } },
    })
    expect(await s.call('models', { provider: 'office' })).toEqual([
      { id: 'a', isPriced: false },
      { id: 'b', isPriced: true },
    ])
  })
})

describe('a test of a model', () => {
  const CRATES = call('record_crates', { count: 41 })
  const found = async (s) => (await examine(s.host, { models: {} })).find(({ name }) => name === 'anthropic')

  test('makes one tool call, whose cost counts toward the daily ceiling', async () => {
    const s = await scene({ script: [CRATES] })
    expect(await found(s)).toMatchObject({
      status: 'ok',
      detail: expect.stringContaining('made a tool call'),
    })
    expect(s.api.turns).toHaveLength(1)
    expect(s.host.store.spend.since(0).spent).toBeCloseTo(s.api.usd, 8)
  })

  test.each([
    ['only talks', say('I have recorded it.'), /no tool call/],
    ['calls wrongly', call('record_crates', { count: 14 }), /wrongly/],
    ['is refused', { status: 401, message: `Bad key ${KEY}` }, /Bad key \[the key\].*Check the API key/],
  ])('fails when it %s', async (_, reply, cause) => {
    expect(await found(await scene({ script: [reply] }))).toMatchObject({
      status: 'failed',
      detail: expect.stringMatching(cause),
    })
  })

  test('is not made past the daily ceiling, or unasked', async () => {
    const s = await scene({ script: [CRATES], settings: { daily_usd: 0.001 } })
    expect((await found(s)).detail).toMatch(/daily ceiling/)
    await examine(s.host)
    expect(s.api.turns).toEqual([])
  })
})
