// What llama.cpp b9222 and Ollama 0.24 really sent, for SmolLM2-1.7B-Instruct.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { exchange } from './wire.ts'

const APIS = { chat: 'openai', messages: 'anthropic', native: 'ollama' }
const LLAMA = ['llama.cpp-chat', 'llama.cpp-messages']
const OLLAMA = ['ollama-chat', 'ollama-messages', 'ollama-native']

async function replay(source, name, { status = 200, ...target } = {}) {
  const [file] = fs.globSync(path.join(import.meta.dirname, `../fixtures/streams/${source}-${name}.*`))
  const answer = { status, body: fs.readFileSync(file, 'utf8') }
  return (await exchange(APIS[source.split('-').at(-1)], answer, target)).result
}
const read = (file) => ({ type: 'call', name: 'read_file', input: { path: file } })

test.each([...LLAMA, ...OLLAMA])('%s: a call, a text and a call cut short are told apart', async (source) => {
  const called = await replay(source, 'call')
  expect(called).toMatchObject({ stop: 'calls', content: [read('notes.txt')], usage: { output: 33 } })
  const said = await replay(source, 'text')
  expect(said).toMatchObject({ stop: 'finished', content: [{ text: 'Hello, hi, greetings.' }] })
  expect(said.usage.input + said.usage.cacheRead).toBe(26)
  expect(await replay(source, 'call-cut')).toMatchObject({ stop: 'cut_off' })
})

test.each(OLLAMA)('%s: two calls stay two, and an unknown model is not retried', async (source) => {
  expect(await replay(source, 'two-calls')).toMatchObject({ content: [read('a.txt'), read('b.txt')] })
  expect(await replay(source, 'unknown-model', { status: 404 })).toMatchObject({ nature: 'permanent' })
})

test.each(LLAMA)('%s: the end of the window and a refused picture are named', async (source) => {
  expect(await replay(source, 'too-long', { status: 400 })).toMatchObject({ nature: 'too_long', window: 512 })
  expect(await replay(source, 'window-full', { window: 512 })).toMatchObject({ stop: 'window_full' })
  expect(await replay(source, 'no-pictures', { status: 500 })).toMatchObject({ nature: 'permanent' })
})

test('the end of Ollama’s window is named', async () => {
  expect(await replay('ollama-native', 'too-long', { status: 400 })).toMatchObject({ nature: 'too_long' })
  expect(await replay('ollama-native', 'window-full', { window: 256 })).toMatchObject({ stop: 'window_full' })
})

test('a call that llama.cpp leaves as text is no answer, and its progress is no text', async () => {
  expect(await replay('llama.cpp-chat', 'choice-none')).toMatchObject({ stop: 'malformed' })
  expect(await replay('llama.cpp-chat', 'progress')).toMatchObject({
    content: [{ text: 'Here is a Python' }],
    usage: { input: 494, cacheRead: 14 },
  })
})
