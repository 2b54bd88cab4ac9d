// Each protocol against each real server that speaks it, and what each does at the end of its window.
import { expect, test } from 'vitest'
import { connect, modelOn } from '../../src/main/models/connect.ts'
import { PROTOCOLS } from '../../src/main/models/protocol.ts'
import { providerNamed } from '../../src/main/models/providers.ts'
import { callsOf, textOf } from '../../src/shared/log/messages.ts'
import { settingsSchema } from '../../src/shared/task/settings.ts'
import { scene, times } from '../support/scene.ts'
import { startLlamaCpp, startOllama } from './servers.ts'

const READ_FILE = {
  name: 'read_file',
  description: 'Reads a file.',
  inputSchema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
}
const user = (text) => ({ role: 'user', content: [{ type: 'text', text }] })
const ask = (model, messages, more = {}) =>
  model.send(
    { system: 'You work with files.', tools: [READ_FILE], messages, maxTokens: 80, ...more },
    { signal: new AbortController().signal, onDelta() {} },
  )
const connected = async (entry, model) => {
  const settings = settingsSchema.parse({ providers: { office: entry } })
  return connect(providerNamed('office', settings), { model })
}
const filler = (lines) => times(lines, (n) => `Line ${n}: landed and weighed at the quay.`).join('\n')

test.for([
  {
    name: 'llama.cpp',
    start: () => startLlamaCpp({ window: 1024 }),
    apis: ['openai', 'anthropic', 'responses'],
  },
  { name: 'Ollama', start: startOllama, apis: ['ollama', 'openai', 'anthropic', 'responses'] },
])('$name makes a call on every protocol, and takes its result', async ({ start, apis }) => {
  const { url, model: name } = await start()
  for (const api of apis) {
    const model = modelOn((await PROTOCOLS[api]()).protocol, { provider: 'office', api, url, model: name })
    const opening = user('Read the file notes.txt.')
    const reply = await ask(model, [opening])
    expect(reply, api).toMatchObject({ stop: 'calls', usage: { output: expect.any(Number) } })
    const [call] = callsOf(reply.content)
    // The model sometimes makes up a folder for it.
    expect(call, api).toMatchObject({
      name: 'read_file',
      input: { path: expect.stringMatching(/notes\.txt$/) },
    })

    const result = {
      type: 'result',
      callId: call.id,
      tool: call.name,
      content: [{ type: 'text', text: 'Forty crates.' }],
    }
    const next = await ask(model, [
      opening,
      { role: 'assistant', ...reply },
      { role: 'user', content: [result] },
    ])
    expect(next.kind, `${api}: ${next.message}`).toBe('reply')
    expect(next.usage.input + next.usage.cacheRead, api).toBeGreaterThan(
      reply.usage.input + reply.usage.cacheRead,
    )
  }
})

test('llama.cpp states its window, refuses a request past it, and is seen to fill it', async () => {
  const { url, model: name } = await startLlamaCpp({ window: 512 })
  const { model } = await connected({ api: 'openai', url }, name)
  expect(model).toMatchObject({ window: 512, isBlind: true })
  expect(await ask(model, [user(filler(80))])).toMatchObject({
    nature: 'too_long',
    window: 512,
    mayBeBilled: false,
  })
  const endless = [user(`${filler(30)}\nRepeat all of those lines, word for word.`)]
  expect(await ask(model, endless, { tools: [], maxTokens: 1000 })).toMatchObject({ stop: 'window_full' })
})

test('Ollama, however it was set up, is given a window and refuses to cut a request', async () => {
  const { url, model: name } = await startOllama()
  const { model, target } = await connected({ api: 'anthropic', url: `${url}/v1` }, name)
  expect([target.api, model.window, model.isBlind]).toEqual(['ollama', 8192, true])
  const said = { role: 'assistant', content: [{ type: 'text', text: 'Noted.' }] }
  const long = [user('The task.'), said, user(filler(400)), said, user(filler(400))]
  expect(await ask(model, long)).toMatchObject({ nature: 'too_long' })

  expect(textOf((await ask(model, [user('Say hello.')], { tools: [] })).content)).not.toBe('')
  const { models } = await (await fetch(`${url}/api/ps`)).json()
  expect(models).toMatchObject([{ context_length: 8192 }])
  await expect(connected({ api: 'openai', url }, 'absent')).rejects.toThrow(/ollama pull/)
})

test.for([
  { provider: 'llama.cpp', start: () => startLlamaCpp() },
  { provider: 'ollama', start: startOllama },
])('doctor makes a tool call on $provider, with no key', async ({ provider, start }) => {
  const { url } = await start()
  const s = await scene({ env: { ANTHROPIC_API_KEY: '' }, settings: { providers: { [provider]: { url } } } })
  const { lines } = await s.cli('doctor', '--json')
  expect(lines.at(-1)).toMatchObject({
    name: provider,
    status: 'ok',
    detail: expect.stringMatching(/tool call.*8,192/),
  })
})
