// Builds a reply from raw stream events. The SDK's own helper is not used, because it turns the JSON of a
// truncated call into a plausible object, and throws on malformed JSON before the bill has arrived.
import { z } from 'zod'
import { measureJson } from '../../shared/json-size.ts'
import { type ReplyBlock, type Usage, inputTokensOf, replyBlockSchema } from '../../shared/messages.ts'
import type { ModelFailure, Reply, StreamOptions } from '../engine/model.ts'

/** Far beyond any `max_tokens` that is asked for; only a broken server sends more. */
export const MAX_REPLY_CHARACTERS = 8_000_000
/** A call is written to the log and sent back, and serialising it takes stack. */
const MAX_INPUT_DEPTH = 100

const tokens = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER).nullish()
const usageSchema = z
  .object({
    input_tokens: tokens,
    cache_creation_input_tokens: tokens,
    cache_read_input_tokens: tokens,
    output_tokens: tokens,
    inference_geo: z.string().nullish(),
  })
  .nullish()
const words = z.string().nullish()

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message_start'), message: z.object({ usage: usageSchema }) }),
  z.object({ type: z.literal('content_block_start'), index: z.int(), content_block: z.looseObject({}) }),
  z.object({
    type: z.literal('content_block_delta'),
    index: z.int(),
    delta: z.object({ text: words, thinking: words, signature: words, partial_json: words }),
  }),
  z.object({
    type: z.literal('message_delta'),
    delta: z.object({
      stop_reason: words,
      stop_details: z.object({ category: words, explanation: words }).nullish(),
    }),
    usage: usageSchema,
  }),
  z.object({ type: z.literal('message_stop') }),
])
const KNOWN_EVENTS = new Set<string>(eventSchema.options.map((option) => option.shape.type.value))

type Delta = Extract<z.output<typeof eventSchema>, { type: 'content_block_delta' }>['delta']

export class ReplyAssembler {
  /** The API has accepted the request, so from here on it may be billed. */
  isOpen = false
  readonly #options: StreamOptions
  readonly #blocks = new Map<number, { block: ReplyBlock; json: string }>()
  readonly #usage: Usage = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 }
  #characters = 0
  #hasFinalUsage = false
  #isComplete = false
  #servedInUs = false
  #stop: string | undefined
  #stopDetail: string | undefined

  constructor(options: StreamOptions) {
    this.#options = options
  }

  open(): void {
    this.isOpen = true
  }

  add(raw: { type: string }): void {
    if (!KNOWN_EVENTS.has(raw.type)) return
    this.#options.onDelta('other', '')
    const event = eventSchema.parse(raw)
    switch (event.type) {
      case 'message_start':
        return this.#takeUsage(event.message.usage)
      case 'content_block_start': {
        this.#count(JSON.stringify(event.content_block))
        // A kind of block that we did not ask for could not be sent back, so it is left out.
        const { data: block } = replyBlockSchema.safeParse(event.content_block)
        if (block) this.#blocks.set(event.index, { block, json: '' })
        return
      }
      case 'content_block_delta':
        return this.#extend(event.index, event.delta)
      case 'message_delta': {
        const { stop_reason: stop, stop_details: details } = event.delta
        this.#stop = stop ?? this.#stop
        this.#stopDetail = details?.explanation ?? details?.category ?? this.#stopDetail
        this.#hasFinalUsage ||= typeof event.usage?.output_tokens === 'number'
        return this.#takeUsage(event.usage)
      }
      case 'message_stop':
        this.#isComplete = true
    }
  }

  /** A stream that is aborted or cut ends without an error, so only `message_stop` proves a whole reply. */
  finish(): Reply | ModelFailure {
    if (!this.#isComplete || !this.#stop) {
      return {
        kind: 'failure',
        nature: 'passing',
        message: 'The reply was cut off on its way.',
        mayBeBilled: true,
      }
    }
    const blocks = [...this.#blocks.values()]
    const isBilled = this.#hasFinalUsage && inputTokensOf(this.#usage) > 0
    return {
      kind: 'reply',
      defect: completeCalls(blocks),
      content: blocks.map(({ block }) => block),
      stop: this.#stop,
      stopDetail: this.#stopDetail,
      usage: isBilled ? this.#usage : undefined,
      servedInUs: this.#servedInUs,
    }
  }

  /** Figures are cumulative: each replaces the one before. */
  #takeUsage(usage: z.output<typeof usageSchema>): void {
    const total = this.#usage
    total.input = usage?.input_tokens ?? total.input
    total.cacheWrite = usage?.cache_creation_input_tokens ?? total.cacheWrite
    total.cacheRead = usage?.cache_read_input_tokens ?? total.cacheRead
    total.output = usage?.output_tokens ?? total.output
    this.#servedInUs ||= usage?.inference_geo === 'us'
  }

  #count(...pieces: (string | null | undefined)[]): void {
    for (const piece of pieces) this.#characters += piece?.length ?? 0
    if (this.#characters > MAX_REPLY_CHARACTERS) throw new Error('the reply is far longer than was asked for')
  }

  #extend(index: number, { text, thinking, signature, partial_json: json }: Delta): void {
    this.#count(text, thinking, signature, json)
    const entry = this.#blocks.get(index)
    if (!entry) return
    const { block } = entry
    if (json) entry.json += json
    if (block.type === 'text' && text) {
      block.text += text
      this.#options.onDelta('text', text)
    }
    if (block.type === 'thinking' && thinking) {
      block.thinking += thinking
      this.#options.onDelta('thinking', thinking)
    }
    if (block.type === 'thinking' && signature) block.signature = signature
  }
}

/** Gives each call its input. Returns what is wrong if the calls could not be answered as they are. */
function completeCalls(blocks: { block: ReplyBlock; json: string }[]): string | undefined {
  const ids = new Set<string>()
  for (const { block, json } of blocks) {
    if (block.type !== 'tool_use') continue
    if (ids.has(block.id)) return 'Two calls in the reply had the same id.'
    ids.add(block.id)
    if (measureJson(json).depth > MAX_INPUT_DEPTH)
      return `The input of a call to ${block.name} was nested more than ${MAX_INPUT_DEPTH} deep.`
    try {
      block.input = z.looseObject({}).parse(json.trim() ? JSON.parse(json) : (block.input ?? {}))
    } catch {
      return `The input of a call to ${block.name} was not a JSON object.`
    }
  }
  return undefined
}
