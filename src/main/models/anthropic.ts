import Anthropic from '@anthropic-ai/sdk'
import type { Message } from '../../shared/messages.ts'
import type { Task } from '../../shared/task.ts'
import type { Model, ModelRequest } from '../engine/model.ts'
import { failureOf } from './anthropic-failures.ts'
import { ReplyAssembler } from './anthropic-stream.ts'
import { listingFor } from './prices.ts'

export interface Endpoint {
  url: string
  key: string
}

const CACHED = { cache_control: { type: 'ephemeral' } } as const
/** The longest that a timer can be set for. The run's own stall and time limits come first. */
const NO_TIMEOUT = 2 ** 31 - 1

export function anthropicModel(task: Pick<Task, 'model' | 'effort'>, endpoint: Endpoint): Model {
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
        const events = await client.messages.create(bodyOf(task, request), { signal: options.signal })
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
): Anthropic.MessageCreateParamsStreaming {
  return {
    model,
    max_tokens: request.maxTokens,
    stream: true,
    system: [{ type: 'text', text: request.system, ...CACHED }],
    tools: request.tools,
    messages: withCacheMarks(request.messages),
    ...(listingFor(model)?.showsThinking && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
  }
}

/**
 * Marks the end of this request and the end of the one before. The API looks back only 20 blocks from a
 * mark, which a step with many calls would pass.
 */
function withCacheMarks(messages: readonly Message[]): Anthropic.MessageParam[] {
  const marked = messages.map((message, index) => {
    if (message.role !== 'user' || index < messages.length - 3) return message
    const last = message.content.length - 1
    return {
      ...message,
      content: message.content.map((block, i) => (i === last ? { ...block, ...CACHED } : block)),
    }
  })
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- replies go back with the fields that they came with
  return marked as Anthropic.MessageParam[]
}
