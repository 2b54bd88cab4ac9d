// Ollama's own chat API. Its compatible ones cannot set the window, and cut a request that passes it in silence.
import { z } from 'zod'
import { type Message, callsOf, picturesOf, resultsOf, textOf } from '../../../shared/log/messages.ts'
import type { Stop } from '../../engine/model.ts'
import { type Protocol, type Target, base64Of, blocksFor, rootOf } from '../protocol.ts'
import { type ReplyBuilder, optionalText, tokenCount } from '../reply-builder.ts'
import { type Terms, bodyWriter } from '../request-body.ts'
import { CHAT_FORM, functionsOf } from './chat-completions.ts'
import { endpointAt, onOpenAiClient, usageOf } from './openai-client.ts'

const STOPS: Record<string, Stop | 'done'> = { stop: 'done', length: 'cut_off' }

export const protocol: Protocol = {
  ...onOpenAiClient,
  writer: (target) =>
    bodyWriter({
      ...CHAT_FORM,
      fieldsOf: (request) => fieldsOf(target, request),
      entriesOf: (message) => entriesOf(target, message),
    }),
  endpoint: (server) => endpointAt(server, '/api/chat', rootOf(server)),
  streamsLines: true,
  reader,
}

function fieldsOf({ model, effort, window, canThink }: Target, request: Terms): object {
  return {
    model,
    stream: true,
    truncate: false,
    shift: false,
    options: { num_ctx: window, num_predict: request.maxTokens },
    ...functionsOf(request),
    ...(effort && canThink && { think: effort === 'xhigh' || effort === 'max' ? 'high' : effort }),
  }
}

function entriesOf(target: Target, message: Message): object[] {
  if (message.role === 'assistant') {
    const blocks = blocksFor(target, message)
    const calls = callsOf(blocks).map(({ id, name, input }) => ({ id, function: { name, arguments: input } }))
    const thinking = blocks.find((block) => block.type === 'thinking')?.text
    return [{ role: 'assistant', content: textOf(blocks), thinking, tool_calls: calls }]
  }
  const results = resultsOf(message.content)
  const images = [...results.flatMap(picturesOf), ...(message.pictures ?? [])].map((picture) =>
    base64Of(target, picture),
  )
  const text = textOf(message.content)
  return [
    ...results.map(({ callId, tool, content, isError }) => ({
      role: 'tool',
      tool_call_id: callId,
      tool_name: tool,
      content: `${isError ? 'Error: ' : ''}${textOf(content)}`,
    })),
    ...(text || images.length > 0 ? [{ role: 'user', content: text, images }] : []),
  ]
}

const callSchema = z.object({
  id: optionalText,
  function: z.object({ name: optionalText, arguments: z.unknown().optional() }),
})

const lineSchema = z.object({
  message: z
    .object({ content: optionalText, thinking: optionalText, tool_calls: z.array(callSchema).nullish() })
    .nullish(),
  done: z.boolean().nullish(),
  done_reason: optionalText,
  prompt_eval_count: tokenCount,
  eval_count: tokenCount,
})

function reader(reply: ReplyBuilder): (raw: unknown) => void {
  let calls = 0
  return (raw) => {
    const { message, done, done_reason: reason, ...counts } = lineSchema.parse(raw)
    reply.heard()
    if (message?.thinking) reply.write('thinking', 'thinking', message.thinking)
    if (message?.content) reply.write('text', 'text', message.content)
    for (const { id, function: call } of message?.tool_calls ?? [])
      reply.call(calls++, { id, name: call.name, input: call.arguments })
    if (!done) return
    reply.stopFor(reason ?? 'stop', STOPS)
    reply.isComplete = true
    reply.usage = usageOf(counts.prompt_eval_count ?? 0, counts.eval_count ?? 0, null)
  }
}
