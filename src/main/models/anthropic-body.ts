// A request as pieces of bytes. Every step sends the whole history again, so each message is serialised once,
// and old ones are joined into slabs that are sent as they are.
import type Anthropic from '@anthropic-ai/sdk'
import type { Message, UserBlock } from '../../shared/messages.ts'
import type { Task } from '../../shared/task.ts'
import type { ModelRequest } from '../engine/model.ts'
import { listingFor } from './prices.ts'

export type ReadPicture = (hash: string) => Buffer

const CACHED = { cache_control: { type: 'ephemeral' } } as const
/**
 * The end of this request is marked for the cache, and so is the end of the one before. The API looks
 * back only 20 blocks from a mark, which a step with many calls would pass.
 */
const CACHED_TAIL = 3
const SLAB_MESSAGES = 32
const END = Buffer.from(']}')

export function bodyWriter({ model, effort }: Pick<Task, 'model' | 'effort'>, readPicture: ReadPicture) {
  /** Messages are replaced, never changed in place. Each starts with the comma that parts it from the one before. */
  const written = new WeakMap<Message, Buffer>()

  function bytesOf(message: Message, isInTail: boolean): Buffer {
    const isMarked = isInTail && message.role === 'user'
    const bytes =
      (!isMarked && written.get(message)) ||
      Buffer.from(`,${JSON.stringify(paramOf(message, isMarked, readPicture))}`)
    if (!isMarked) written.set(message, bytes)
    return bytes
  }

  /** By their last message. */
  const slabs = new WeakMap<Message, { messages: Message[]; bytes: Buffer }>()

  function slabOf(messages: Message[], last: Message): Buffer {
    const known = slabs.get(last)
    if (known?.messages.every((message, i) => message === messages[i])) return known.bytes
    const bytes = Buffer.concat(messages.map((message) => bytesOf(message, false)))
    for (const message of messages) written.delete(message)
    slabs.set(last, { messages, bytes })
    return bytes
  }

  function piecesOf(messages: readonly Message[]): Buffer[] {
    const tail = messages.length - CACHED_TAIL
    const pieces: Buffer[] = []
    for (let from = 0; from < messages.length; from += SLAB_MESSAGES) {
      const group = messages.slice(from, from + SLAB_MESSAGES)
      const last = group.at(-1)
      if (last && from + SLAB_MESSAGES <= tail) pieces.push(slabOf(group, last))
      else pieces.push(...group.map((message, i) => bytesOf(message, from + i >= tail)))
    }
    return pieces.map((piece, index) => (index === 0 ? piece.subarray(1) : piece))
  }

  return ({ messages, maxTokens, system, tools, isTextOnly }: ModelRequest): Buffer[] => {
    const settings: Omit<Anthropic.MessageCreateParamsStreaming, 'messages'> = {
      model,
      max_tokens: maxTokens,
      stream: true,
      system: [{ type: 'text', text: system, ...CACHED }],
      tools,
      ...(isTextOnly && { tool_choice: { type: 'none' } }),
      ...(listingFor(model)?.showsThinking && { thinking: { type: 'adaptive', display: 'summarized' } }),
      ...(effort && { output_config: { effort } }),
    }
    return [Buffer.from(`${JSON.stringify(settings).slice(0, -1)},"messages":[`), ...piecesOf(messages), END]
  }
}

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
