// OpenAI's Responses API. From GPT-5.4 on, a model that thinks can call tools only here.
import type OpenAI from 'openai'
import { z } from 'zod'
import { type Message, type ReplyBlock, picturesOf, resultsOf, textOf } from '../../../shared/log/messages.ts'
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

/** These refuse any setting for reasoning. */
const NON_REASONERS = /^(ft:)?(chat)?gpt-[34]|-chat/
const STOPS: Record<string, Stop | 'done'> = {
  completed: 'done',
  max_output_tokens: 'cut_off',
  content_filter: 'refused',
}

export const protocol: Protocol = {
  ...onOpenAiClient,
  writer: (target) =>
    bodyWriter({
      fieldsOf: (request) => fieldsOf(target, request),
      key: 'input',
      entriesOf: (message) => entriesOf(target, message),
    }),
  endpoint: (server) => endpointAt(server, '/responses'),
  reader,
}

function fieldsOf(
  { model, effort, isOfficial }: Target,
  { system, tools, maxTokens }: Terms,
): OpenAI.Responses.ResponseCreateParamsStreaming {
  return {
    model,
    stream: true,
    instructions: system,
    max_output_tokens: maxTokens,
    // Strict schemas, the default here, would make every optional input required.
    tools: tools.map(({ name, description, inputSchema: parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    })),
    // The log is the only history, so thinking has to come with the reply.
    store: false,
    ...(!NON_REASONERS.test(model) && {
      include: ['reasoning.encrypted_content'],
      reasoning: { effort, summary: 'auto' },
    }),
    // A project can be set to a tier that costs twice the listed price.
    ...(isOfficial && { service_tier: 'default' }),
  }
}

function entriesOf(target: Target, message: Message): object[] {
  if (message.role === 'assistant') return replyItems(blocksFor(target, message))
  const results = resultsOf(message.content)
  const text = textOf(message.content)
  const content = [
    ...[...results.flatMap(picturesOf), ...(message.pictures ?? [])].map((picture) => ({
      type: 'input_image',
      image_url: dataAddressOf(target, picture),
      detail: 'high',
    })),
    ...(text ? [{ type: 'input_text', text }] : []),
  ]
  return [
    ...results.map(({ callId, content: parts, isError }) => ({
      type: 'function_call_output',
      call_id: callId,
      output: `${isError ? 'Error: ' : ''}${textOf(parts)}`,
    })),
    ...(content.length > 0 ? [{ role: 'user', content }] : []),
  ]
}

function replyItems(blocks: ReplyBlock[]): object[] {
  // An item's id ties it to the thinking before it, and is refused once that has been compacted away.
  const hasThinking = blocks.some(({ type, native }) => type === 'thinking' && native)
  return blocks.flatMap((block): object[] => {
    if (block.type === 'thinking') return block.native ? [block.native] : []
    const { id, ...native } = block.native ?? {}
    const own = { ...native, ...(hasThinking && { id }) }
    if (block.type === 'call')
      return [
        {
          type: 'function_call',
          call_id: block.id,
          name: block.name,
          arguments: JSON.stringify(block.input),
          ...own,
        },
      ]
    const content = [{ type: 'output_text', text: block.text, annotations: [] }]
    return [{ type: 'message', role: 'assistant', status: 'completed', content, ...own }]
  })
}

const itemSchema = z.looseObject({
  type: z.string(),
  id: optionalText,
  call_id: optionalText,
  name: optionalText,
  arguments: optionalText,
  phase: optionalText,
  encrypted_content: optionalText,
})

const errorSchema = z.object({ code: optionalText, message: optionalText })

const eventSchema = errorSchema.extend({
  type: z.string(),
  item_id: optionalText,
  delta: z.unknown().optional(),
  refusal: optionalText,
  item: itemSchema.nullish(),
  response: z
    .object({
      error: errorSchema.nullish(),
      incomplete_details: z.object({ reason: optionalText }).nullish(),
      usage: z
        .object({ input_tokens: tokenCount, output_tokens: tokenCount, input_tokens_details: cacheUseSchema })
        .nullish(),
    })
    .nullish(),
})

const WRITES: Record<string, 'text' | 'thinking'> = {
  'response.output_text.delta': 'text',
  'response.reasoning_summary_text.delta': 'thinking',
  'response.reasoning_text.delta': 'thinking',
}

function reader(reply: ReplyBuilder): (raw: unknown) => void {
  let calls = 0
  let opened = 0
  return (raw) => {
    const { type, item_id: slot, delta, item, response, refusal, code, message } = eventSchema.parse(raw)
    if (type === 'error' || type === 'response.failed')
      throw errorInStream(response?.error ?? { code, message })
    if (!type.startsWith('response.')) return
    reply.heard()
    const writes = WRITES[type]
    if (writes && typeof delta === 'string') reply.write(slot ?? writes, writes, delta)
    else if (typeof delta === 'string') reply.count(delta)
    if (type === 'response.reasoning_summary_part.done') reply.write(slot ?? 'thinking', 'thinking', '\n\n')
    if (type === 'response.refusal.done') reply.refuse(refusal)
    if (type === 'response.output_item.added' && item?.type === 'function_call') opened++
    if (type === 'response.output_item.done' && item)
      takeItem(reply, item.type === 'function_call' ? calls++ : (item.id ?? ''), item)
    if (type !== 'response.completed' && type !== 'response.incomplete') return
    reply.stopFor(response?.incomplete_details?.reason ?? type.slice('response.'.length), STOPS)
    if (reply.stop === 'done' && opened > calls) reply.stop = 'malformed'
    reply.isComplete = true
    const { input_tokens: input, output_tokens: output, input_tokens_details: cache } = response?.usage ?? {}
    if (typeof output === 'number') reply.usage = usageOf(input ?? 0, output, cache)
  }
}

function takeItem(reply: ReplyBuilder, slot: string | number, item: z.output<typeof itemSchema>): void {
  const { type, id, phase } = item
  if (type === 'reasoning') {
    reply.write(slot, 'thinking')
    return reply.keep(slot, item, Boolean(item.encrypted_content))
  }
  if (type === 'function_call') reply.call(slot, { id: item.call_id, name: item.name, input: item.arguments })
  reply.keep(slot, { ...(id && { id }), ...(phase && { phase }) })
}
