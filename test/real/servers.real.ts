import { expect, test } from 'vitest'
import { startLlamaCpp, startOllama } from './servers.ts'

const READ_FILE = {
  name: 'read_file',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
}

test.for([
  { name: 'llama.cpp', start: () => startLlamaCpp({ window: 1024 }) },
  { name: 'Ollama', start: () => startOllama() },
])('$name makes a tool call', async ({ start }) => {
  const { url, model } = await start()

  const response = await fetch(`${url}/v1/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      model,
      temperature: 0,
      max_tokens: 80,
      messages: [{ role: 'user', content: 'Read the file notes.txt.' }],
      tools: [{ type: 'function', function: READ_FILE }],
    }),
  })

  const call = { function: { name: 'read_file', arguments: expect.stringMatching(/"path": ?"notes\.txt"/) } }
  expect(await response.json()).toMatchObject({
    choices: [{ finish_reason: 'tool_calls', message: { tool_calls: [call] } }],
  })
})
