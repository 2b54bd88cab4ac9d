import { z } from 'zod'
import { text } from './schema-parts.ts'

export const BUILT_IN_AGENT = 'builtin'

/** Whose loop works on the task. */
export const agentSchema = z.union(
  [z.enum([BUILT_IN_AGENT, 'claude-agent-sdk']), z.strictObject({ command: text })],
  'must be builtin, claude-agent-sdk, or {command: "my-agent --yes"}',
)
export type Agent = z.output<typeof agentSchema>

export const hasGuest = ({ agent }: { agent: Agent }): boolean => agent !== BUILT_IN_AGENT
