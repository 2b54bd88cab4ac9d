// The Messages API.
import { APIError } from '@anthropic-ai/sdk'
import { z } from 'zod'
import { isRecord } from '../../../shared/task/schema-parts.ts'
import { rootOf } from '../../models/protocol.ts'
import {
  type Block,
  type Dialect,
  type Fields,
  type Part,
  anyValue,
  asksForHourCache,
  contentSchema,
  modelName,
  requireKnown,
  textIn,
  tokenLimit,
  unpriced,
} from '../dialect.ts'

const FIELDS: Fields = {
  ...anyValue(`model max_tokens messages system tools tool_choice thinking stream stop_sequences metadata
    temperature top_p top_k output_config output_format cache_control context_management diagnostics`),
  service_tier: ['auto', 'standard_only'],
  speed: ['standard'],
  inference_geo: ['global'],
}
const PLAIN = /^(text|tool_use|search_result|tool_reference|tool_removal)$/
/** The guest runs these, and the API adds a definition that is smaller than a picture. */
const DEFINED_TOOL = /^(bash|text_editor|memory)_\d+$/
const LEAST_THINKING = 1024

const toolSchema = z.looseObject({ type: z.string().nullish() })
const requestSchema = z.looseObject({
  model: modelName,
  max_tokens: tokenLimit,
  system: contentSchema,
  messages: z.array(z.looseObject({ role: z.string(), content: contentSchema })),
  tools: z.array(toolSchema).nullish(),
  context_management: z
    .looseObject({ edits: z.array(z.looseObject({ type: z.string() })).nullish() })
    .nullish(),
})
const errorTypeSchema = z.custom<APIError['type']>()
const budgetSchema = z.looseObject({ budget_tokens: z.number() })
const wholeSchema = z.looseObject({ content: z.array(z.looseObject({})), usage: z.unknown().optional() })

function toolPart(tool: z.output<typeof toolSchema>): Part[] {
  const type = tool.type ?? 'custom'
  if (type === 'custom') return [{ value: tool }]
  if (DEFINED_TOOL.test(type)) return [{ value: tool }, { value: type, kind: 'picture' }]
  throw unpriced(`the server-side tool ${type}`)
}

function partsOf(block: Block): Part[] {
  const { type, source, content, signature, data, tool, ...rest } = block
  if (PLAIN.test(type)) return [{ value: block }]
  if (type === 'thinking' || type === 'redacted_thinking')
    return [
      {
        value: block,
        signature: z
          .string()
          .optional()
          .parse(signature ?? data),
      },
    ]
  if (type === 'tool_result') return [{ value: rest }, ...contentSchema.parse(content).flatMap(partsOf)]
  if (type === 'tool_addition' && isRecord(tool))
    return tool.definition ? toolPart(toolSchema.parse(tool.definition)) : [{ value: block }]
  if (!isRecord(source) || (type !== 'image' && type !== 'document')) throw unpriced(`a ${type} block`)
  if (source.type === 'text') return [{ value: block }]
  if (source.type === 'content')
    return [{ value: rest }, ...contentSchema.parse(source.content).flatMap(partsOf)]
  if (source.type === 'base64')
    return [{ value: rest }, { value: source, kind: type === 'image' ? 'picture' : type }]
  throw unpriced(`a ${type === 'image' ? 'picture' : type} that is named by an address or an id`)
}

export const dialect: Dialect = {
  api: 'anthropic',
  read(body) {
    requireKnown(body, FIELDS)
    const { model, max_tokens: maxTokens, system, messages, tools, ...others } = requestSchema.parse(body)
    const edits = others.context_management?.edits ?? []
    for (const { type } of edits) if (!type.startsWith('clear_')) throw unpriced(`the context edit ${type}`)
    const blocks = messages.flatMap(({ content }) => content)
    return {
      model,
      maxTokens: maxTokens ?? undefined,
      parts: [
        { value: others },
        ...(tools ?? []).flatMap(toolPart),
        ...system.flatMap(partsOf),
        ...messages.flatMap(({ content, ...head }) => [{ value: head }, ...content.flatMap(partsOf)]),
      ],
      results: blocks
        .filter(({ type }) => type === 'tool_result')
        .map(({ tool_use_id: id, content, is_error: isError }) => ({
          id: String(id),
          text: textIn(contentSchema.parse(content)),
          isError: isError === true,
        })),
      hasTools: Boolean(tools?.length),
      hasHistory: messages.some(({ role }) => role === 'assistant'),
      lastText: textIn(messages.findLast(({ role }) => role === 'user')?.content),
      mayBeTrimmed: edits.some(({ keep }) => keep !== 'all'),
      cachesForAnHour: asksForHourCache(body),
    }
  },
  limited(body, maxTokens) {
    const limited = { ...body, max_tokens: maxTokens }
    const thinking = budgetSchema.safeParse(body.thinking).data
    if (!thinking || thinking.budget_tokens < maxTokens || body.max_tokens === maxTokens) return limited
    const budget = Math.max(LEAST_THINKING, Math.floor(maxTokens / 2))
    return { ...limited, thinking: budget < maxTokens ? { ...thinking, budget_tokens: budget } : undefined }
  },
  address: (server) => `${rootOf(server)}/v1/messages`,
  headers: ['anthropic-version', 'anthropic-beta', 'user-agent'],
  eventsOf(data, isWhole) {
    if (!isWhole) return [data]
    const { content, usage, ...delta } = wholeSchema.parse(data)
    return [
      ...content.map((block, index) => ({ type: 'content_block_start', index, content_block: block })),
      { type: 'message_delta', delta, usage },
      { type: 'message_stop' },
    ]
  },
  errorOf: (status, body, headers) => APIError.generate(status, body, undefined, headers),
  errorWithin: (error) =>
    new APIError(undefined, { error }, undefined, undefined, errorTypeSchema.parse(error.type)),
}
