// Every kind of guest, and what a task may not ask of any.
import type { Problem } from '../../shared/api/tasks.ts'
import { agentCommandOf } from '../../shared/task/agent.ts'
import { type Task, isScripted } from '../../shared/task/task.ts'
import { commandKind } from './command.ts'
import { type GuestKind, unkept } from './kind.ts'
import { sdkKind } from './sdk/kind.ts'

/** Nothing for the built-in loop. */
export function kindOf(task: Pick<Task, 'agent'>): GuestKind | undefined {
  const command = agentCommandOf(task)
  if (command) return commandKind(command)
  return task.agent === 'claude-agent-sdk' ? sdkKind : undefined
}

export function guestProblems(task: Task): Problem[] {
  const kind = kindOf(task)
  if (!kind) return []
  return [
    ...kind.problems(task),
    ...unkept({ model: isScripted(task) }, 'cannot be a script for a guest agent, which needs a provider'),
  ]
}

export const guestWarnings = (task: Task): string[] =>
  (kindOf(task)?.unused?.(task) ?? []).map(({ key, message }) => `${key} ${message}.`)
