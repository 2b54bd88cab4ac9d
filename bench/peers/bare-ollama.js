// The least that streams replies through Ollama's own package and answers their calls. It stores nothing.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { Ollama } from 'ollama'
import { z } from 'zod'

const [folder, model] = process.argv.slice(2)
const client = new Ollama({ host: process.env.OLLAMA_HOST })
const input = z.object({ path: z.string() })
const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] }
const tools = [
  { type: 'function', function: { name: 'read_file', description: 'Reads a file.', parameters } },
]
const messages = [{ role: 'user', content: 'Read every file.' }]

for (;;) {
  const reply = { role: 'assistant', content: '', tool_calls: [] }
  for await (const { message } of await client.chat({ model, tools, messages, stream: true })) {
    reply.content += message.content
    reply.tool_calls.push(...(message.tool_calls ?? []))
  }
  if (reply.tool_calls.length === 0) break
  messages.push(reply)
  for (const { function: call } of reply.tool_calls) {
    const content = await readFile(path.join(folder, input.parse(call.arguments).path), 'utf8')
    messages.push({ role: 'tool', tool_name: call.name, content })
  }
}
