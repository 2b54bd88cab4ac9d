import Anthropic from '@anthropic-ai/sdk'
import type { Message, UserBlock } from '../../shared/messages.ts'
import type { Task } from '../../shared/task.ts'
import type { Model, ModelRequest } from '../engine/model.ts'
import { failureOf } from './anthropic-failures.ts'
import { ReplyAssembler } from './anthropic-stream.ts'
import { listingFor } from './prices.ts'

export interface Endpoint {
  url: string
  key: string
}

type ReadPicture = (hash: string) => Buffer

const CACHED = { cache_control: { type: 'ephemeral' } } as const
/** The longest that a timer can be set for. The run's own stall and time limits come first. */
const NO_TIMEOUT = 2 ** 31 - 1

export function anthropicModel(
  task: Pick<Task, 'model' | 'effort'>,
  endpoint: Endpoint,
  readPicture: ReadPicture,
): Model {
  const client = new Anthropic({
    apiKey: endpoint.key,
    authToken: null,
    baseURL: endpoint.url,
    // A retry inside the SDK would be an attempt that nothing was reserved for.
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
  })

  return {
    async send(request, options) {
      const assembler = new ReplyAssembler(options)
      try {
        const events = await client.messages.create(bodyOf(task, request, readPicture), {
          signal: options.signal,
        })
        assembler.open()
        for await (const event of events) assembler.add(event)
        return assembler.finish()
      } catch (error) {
        return failureOf(error, assembler.isOpen, endpoint)
      }
    },
  }
}

function bodyOf(
  { model, effort }: Pick<Task, 'model' | 'effort'>,
  request: ModelRequest,
  readPicture: ReadPicture,
): Anthropic.MessageCreateParamsStreaming {
  return {
    model,
    max_tokens: request.maxTokens,
    stream: true,
    system: [{ type: 'text', text: request.system, ...CACHED }],
    tools: request.tools,
    ...(request.isTextOnly && { tool_choice: { type: 'none' } }),
    messages: request.messages.map((message, index, all) =>
      paramOf(message, index >= all.length - CACHED_TAIL, readPicture),
    ),
    ...(listingFor(model)?.showsThinking && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
  }
}

/**
 * The end of this request is marked for the cache, and so is the end of the one before. The API looks
 * back only 20 blocks from a mark, which a step with many calls would pass.
 */
const CACHED_TAIL = 3

function paramOf(message: Message, isMarked: boolean, readPicture: ReadPicture): Anthropic.MessageParam {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a reply goes back with the fields that it came with
  if (message.role === 'assistant') return message as Anthropic.MessageParam
  const last = message.content.length - 1
  const content = message.content.map((block, i) => ({
    ...blockOf(block, readPicture),
    ...(isMarked && i === last && CACHED),
  }))
  return { role: 'user', content }
}

function blockOf(
  block: UserBlock,
  readPicture: ReadPicture,
): Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam {
  if (block.type === 'text') return block
  const content = block.content.map((part): Anthropic.TextBlockParam | Anthropic.ImageBlockParam =>
    part.type === 'text'
      ? part
      : {
          type: 'image',
          source: {
            type: 'base64',
            media_type: part.mediaType,
            data: readPicture(part.hash).toString('base64'),
          },
        },
  )
  return { ...block, content }
}
