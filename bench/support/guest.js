// A small agent on Anthropic's SDK, which reads and writes files in the folder that it is given.
import { readFile, writeFile } from 'node:fs/promises'
import path from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { z } from 'zod'

const [folder = '', model = ''] = process.argv.slice(2)
const client = new Anthropic()
const inputSchema = z.object({ path: z.string(), content: z.string().optional() })
const TEXT = { type: 'string' }
/** @type {Anthropic.Tool[]} */
const tools = [
  { name: 'read_file', input_schema: { type: 'object', properties: { path: TEXT } } },
  { name: 'write_file', input_schema: { type: 'object', properties: { path: TEXT, content: TEXT } } },
]
/** @type {Anthropic.MessageParam[]} */
const messages = [{ role: 'user', content: 'Read every file, and write a note on each.' }]

/** @param {Anthropic.ToolUseBlock} call */
async function answer({ name, input }) {
  const { path: given, content = '' } = inputSchema.parse(input)
  const file = path.join(folder, given)
  if (name === 'read_file') return readFile(file, 'utf8')
  await writeFile(file, content)
  return 'Written.'
}

for (;;) {
  const { content } = await client.messages
    .stream({ model, max_tokens: 16_000, tools, messages })
    .finalMessage()
  /** @type {Anthropic.ToolResultBlockParam[]} */
  const results = []
  for (const call of content.filter((block) => block.type === 'tool_use'))
    results.push({ type: 'tool_result', tool_use_id: call.id, content: await answer(call) })
  if (results.length === 0) break
  messages.push({ role: 'assistant', content }, { role: 'user', content: results })
}
