// The Messages API.
import Anthropic, { APIConnectionError, APIError } from '@anthropic-ai/sdk'
import { z } from 'zod'
import {
  type Message,
  type Picture,
  type ReplyBlock,
  type UserBlock,
  picturesOf,
  resultsOf,
} from '../../../shared/log/messages.ts'
import { isRecord } from '../../../shared/task/schema-parts.ts'
import type { Stop } from '../../engine/model.ts'
import { type Protocol, type Server, type Target, base64Of, blocksFor, rootOf } from '../protocol.ts'
import { type ReplyBuilder, optionalText, tokenCount } from '../reply-builder.ts'
import { type Terms, bodyWriter } from '../request-body.ts'
import { endpointOn, sdkOptions } from '../sdk-options.ts'

const CACHED = { cache_control: { type: 'ephemeral' } } as const
/**
 * The end of this request is marked for the cache, and so is the end of the one before. The API looks
 * back only 20 blocks from a mark, which a step with many calls would pass.
 */
const CACHED_TAIL = 3

const STOPS: Record<string, Stop> = {
  tool_use: 'calls',
  end_turn: 'finished',
  stop_sequence: 'finished',
  pause_turn: 'paused',
  max_tokens: 'cut_off',
  model_context_window_exceeded: 'window_full',
  schema_enforcement_failed: 'malformed',
}
/** A 429 that no wait will cure. */
const SPEND_LIMITS = new Set(['enforced_spend_limit_reached', 'contract_spend_limit_reached'])
/** An error inside a 200 has a type and no status. */
const PASSING_TYPES = new Set([
  'overloaded_error',
  'api_error',
  'rate_limit_error',
  'timeout_error',
  'server_error',
])

const clientFor = (server: Server) =>
  new Anthropic({
    ...sdkOptions(server, 'anthropic'),
    baseURL: rootOf(server),
    authToken: null,
    openTelemetry: false,
  })

export const protocol: Protocol = {
  writer: (target) =>
    bodyWriter({
      fieldsOf: (request) => fieldsOf(target, request),
      key: 'messages',
      tail: CACHED_TAIL,
      entriesOf: (message, isInTail) => [entryOf(target, message, isInTail)],
    }),
  endpoint: (server) => endpointOn(clientFor(server), server, 'anthropic', '/v1/messages'),
  errorOf: ({ status, json, text, headers }) => new APIError(status, json, text, headers),
  reader,
  answerIn(error) {
    if (!isAnswer(error)) return undefined
    const { status, type, errorCode, headers } = error
    const isFinal =
      SPEND_LIMITS.has(errorCode ?? '') ||
      SPEND_LIMITS.has(type ?? '') ||
      (status === undefined && !PASSING_TYPES.has(type ?? 'api_error'))
    return {
      status,
      headers,
      message: error.apiMessage ?? error.message,
      ...(isFinal && { nature: 'permanent' }),
    }
  },
  async listModels(server, signal) {
    const list: unknown = await clientFor(server).get('/v1/models', { query: { limit: 1000 }, signal })
    return modelsSchema.parse(list).data.map(({ id }) => id)
  },
  longestReply: (model) => ((claudeVersion(model) ?? Infinity) < 4.6 ? 64_000 : undefined),
}

const isAnswer = (error: unknown): error is APIError =>
  error instanceof APIError && !(error instanceof APIConnectionError)

const modelsSchema = z.object({ data: z.array(z.object({ id: z.string() })) })

/** 4.5 for `claude-haiku-4-5-20251001`. Nothing for another maker's model, whose server may know less. */
function claudeVersion(model: string): number | undefined {
  const [, major, minor = '0'] = /^claude-(?:[a-z]+-)?(\d)(?:-(\d)(?!\d))?/.exec(model) ?? []
  return major ? Number(`${major}.${minor}`) : undefined
}

/** The API refuses a level that the model does not have, so it gets the nearest below, or none. */
function effortOf({ model, effort }: Target): Target['effort'] {
  const version = claudeVersion(model) ?? Infinity
  if (version < 4.6 && !model.startsWith('claude-opus-4-5')) return undefined
  return (effort === 'xhigh' && version < 4.7) || (effort === 'max' && version < 4.6) ? 'high' : effort
}

function fieldsOf(
  target: Target,
  { maxTokens, system, tools }: Terms,
): Omit<Anthropic.MessageCreateParamsStreaming, 'messages'> {
  const version = claudeVersion(target.model)
  const effort = effortOf(target)
  const params = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema,
    // Otherwise a long argument streams nothing until it is whole, which reads as a stall.
    ...(version && { eager_input_streaming: true }),
  }))
  return {
    model: target.model,
    max_tokens: maxTokens,
    stream: true,
    system: [{ type: 'text', text: system, ...CACHED }],
    ...(params.length > 0 && { tools: params }),
    ...((version ?? 0) >= 4.7 && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
  }
}

export function entryOf(
  target: Target,
  message: Message,
  isMarked: boolean,
): { role: string; content: object[] } {
  if (message.role === 'assistant')
    return { role: 'assistant', content: blocksFor(target, message).map(replyParam) }
  const image = (picture: Picture): Anthropic.ImageBlockParam => ({
    type: 'image',
    source: { type: 'base64', media_type: picture.mediaType, data: base64Of(target, picture) },
  })
  // llama.cpp drops a picture that is inside a result, so other makers' models get theirs after the results.
  const isClaude = claudeVersion(target.model) !== undefined
  const param = (block: UserBlock): Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam =>
    block.type === 'text'
      ? block
      : {
          type: 'tool_result',
          tool_use_id: block.callId,
          content: block.content.flatMap((part): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] =>
            part.type === 'text' ? [part] : isClaude ? [image(part)] : [],
          ),
          ...(block.isError && { is_error: true }),
        }
  const content: object[] = message.content.map(param)
  const results = resultsOf(message.content)
  const apart = [...(isClaude ? [] : results.flatMap(picturesOf)), ...(message.pictures ?? [])]
  content.splice(results.length, 0, ...apart.map(image))
  if (isMarked) content.push({ ...content.pop(), ...CACHED })
  return { role: 'user', content }
}

function replyParam(block: ReplyBlock): object {
  const { native } = block
  if (block.type === 'call')
    return { type: 'tool_use', id: block.id, name: block.name, input: block.input, ...native }
  if (block.type === 'text') return { type: 'text', text: block.text, ...native }
  return native?.type === 'redacted_thinking' ? native : { type: 'thinking', thinking: block.text, ...native }
}

const usageSchema = z
  .object({
    input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    output_tokens: tokenCount,
    inference_geo: optionalText,
  })
  .nullish()

const blockSchema = z.looseObject({
  type: z.string(),
  text: optionalText,
  thinking: optionalText,
  id: optionalText,
  name: optionalText,
  input: z.unknown().optional(),
})

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: usageSchema }) }),
  z.object({ type: z.literal('content_block_start'), index: z.int(), content_block: blockSchema }),
  z.object({
    type: z.literal('content_block_delta'),
    index: z.int(),
    delta: z.object({
      text: optionalText,
      thinking: optionalText,
      signature: optionalText,
      partial_json: optionalText,
    }),
  }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({
      stop_reason: optionalText,
      stop_details: z.object({ category: optionalText, explanation: optionalText }).nullish(),
    }),
    usage: usageSchema,
  }),
  z.object({ type: z.literal('message_stop') }),
])
const KNOWN_EVENTS = new Set<unknown>(eventSchema.options.map(({ shape }) => shape.type.value))

function reader(reply: ReplyBuilder): (raw: unknown) => void {
  const total = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
  /** Figures are cumulative: each replaces the one before. */
  function takeUsage(usage: z.output<typeof usageSchema>): void {
    total.input = usage?.input_tokens ?? total.input
    total.cacheWrite = usage?.cache_creation_input_tokens ?? total.cacheWrite
    total.cacheRead = usage?.cache_read_input_tokens ?? total.cacheRead
    total.output = usage?.output_tokens ?? total.output
    reply.servedInUs ||= usage?.inference_geo === 'us'
  }

  return (raw) => {
    if (!isRecord(raw) || !KNOWN_EVENTS.has(raw.type)) return
    reply.heard()
    const event = eventSchema.parse(raw)
    switch (event.type) {
      case 'message_start':
        return takeUsage(event.message.usage)
      case 'content_block_start':
        return openBlock(reply, event.index, event.content_block)
      case 'content_block_delta': {
        const { index, delta } = event
        if (!reply.has(index)) return reply.count(JSON.stringify(delta))
        if (delta.partial_json) reply.call(index, { input: delta.partial_json })
        if (delta.text) reply.write(index, 'text', delta.text)
        if (delta.thinking) reply.write(index, 'thinking', delta.thinking)
        if (delta.signature) reply.keep(index, { signature: delta.signature }, true)
        return
      }
      case 'message_delta': {
        const { stop_reason: stop, stop_details: details } = event.delta
        if (stop === 'refusal') reply.refuse(details?.explanation ?? details?.category)
        else if (stop) reply.stopFor(stop, STOPS)
        if (typeof event.usage?.output_tokens === 'number') reply.usage = total
        return takeUsage(event.usage)
      }
      case 'message_stop':
        reply.isComplete = true
    }
  }
}

/** A kind of block that we did not ask for could not be sent back, so it is left out. */
function openBlock(reply: ReplyBuilder, index: number, block: z.output<typeof blockSchema>): void {
  const { type, text, thinking, id, name, input, ...native } = block
  const isRedacted = type === 'redacted_thinking'
  if (type === 'tool_use') reply.call(index, { id, name, input })
  else if (type === 'text') reply.write(index, 'text', text)
  else if (type === 'thinking' || isRedacted) reply.write(index, 'thinking', thinking)
  else reply.count(JSON.stringify(block))
  reply.keep(index, isRedacted ? block : native, isRedacted || Boolean(native.signature))
}
