// Chat Completions, as OpenAI and the servers that follow it speak it.
import { z } from 'zod'
import type { Tariff } from '../../../shared/log/events.ts'
import {
  type Message,
  type ReplyBlock,
  callsOf,
  type Picture,
  picturesOf,
  resultsOf,
  textOf,
} from '../../../shared/log/messages.ts'
import type { Stop } from '../../engine/model.ts'
import { type Protocol, type Target, blocksFor } from '../protocol.ts'
import { type ReplyBuilder, optionalText, tokenCount } from '../reply-builder.ts'
import { type Terms, bodyWriter } from '../request-body.ts'
import {
  cacheUseSchema,
  dataAddressOf,
  endpointAt,
  errorInStream,
  onOpenAiClient,
  usageOf,
} from './openai-client.ts'

/** These refuse `max_tokens`. Every other server is sent it, since some ignore its successor. */
const OPENAI_REASONERS = /^(gpt-[5-9]|o\d)/
export const limitFieldOf = (model: string): string =>
  OPENAI_REASONERS.test(model) ? 'max_completion_tokens' : 'max_tokens'

const STOPS: Record<string, Stop | 'done'> = {
  // Several servers end a reply that has calls with this too.
  stop: 'done',
  eos: 'done',
  end_turn: 'done',
  tool_calls: 'calls',
  length: 'cut_off',
  model_length: 'window_full',
  content_filter: 'refused',
}

export const CHAT_FORM = {
  key: 'messages',
  firstOf: ({ system }: Terms) => [{ role: 'system', content: system }],
}

export const protocol: Protocol = {
  ...onOpenAiClient,
  writer: (target) =>
    bodyWriter({
      ...CHAT_FORM,
      fieldsOf: (request) => fieldsOf(target, request),
      entriesOf: (message) => entriesOf(target, message),
    }),
  endpoint: (server) => endpointAt(server, '/chat/completions'),
  reader,
}

export const functionsOf = ({ tools }: Terms) =>
  tools.length > 0 && {
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    })),
  }

function fieldsOf(target: Target, request: Terms): object {
  const { model, effort, provider, isLlamaCpp } = target
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    [limitFieldOf(model)]: request.maxTokens,
    ...functionsOf(request),
    ...(effort && { reasoning_effort: effort }),
    // A slow machine that reads a long prompt in silence would seem to have stalled.
    ...(isLlamaCpp && { return_progress: true }),
    ...(provider === 'openrouter' && routingOf(target)),
  }
}

/** OpenRouter chooses among sellers, some dearer than the price that was reserved, and caches Claude only if asked. */
function routingOf({ model, tariff }: Target): object {
  return {
    ...(tariff && priceCapOf(tariff)),
    ...(model.includes('anthropic/') && { cache_control: { type: 'ephemeral' } }),
  }
}

export const priceCapOf = (tariff: Tariff): object => ({
  provider: {
    max_price: { prompt: (tariff.long ?? tariff).input, completion: (tariff.long ?? tariff).output },
  },
})

function entriesOf(target: Target, message: Message): object[] {
  if (message.role === 'assistant') return [replyEntry(blocksFor(target, message))]
  const results = resultsOf(message.content)
  const entries: object[] = results.map(({ callId, content, isError }) => ({
    role: 'tool',
    tool_call_id: callId,
    content: `${isError ? 'Error: ' : ''}${textOf(content)}`,
  }))
  const text = textOf(message.content)
  // Only a user's message may hold a picture.
  const image = (picture: Picture) => ({
    type: 'image_url',
    image_url: { url: dataAddressOf(target, picture) },
  })
  const pictures = results.flatMap((result) =>
    picturesOf(result).flatMap((picture, index) => [
      { type: 'text', text: `Picture ${index + 1} from the call ${result.callId}:` },
      image(picture),
    ]),
  )
  pictures.push(...(message.pictures ?? []).map(image))
  if (pictures.length > 0)
    entries.push({ role: 'user', content: [...pictures, ...(text ? [{ type: 'text', text }] : [])] })
  else if (text) entries.push({ role: 'user', content: text })
  return entries
}

function replyEntry(blocks: ReplyBlock[]): object {
  const calls = callsOf(blocks).map(({ id, name, input, native }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
    ...native,
  }))
  const thinking = blocks.find((block) => block.type === 'thinking')
  const { field, ...signed } = thinking?.native ?? {}
  return {
    role: 'assistant',
    content: textOf(blocks),
    ...(typeof field === 'string' && { [field]: thinking?.text }),
    ...signed,
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

const detailSchema = z.looseObject({
  type: optionalText,
  index: z.number().nullish(),
  text: optionalText,
  summary: optionalText,
})
type Detail = z.output<typeof detailSchema>

const deltaSchema = z.object({
  content: optionalText,
  refusal: optionalText,
  reasoning: optionalText,
  reasoning_content: optionalText,
  reasoning_details: z.array(detailSchema).nullish(),
  tool_calls: z
    .array(
      z.object({
        index: z.int().nullish(),
        id: optionalText,
        function: z.object({ name: optionalText, arguments: z.unknown().optional() }).nullish(),
        extra_content: z.unknown().optional(),
      }),
    )
    .nullish(),
})

const chunkSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema.nullish(), finish_reason: optionalText })).nullish(),
  usage: z
    .object({
      prompt_tokens: tokenCount,
      completion_tokens: tokenCount,
      total_tokens: tokenCount,
      prompt_tokens_details: cacheUseSchema,
    })
    .nullish(),
  prompt_progress: z.unknown().optional(),
})

function reader(reply: ReplyBuilder): (raw: unknown) => void {
  const details: Detail[] = []
  /** The call that each index stands for now. Some servers give every call the index 0, or none. */
  const open = new Map<number, { slot: number; id?: string | null }>()
  let calls = 0
  let refusal = ''

  function takeCalls({ tool_calls: pieces }: z.output<typeof deltaSchema>): void {
    for (const { index, id, function: piece, extra_content } of pieces ?? []) {
      let call = open.get(index ?? 0)
      const isAnother = piece?.name && (id ? id !== call?.id : index === undefined || index === null)
      if (!call || isAnother) open.set(index ?? 0, (call = { slot: calls++, id }))
      reply.call(call.slot, { id, name: piece?.name, input: piece?.arguments })
      if (extra_content) reply.keep(call.slot, { extra_content })
    }
  }

  function takeThinking(delta: z.output<typeof deltaSchema>): void {
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning'
    if (!delta[field] && !delta.reasoning_details?.length) return
    const isFirst = !reply.has('thinking')
    reply.write('thinking', 'thinking', delta[field])
    if (isFirst) reply.keep('thinking', { field })
    for (const detail of delta.reasoning_details ?? []) {
      reply.count(JSON.stringify(detail))
      addDetail(details, detail)
    }
  }

  return (raw) => {
    const { choices, usage, prompt_progress: progress } = chunkSchema.parse(raw)
    const { delta, finish_reason: reason } = choices?.[0] ?? {}
    if (progress || reason || Object.values(delta ?? {}).some(Boolean)) reply.heard()
    if (delta) {
      takeThinking(delta)
      if (delta.content) reply.write('text', 'text', delta.content)
      takeCalls(delta)
      if (delta.refusal) reply.refuse((refusal = `${refusal}${delta.refusal}`.slice(0, 2000)))
    }
    if (reason === 'error') throw errorInStream({ message: 'The model failed in the middle of its reply' })
    if (reason) {
      reply.stopFor(reason, STOPS)
      reply.isComplete = true
      if (details.length > 0) reply.keep('thinking', { field: undefined, reasoning_details: details }, true)
    }
    // Figures that come before the end are a count so far.
    if (reply.isComplete && usage && typeof usage.completion_tokens === 'number') {
      const input = usage.prompt_tokens ?? 0
      // Some servers leave thinking out of `completion_tokens`, and bill it.
      const output = Math.max(usage.completion_tokens, (usage.total_tokens ?? 0) - input)
      reply.usage = usageOf(input, output, usage.prompt_tokens_details)
    }
  }
}

/** OpenRouter streams each signed block of thinking in pieces, and takes back only the whole. */
function addDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1)
  const key = piece.type === 'reasoning.summary' ? 'summary' : 'text'
  if (
    !last ||
    piece.type === 'reasoning.encrypted' ||
    last.type !== piece.type ||
    last.index !== piece.index
  ) {
    details.push(piece)
    return
  }
  const given = Object.fromEntries(
    Object.entries(piece).filter(([, value]) => value !== null && value !== ''),
  )
  Object.assign(last, given, { [key]: (last[key] ?? '') + (piece[key] ?? '') })
}
