// Somebody else's loop, as small as one can be, and a scene that runs it.
import { systemClock } from '../../src/main/runs/clock.ts'
import { scene } from '../support/scene.ts'

/** `ask` gives the reply's calls, or throws what the gateway said. `work` is a loop with one tool, a shell. */
const KIT = `
import { execSync } from 'node:child_process'
import fs from 'node:fs'
const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, OPENAI_BASE_URL, OPENAI_API_KEY, NIGHTDESK_PROMPT, NIGHTDESK_MODEL } = process.env
const tools = [{ name: 'shell', description: 'Run', input_schema: { type: 'object' } }]
const user = (content) => ({ role: 'user', content })
const post = (path, body, init) => fetch((ANTHROPIC_BASE_URL ?? OPENAI_BASE_URL) + path, {
  method: 'POST', headers: { authorization: 'Bearer ' + (ANTHROPIC_API_KEY ?? OPENAI_API_KEY) },
  body: JSON.stringify({ model: NIGHTDESK_MODEL, ...body }), ...init,
})
async function ask(body) {
  const response = await post('/v1/messages', { max_tokens: 4000, stream: true, messages: [user(NIGHTDESK_PROMPT)], ...body })
  const text = await response.text()
  if (!text.includes('message_stop')) throw new Error(text)
  const calls = []
  for (const { content_block: block, delta } of text.match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data))) {
    if (block?.type === 'tool_use') calls.push({ ...block, input: '' })
    if (delta?.partial_json) calls.at(-1).input += delta.partial_json
  }
  return calls.map((call) => ({ ...call, input: JSON.parse(call.input) }))
}
async function work(prompt = NIGHTDESK_PROMPT) {
  const messages = [user(prompt)]
  for (;;) {
    const calls = await ask({ tools, messages }).catch(() => undefined)
    if (!calls) continue
    if (calls.length === 0) return
    const results = []
    for (const { id, input } of calls) {
      const content = input.delegate ? (await work(input.delegate), 'ok') : String(execSync('(' + input.command + ') 2>&1; echo .'))
      results.push({ type: 'tool_result', tool_use_id: id, content })
    }
    messages.push({ role: 'assistant', content: calls }, user(results))
  }
}
`

export const shell = (command) => ({ calls: [['shell', { command }]] })

export const guestScene = ({ program = 'await work()', task = {}, files = {}, ...rest } = {}) =>
  scene({
    files: { 'guest.mjs': KIT + program, ...files },
    task: { agent: { command: 'node guest.mjs' }, ...task },
    clock: systemClock,
    ...rest,
  })
