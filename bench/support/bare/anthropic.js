// The least that streams replies through Anthropic's SDK and answers their calls. It stores nothing.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { z } from 'zod'

const [folder = '', model = ''] = process.argv.slice(2)
const client = new Anthropic()
const input = z.object({ path: z.string() })
/** @type {Anthropic.Tool[]} */
const tools = [
  {
    name: 'read_file',
    description: 'Reads a file.',
    input_schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  },
]
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: 'user', content: 'Read every file.' }]

for (;;) {
  const { content } = await client.messages
    .stream({ model, max_tokens: 16_000, tools, messages })
    .finalMessage()
  const calls = content.filter((block) => block.type === 'tool_use')
  if (calls.length === 0) break
  /** @type {Anthropic.ToolResultBlockParam[]} */
  const results = []
  for (const call of calls) {
    const text = await readFile(path.join(folder, input.parse(call.input).path), 'utf8')
    results.push({ type: 'tool_result', tool_use_id: call.id, content: text })
  }
  messages.push({ role: 'assistant', content }, { role: 'user', content: results })
}
