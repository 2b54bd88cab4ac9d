// Chat Completions.
import { z } from 'zod'
import { isRecord } from '../../../shared/task/schema-parts.ts'
import { limitFieldOf, priceCapOf } from '../../models/protocols/chat-completions.ts'
import { baseOf } from '../../models/protocols/openai-client.ts'
import {
  type Block,
  type Dialect,
  type Fields,
  type Part,
  anyValue,
  asksForHourCache,
  contentSchema,
  inline,
  modelName,
  requireKnown,
  textIn,
  tokenLimit,
  unpriced,
} from '../dialect.ts'
import { OPENAI_FIELDS, onOpenAi, tierFor } from './openai.ts'

const FIELDS: Fields = {
  ...OPENAI_FIELDS,
  ...anyValue(`messages max_tokens max_completion_tokens stop seed response_format reasoning_effort verbosity
    frequency_penalty presence_penalty logit_bias logprobs`),
  // Those of compatible servers.
  ...anyValue(`top_k top_a min_p typical_p repetition_penalty repeat_penalty usage chat_template_kwargs thinking
    enable_thinking include_reasoning cache_control cache_prompt keep_alive session_id`),
  n: [1],
  modalities: [['text']],
}
/** It has no choices, which breaks a client that did not expect it. */
const USAGE_CHUNK = /^data:.*"choices": ?\[\].*\s*/gm

const requestSchema = z.looseObject({
  model: modelName,
  max_tokens: tokenLimit,
  max_completion_tokens: tokenLimit,
  messages: z.array(z.looseObject({ role: z.string(), content: contentSchema })),
  tools: z.array(z.looseObject({ type: z.string() })).nullish(),
})
const wholeSchema = z.looseObject({
  choices: z.array(
    z.looseObject({ message: z.looseObject({ tool_calls: z.array(z.looseObject({})).nullish() }) }),
  ),
})

function partOf(block: Block): Part {
  const { type, image_url: image, file } = block
  if (type === 'text' || type === 'refusal') return { value: block }
  if (type === 'image_url') return inline(isRecord(image) ? image.url : image, 'picture')
  if (type === 'file') return inline(isRecord(file) && file.file_data, 'document')
  throw unpriced(`a part of the type ${type}`)
}

export const dialect: Dialect = {
  ...onOpenAi,
  api: 'openai',
  read(body) {
    requireKnown(body, FIELDS)
    const { model, max_tokens, max_completion_tokens, messages, tools, ...others } = requestSchema.parse(body)
    const served = tools?.find(({ type }) => type !== 'function')
    if (served) throw unpriced(`the server-side tool ${served.type}`)
    if (messages.some(({ audio }) => audio)) throw unpriced('audio that is named by an id')
    return {
      model,
      maxTokens: max_completion_tokens ?? max_tokens ?? undefined,
      parts: [
        ...[others, ...(tools ?? [])].map((value) => ({ value })),
        ...messages.flatMap(({ content, ...head }) => [{ value: head }, ...content.map(partOf)]),
      ],
      results: messages
        .filter(({ role }) => role === 'tool')
        .map(({ tool_call_id: id, content }) => ({ id: String(id), text: textIn(content) })),
      hasTools: Boolean(tools?.length),
      hasHistory: messages.some(({ role }) => role === 'assistant'),
      lastText: textIn(messages.findLast(({ role }) => role === 'user')?.content),
      cachesForAnHour: asksForHourCache(body),
    }
  },
  limited: (body, maxTokens, server, tariff) => ({
    ...body,
    max_tokens: undefined,
    max_completion_tokens: undefined,
    [limitFieldOf(String(body.model))]: maxTokens,
    ...(body.stream === true && { stream_options: { include_usage: true } }),
    ...tierFor(server, body),
    ...(server.provider === 'openrouter' && priceCapOf(tariff)),
  }),
  asAsked(end, { stream_options: options }) {
    if (isRecord(options) && options.include_usage) return end
    // As single bytes, since it may begin in the middle of a character.
    return Buffer.from(end.toString('latin1').replace(USAGE_CHUNK, ''), 'latin1')
  },
  address: (server) => `${baseOf(server)}/chat/completions`,
  eventsOf(data, isWhole) {
    if (!isWhole) return [data]
    const whole = wholeSchema.parse(data)
    const choices = whole.choices.map(({ message, ...choice }) => ({
      ...choice,
      delta: { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
    }))
    return [{ ...whole, choices }]
  },
}
