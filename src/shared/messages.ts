import { z } from 'zod'

const textBlock = z.looseObject({ type: z.literal('text'), text: z.string() })
const thinkingBlock = z.looseObject({ type: z.literal('thinking'), thinking: z.string() })
const redactedThinkingBlock = z.looseObject({ type: z.literal('redacted_thinking') })
const toolUseBlock = z.looseObject({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.unknown(),
})

/** Loose, because a reply goes back to the API with every field that it came with. */
export const replyBlockSchema = z.discriminatedUnion('type', [
  textBlock,
  thinkingBlock,
  redactedThinkingBlock,
  toolUseBlock,
])
export type ReplyBlock = z.output<typeof replyBlockSchema>
export type ToolUse = z.output<typeof toolUseBlock>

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

export interface ToolResultBlock {
  type: 'tool_result'
  tool_use_id: string
  content: (TextBlock | ({ type: 'picture' } & Picture))[]
  is_error?: true
}

export type UserBlock = TextBlock | ToolResultBlock
export type Message = { role: 'user'; content: UserBlock[] } | { role: 'assistant'; content: ReplyBlock[] }

export const toolDefinitionSchema = z.object({
  name: z.string(),
  description: z.string(),
  input_schema: z.looseObject({ type: z.literal('object') }),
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

export function textOf(content: readonly ReplyBlock[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')
}

export const callsOf = (content: readonly ReplyBlock[]): ToolUse[] =>
  content.filter((block) => block.type === 'tool_use')
