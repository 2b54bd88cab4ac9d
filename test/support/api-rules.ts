// The request rules of the Messages API that a harness can break.
import { createHash } from 'node:crypto'

export const sha = (text) => createHash('sha256').update(text).digest('hex')
export const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])

/** A block as the model sees it: without cache marks, and with its keys in order. */
function canonical(value) {
  return JSON.stringify(value, (key, inner) => {
    if (key === 'cache_control') return undefined
    if (!inner || typeof inner !== 'object' || Array.isArray(inner)) return inner
    return Object.fromEntries(Object.entries(inner).toSorted(([a], [b]) => (a < b ? -1 : 1)))
  })
}

function imagesOf(block) {
  if (block.type === 'tool_result') return blocksOf(block.content).flatMap(imagesOf)
  return block.type === 'image' ? [block] : []
}

/** The prompt in reading order. Each part has its size and a hash of everything up to it but thinking. */
export function partsOf(body) {
  const blocks = [
    ...(body.tools ?? []),
    ...blocksOf(body.system),
    ...body.messages.flatMap((message) => blocksOf(message.content)),
  ]
  let prefix = ''
  return blocks.map((block) => {
    const before = prefix
    const images = imagesOf(block)
    const text = canonical(block)
    if (block.type !== 'thinking') prefix = sha(prefix + text)
    const bytes = Buffer.byteLength(text) - images.reduce((sum, image) => sum + image.source.data.length, 0)
    // Beyond ASCII, a token is far fewer than four bytes.
    const dense = 2 * Buffer.byteLength(text.replace(/\p{ASCII}+/gu, ''))
    const hidden = Number(block.thinking?.match(/(\d+) hidden tokens/)?.[1] ?? 0)
    return { block, before, prefix, tokens: Math.ceil((bytes + dense) / 4) + hidden + 1500 * images.length }
  })
}

function longestSide(bytes) {
  if (bytes.toString('latin1', 1, 4) === 'PNG')
    return Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20))
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return NaN
  for (let at = 2; at + 9 < bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    if (bytes[at + 1] >= 0xc0 && bytes[at + 1] <= 0xc2)
      return Math.max(bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7))
  }
  return NaN
}

function pairingFault(messages) {
  for (const [i, message] of messages.entries()) {
    const blocks = blocksOf(message.content)
    // A system message may do no more than set the effort.
    if (blocks.length === 0 && !(message.role === 'system' && message.output_config))
      return `messages.${i}: content is empty`
    const asked = blocksOf(messages[i - 1]?.content).flatMap((block) =>
      block.type === 'tool_use' ? [block.id] : [],
    )
    const answered = blocks.slice(0, asked.length).map((block) => block.tool_use_id)
    const strays = blocks.slice(asked.length).some((block) => block.type === 'tool_result')
    if (strays || canonical(asked.toSorted()) !== canonical(answered.toSorted()))
      return `messages.${i}: calls and results do not pair up`
    const nested = blocks.flatMap((block) =>
      block.type === 'tool_result' ? blocksOf(block.content) : [block],
    )
    if (nested.some((block) => block.type === 'text' && !block.text.trim()))
      return `messages.${i}: a text block is empty`
  }
  return undefined
}

function thinkingFault(messages, parts) {
  if (
    parts.some(
      ({ block, before }) => block.type === 'thinking' && block.signature !== sha(before + block.thinking),
    )
  ) {
    return 'a thinking block is bound to a different conversation'
  }
  const kept = messages
    .filter(({ role }) => role === 'assistant')
    .map(({ content }) => blocksOf(content).some(({ type }) => type === 'thinking'))
  return kept.includes(true) && kept.lastIndexOf(false) > kept.indexOf(true)
    ? 'a thinking block is missing from the middle'
    : undefined
}

/** A `system` message may follow the user's, and is no turn of its own. */
export const turnsOf = (body) => body.messages.filter(({ role }) => role !== 'system')

/** Why the API would answer 400, if it would. `betas` is the request's anthropic-beta header. */
export function faultOf(body, raw, parts, betas = '') {
  const tools = body.tools ?? []
  const images = parts.flatMap(({ block }) => imagesOf(block))
  const maxSide = images.length > 20 ? 2000 : 8000
  const broken = {
    'max_tokens is out of range':
      !Number.isInteger(body.max_tokens) || body.max_tokens < 1 || body.max_tokens > 128_000,
    'sampling parameters are not supported': ['temperature', 'top_p', 'top_k'].some((key) => key in body),
    'messages must start and end with the user':
      body.messages[0]?.role !== 'user' || turnsOf(body).at(-1).role !== 'user',
    'context_management needs its beta':
      'context_management' in body && !betas.includes('context-management'),
    'a tool name is invalid': tools.some((tool) => !/^[a-zA-Z0-9_-]{1,64}$/.test(tool.name)),
    'tool names must be unique': new Set(tools.map((tool) => tool.name)).size < tools.length,
    'input_schema must be a plain object': tools.some(
      ({ input_schema: s }) => s?.type !== 'object' || s.anyOf || s.oneOf || s.allOf,
    ),
    'at most 4 cache breakpoints': (raw.match(/"cache_control":\{/g) ?? []).length > 4,
    'the body has a lone surrogate': /(?<!\\)\\ud[89a-f][0-9a-f]{2}/.test(raw),
    'an image is invalid or too large': images.some(
      ({ source }) => !(longestSide(Buffer.from(source.data, 'base64')) <= maxSide),
    ),
    'too many images': images.length > 100,
    'the request is too large': Buffer.byteLength(raw) > 32e6,
  }
  return (
    Object.keys(broken).find((fault) => broken[fault]) ??
    pairingFault(body.messages) ??
    thinkingFault(body.messages, parts)
  )
}
