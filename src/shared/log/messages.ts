// A conversation in no provider's words. Each protocol translates to and from these.
import { z } from 'zod'

/** What the provider sent beside our fields, such as a signature. It goes back verbatim, to that provider only. */
const native = z.record(z.string(), z.unknown()).optional()

const callSchema = z.object({
  type: z.literal('call'),
  id: z.string(),
  name: z.string(),
  input: z.unknown(),
  native,
})

export const replyBlockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), native }),
  z.object({
    type: z.literal('thinking'),
    text: z.string(),
    /** `native` can stand for more thinking than `text` shows. */
    signed: z.literal(true).optional(),
    native,
  }),
  callSchema,
])
export type ReplyBlock = z.output<typeof replyBlockSchema>
export type ToolCall = z.output<typeof callSchema>

/** How a reply that can be used ended: to have its calls run, as an answer, or to be sent back and go on. */
export const USABLE_STOPS = ['calls', 'finished', 'paused'] as const
export type UsableStop = (typeof USABLE_STOPS)[number]

export interface TextBlock {
  type: 'text'
  text: string
}

/** A picture is kept once, among the snapshots, and is known everywhere else by its hash. */
export const pictureSchema = z.object({
  hash: z.string(),
  mediaType: z.enum(['image/jpeg', 'image/png']),
  bytes: z.number(),
})
export type Picture = z.output<typeof pictureSchema>

export interface ResultBlock {
  type: 'result'
  callId: string
  tool: string
  content: (TextBlock | ({ type: 'picture' } & Picture))[]
  isError?: true
}

export type UserBlock = TextBlock | ResultBlock
export type Message =
  /** `pictures` are no call's result, and come before the text. */
  | { role: 'user'; content: UserBlock[]; pictures?: Picture[] }
  /** `author` is the provider and protocol that wrote it, such as `anthropic/anthropic`. */
  | { role: 'assistant'; content: ReplyBlock[]; author?: string }

export const toolDefinitionSchema = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: z.looseObject({ type: z.literal('object') }),
})
export type ToolDefinition = z.output<typeof toolDefinitionSchema>

/** Tokens. All input is `input + cacheWrite + cacheRead`; `output` includes thinking. */
export const usageSchema = z.object({
  input: z.number(),
  cacheWrite: z.number(),
  cacheRead: z.number(),
  output: z.number(),
})
export type Usage = z.output<typeof usageSchema>

export const inputTokensOf = (usage: Usage): number => usage.input + usage.cacheWrite + usage.cacheRead

export function textOf(
  content: readonly (ReplyBlock | UserBlock | ResultBlock['content'][number])[],
): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')
}

export const callsOf = (content: readonly ReplyBlock[]): ToolCall[] =>
  content.filter((block) => block.type === 'call')

export const resultsOf = (content: readonly UserBlock[]): ResultBlock[] =>
  content.filter((block) => block.type === 'result')

export const picturesOf = ({ content }: ResultBlock): Picture[] =>
  content.filter((part) => part.type === 'picture')
