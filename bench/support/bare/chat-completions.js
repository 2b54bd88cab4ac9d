// The least that streams Chat Completions through OpenAI's SDK and answers their calls. It stores nothing.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import OpenAI from 'openai'
import { z } from 'zod'

const [folder = '', model = ''] = process.argv.slice(2)
const client = new OpenAI()
const input = z.object({ path: z.string() })
const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] }
/** @type {OpenAI.ChatCompletionTool[]} */
const tools = [
  { type: 'function', function: { name: 'read_file', description: 'Reads a file.', parameters } },
]
/** @type {OpenAI.ChatCompletionMessageParam[]} */
const messages = [{ role: 'user', content: 'Read every file.' }]

for (;;) {
  const reply = await client.chat.completions.stream({ model, tools, messages }).finalMessage()
  const calls = reply.tool_calls?.filter((call) => call.type === 'function') ?? []
  if (calls.length === 0) break
  messages.push(reply)
  for (const { id, function: call } of calls) {
    const content = await readFile(path.join(folder, input.parse(JSON.parse(call.arguments)).path), 'utf8')
    messages.push({ role: 'tool', tool_call_id: id, content })
  }
}
