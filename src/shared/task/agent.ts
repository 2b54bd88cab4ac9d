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

export const AGENT_TITLES = {
  [BUILT_IN_AGENT]: 'Built-in loop',
  'claude-agent-sdk': 'Claude Agent SDK',
  command: 'Command agent',
}
export type AgentKind = keyof typeof AGENT_TITLES

/** What starts a command agent. Nothing for any other. */
export const agentCommandOf = ({ agent }: { agent: Agent }): string | undefined =>
  typeof agent === 'object' ? agent.command : undefined

export const agentKindOf = ({ agent }: { agent: Agent }): AgentKind =>
  typeof agent === 'object' ? 'command' : agent

/** Nothing for the built-in loop, which goes without saying. */
export const guestTitle = (kind: AgentKind): string | undefined =>
  kind === BUILT_IN_AGENT ? undefined : AGENT_TITLES[kind]
