import { describe, expect, test } from 'vitest'
import { dialect as chat } from '../../src/main/guests/dialects/chat-completions.ts'
import { dialect as messages } from '../../src/main/guests/dialects/messages.ts'
import { dialect as responses } from '../../src/main/guests/dialects/responses.ts'
import { InputBounds } from '../../src/main/guests/input-bound.ts'
import { dangersOf } from '../../src/main/tasks/briefing.ts'
import { checkDraft } from '../../src/main/tasks/task-file.ts'
import { PICTURE_TOKENS } from '../../src/shared/log/context.ts'
import { scratch } from '../support/scene.ts'

const URL = 'https://files.example/a'
const user = (...content) => ({ role: 'user', content })
const saying = (...content) => ({ messages: [user(...content)] })
const text = (words) => ({ type: 'text', text: words })

describe('what cannot be priced is refused by name', () => {
  test.each([
    [messages, { tools: [{ type: 'web_search_20250305' }] }, 'web_search_20250305'],
    [
      messages,
      saying({ type: 'tool_addition', tool: { definition: { type: 'web_fetch_1' } } }),
      'web_fetch_1',
    ],
    [messages, saying({ type: 'image', source: { type: 'url', url: URL } }), 'picture that is named'],
    [
      messages,
      saying({ type: 'tool_result', content: [{ type: 'document', source: { type: 'file' } }] }),
      'document',
    ],
    [messages, saying({ type: 'container_upload' }), 'container_upload'],
    [messages, { context_management: { edits: [{ type: 'compact_20260112' }] } }, 'compact_20260112'],
    [messages, { mcp_servers: [] }, 'mcp_servers'],
    [messages, { fallbacks: [] }, 'fallbacks'],
    [messages, { speed: 'fast' }, 'fast'],
    [messages, { inference_geo: 'us' }, 'inference_geo'],
    [chat, { n: 2 }, 'n: 2'],
    [chat, { service_tier: 'priority' }, 'priority'],
    [chat, { web_search_options: {} }, 'web_search_options'],
    [chat, { modalities: ['text', 'audio'] }, 'audio'],
    [chat, saying({ type: 'image_url', image_url: { url: URL } }), 'picture'],
    [chat, saying({ type: 'file', file: { file_id: 'f' } }), 'document'],
    [responses, { previous_response_id: 'r' }, 'previous_response_id'],
    [responses, { conversation: 'c' }, 'conversation'],
    [responses, { background: true }, 'background'],
    [responses, { tools: [{ type: 'namespace', tools: [{ type: 'web_search' }] }] }, 'web_search'],
    [responses, { input: [{ type: 'item_reference', id: 'i' }] }, 'item_reference'],
    [responses, { input: [{ type: 'reasoning', id: 'rs_1' }] }, 'thinking that is named'],
    [responses, { input: [user({ type: 'input_file', file_url: URL })] }, 'document'],
  ])('case %#', (dialect, fields, cause) => {
    const base = dialect === responses ? { input: 'Go' } : saying(text('Go'))
    expect(() => dialect.read({ model: 'm', ...base })).not.toThrow()
    expect(() => dialect.read({ model: 'm', ...base, ...fields })).toThrow(cause)
  })
})

test('a thinking budget is lowered with the limit, to what the API takes', () => {
  const body = { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 30_000 } }
  const budgetAt = (most) => messages.limited(body, most).thinking?.budget_tokens
  expect([32_000, 31_000, 9000, 1500, 1024].map(budgetAt)).toEqual([30_000, 30_000, 4500, 1024, undefined])
})

describe('the bound on input', () => {
  const request = (fields) => messages.read({ model: 'm', ...fields })
  const usage = (input, output = 0) => ({ input, cacheRead: 0, cacheWrite: 0, output })
  const long = text('é'.repeat(20_000))

  test('is its bytes, until the provider has counted a part for that model', () => {
    const bounds = new InputBounds()
    const first = bounds.of(request(saying({ ...long, cache_control: {} })))
    expect(first.tokens).toBeGreaterThan(40_000)
    first.learn(usage(9000), [])
    expect(bounds.of(request(saying(long, text('More')))).tokens).toBeLessThan(9100)
    expect(bounds.of(request(saying(long, long))).tokens).toBeGreaterThan(49_000)
    expect(bounds.of(request({ ...saying(long), model: 'other' })).tokens).toBeGreaterThan(40_000)
  })

  test('learns nothing from a request that the server may have trimmed', () => {
    const bounds = new InputBounds()
    const edits = [{ type: 'clear_tool_uses_20250919' }]
    bounds.of(request({ ...saying(long), context_management: { edits } })).learn(usage(50), [])
    expect(bounds.of(request(saying(long))).tokens).toBeGreaterThan(40_000)
  })

  test('counts hidden thinking, and a tool that may have been loaded since', () => {
    const bounds = new InputBounds()
    const tools = [{ name: 't', defer_loading: true, description: long.text }]
    bounds
      .of(request({ messages: [], tools }))
      .learn(usage(10, 7000), [{ type: 'thinking', text: '', native: { signature: 's' } }])
    expect(bounds.of(request({ messages: [], tools })).tokens).toBeGreaterThan(40_000)
    expect(
      bounds.of(request(saying({ type: 'thinking', thinking: '', signature: 's' }))).tokens,
    ).toBeGreaterThan(7000)
  })

  test('is fixed for a picture, and the whole window for a document', () => {
    const bounds = new InputBounds()
    const holding = (type, data) => request(saying({ type, source: { type: 'base64', data } }))
    for (const data of ['AA', 'A'.repeat(900_000)])
      expect(Math.floor(bounds.of(holding('image', data)).tokens / PICTURE_TOKENS)).toBe(1)
    expect(bounds.of(holding('document', 'AA'), 200_000).tokens).toBe(200_000)
    expect(() => bounds.of(holding('document', 'AA'))).toThrow('window is not known')
  })
})

test.each([
  ['permissions.ask', { permissions: { ask: ['write_file'] } }],
  ['permissions.deny', { permissions: { deny: ['read_file(secret/**)'] } }],
  ['hooks.before_tool', { hooks: { before_tool: ['true'] } }],
  ['items.fields', { items: { files: '*', fields: { total: 'money' } } }],
  ['items.separately', { items: { files: '*', separately: true } }],
  ['redact', { redact: ['email'] }],
  ['prompt', { prompt: 'x'.repeat(70_000) }],
  ['agent', { agent: 'codex' }],
])('a command guest cannot have %s', (key, keys) => {
  const draft = { folder: scratch(), prompt: 'Go', agent: { command: 'agent' }, ...keys }
  expect(checkDraft(draft, 'task.yaml').problems).toMatchObject([{ key }])
})

test.each([
  ['permissions.allow', { permissions: { allow: ['run_command(ls)'] } }],
  ['polling', { polling: ['read_file'] }],
  ['network', { network: [{ url: URL }] }],
  ['mcpServers', { mcpServers: { files: { command: 'node', sandbox: false } } }],
  ['limits.context', { limits: { context: 9000 } }],
  ['limits.tool_time', { limits: { tool_time: '1m' } }],
  ['effort', { effort: 'low' }],
])('a command guest is only warned of %s', (key, keys) => {
  const { task } = checkDraft(
    { folder: scratch(), prompt: 'Go', agent: { command: 'agent' }, ...keys },
    'a.yaml',
  )
  expect(dangersOf(task)).toEqual([expect.stringContaining(`${key} has no effect`)])
})
