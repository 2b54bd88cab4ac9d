// A model whose replies come from a script. Its usage is simulated, prompt cache included.
import type { z } from 'zod'
import { utf8Length } from '../../shared/log/context.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { plural } from '../../shared/text/format.ts'
import { type Message, type ReplyBlock, type Usage, callsOf, textOf } from '../../shared/log/messages.ts'
import { unfenced } from '../engine/fence.ts'
import type { Model, ModelFailure, ModelRequest, Reply, StreamOptions } from '../engine/model.ts'
import type { Clock } from '../engine/clock.ts'
import { type Exchange, type Script, type Turn, scriptedReplySchema } from './script.ts'

const BYTES_PER_TOKEN = 4
const PIECE_MS = 40

const sizes = new WeakMap<object, number>()

function tokensOf(part: object): number {
  const size = sizes.get(part) ?? Math.ceil(utf8Length(JSON.stringify(part)) / BYTES_PER_TOKEN)
  sizes.set(part, size)
  return size
}

export function scriptedModel(script: Script, clock: Clock): Model {
  return {
    async send(request, options) {
      let reply: Reply
      try {
        const turn = turnOf(request)
        const written = request.purpose === 'summary' ? summaryOf(turn) : await script.reply(turn)
        reply = compose(scriptedReplySchema.parse(written), request)
      } catch (error) {
        return failure(`The script failed: ${messageOf(error)}`)
      }
      await play(reply.content, script.paceMs, clock, options)
      return options.signal.aborted ? failure('The reply was cut off.') : reply
    },
  }
}

const summaryOf = ({ history }: Turn) => ({
  text: `A scripted summary of ${plural(history.length, 'call')}.`,
})

const failure = (message: string): ModelFailure => ({
  kind: 'failure',
  nature: 'permanent',
  message,
  mayBeBilled: false,
})

function turnOf({ messages, turn, purpose }: ModelRequest): Turn {
  const content = messages[0]?.content ?? []
  return {
    n: turn,
    prompt: textOf(purpose === 'second_read' ? content : content.slice(0, 1)),
    history: messages.flatMap(exchangesAt),
  }
}

function exchangesAt(message: Message, index: number, messages: readonly Message[]): Exchange[] {
  const reply = messages[index - 1]
  if (message.role !== 'user' || reply?.role !== 'assistant') return []
  return callsOf(reply.content).flatMap(({ name, input }, place) => {
    const result = message.content[place]
    if (result?.type !== 'result') return []
    const text = result.content
      .map((block) => (block.type === 'text' ? unfenced(block.text) : '[picture]'))
      .join('\n')
    return [{ tool: name, input, text, isError: result.isError === true }]
  })
}

function compose(
  { thinking, text, calls, outputTokens }: z.output<typeof scriptedReplySchema>,
  request: ModelRequest,
): Reply {
  const content: ReplyBlock[] = []
  if (thinking) content.push({ type: 'thinking', text: thinking })
  if (text) content.push({ type: 'text', text })
  calls.forEach(([name, input], i) =>
    content.push({ type: 'call', id: `call_${request.turn}_${i}`, name, input }),
  )

  const wanted = outputTokens ?? tokensOf(content)
  const usage = usageOf(request, Math.min(wanted, request.maxTokens))
  const stop = wanted > request.maxTokens ? 'cut_off' : calls.length > 0 ? 'calls' : 'finished'
  return { kind: 'reply', content, stop, usage, servedInUs: false }
}

/** Everything up to the previous request's end counts as read from the cache. */
function usageOf({ system, tools, messages }: ModelRequest, output: number): Usage {
  const total = (parts: readonly Message[]): number => parts.reduce((sum, part) => sum + tokensOf(part), 0)
  const all = tokensOf({ system }) + tokensOf(tools) + total(messages)
  const cacheWrite = messages.length > 1 ? total(messages.slice(-2)) : all
  return { input: 0, cacheWrite, cacheRead: all - cacheWrite, output }
}

async function play(
  content: ReplyBlock[],
  paceMs: number,
  clock: Clock,
  options: StreamOptions,
): Promise<void> {
  const words = content.flatMap((block) => {
    if (block.type !== 'text' && block.type !== 'thinking') return []
    const kind = block.type
    return block.text.split(/(?<=\s)/).map((word) => ({ kind, word }))
  })
  const pieces = Math.max(1, Math.round(paceMs / PIECE_MS))
  for (let left = pieces; left > 0 && !options.signal.aborted; left--) {
    for (const { kind, word } of words.splice(0, Math.ceil(words.length / left))) options.onDelta(kind, word)
    // Even with no pace this yields, so that a stop can be heard.
    await clock.pause(paceMs / pieces, options.signal)
  }
}
