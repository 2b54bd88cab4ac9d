// The least that streams the Responses API through OpenAI's SDK and answers its calls. It stores nothing,
// and nor does the server, so each request has the whole history, as Nightdesk's do.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import OpenAI from 'openai'
import { z } from 'zod'

const [folder = '', model = ''] = process.argv.slice(2)
const client = new OpenAI()
const schema = z.object({ path: z.string() })
const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] }
/** @type {OpenAI.Responses.Tool[]} */
const tools = [
  { type: 'function', name: 'read_file', description: 'Reads a file.', parameters, strict: false },
]
/** @type {OpenAI.Responses.ResponseInput} */
const input = [{ role: 'user', content: 'Read every file.' }]

for (;;) {
  const { output } = await client.responses.stream({ model, tools, input, store: false }).finalResponse()
  const calls = output.filter((item) => item.type === 'function_call')
  if (calls.length === 0) break
  input.push(...output.filter((item) => item.type === 'message'), ...calls)
  for (const call of calls) {
    const text = await readFile(path.join(folder, schema.parse(JSON.parse(call.arguments)).path), 'utf8')
    input.push({ type: 'function_call_output', call_id: call.call_id, output: text })
  }
}
