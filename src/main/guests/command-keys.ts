// The keys of a task that a command guest cannot use. One that guards, or that the job cannot be done without, is
// refused. One that only grants or tunes gets a warning, so that a task can change its agent and nothing else.
import type { Problem } from '../../shared/api/tasks.ts'
import { type Task, limitsOf, limitsSchema } from '../../shared/task/task.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { namesTool, parseRule } from '../guards/rule.ts'
import { unkept } from './kind.ts'

/** The prompt is one variable, which leaves the rest of what the system takes for news. */
const MAX_PROMPT_BYTES = 60_000
/** The one tool of ours whose calls can be told in a guest's. */
export const COMMAND_TOOL = 'run_command'

const cannot = (because: string): string =>
  `cannot be kept for a command agent, ${because}; take it out, or use another agent`
const idle = (because: string): string => `has no effect on a command agent, ${because}`

export function problems({ permissions, hooks, items, redact, prompt, instructions = '' }: Task): Problem[] {
  return [
    ...unkept(
      {
        'permissions.ask': permissions.ask.length,
        'permissions.deny': permissions.deny.length,
        'hooks.before_tool': hooks.before_tool.length,
      },
      cannot('which runs its own tools without asking'),
    ),
    ...unkept({ 'items.fields': items?.fields }, cannot("which has none of Nightdesk's tools")),
    ...unkept({ 'items.separately': items?.separately }, cannot('which is given the whole job at once')),
    ...unkept({ redact: redact.length }, cannot('which sends the model what it reads')),
    ...unkept(
      { prompt: Buffer.byteLength(prompt + instructions) > MAX_PROMPT_BYTES },
      `is over ${formatBytes(MAX_PROMPT_BYTES)}, too long for a command agent; put the rest in a file in the folder`,
    ),
  ]
}

export function unused(task: Task): Problem[] {
  const { permissions, network, mcpServers, polling, effort } = task
  const usual = limitsSchema.parse({})
  const isOfCommands = (text: string): boolean => {
    const rule = parseRule(text)
    return rule !== undefined && namesTool(rule, COMMAND_TOOL)
  }
  return [
    ...unkept(
      { 'permissions.allow': permissions.allow.length },
      idle('which can run any command in the sandbox without asking'),
    ),
    ...unkept({ network: network.length }, idle('which reaches only commands.hosts')),
    ...unkept({ mcpServers: Object.keys(mcpServers).length }, idle('so no server is started')),
    ...unkept({ polling: !polling.every(isOfCommands) }, idle(`apart from its ${COMMAND_TOOL} rules`)),
    ...unkept(
      { effort, 'limits.context': task.limits.context !== usual.context },
      idle('which writes its own requests'),
    ),
    ...unkept(
      { 'limits.tool_time': limitsOf(task.limits).toolTimeMs < limitsOf(usual).toolTimeMs },
      idle('whose own tools only limits.time cuts short; it holds for set-up and checks'),
    ),
  ]
}
