// Every kind of guest, and what a task may not ask of any.
import type { Problem } from '../../shared/api/tasks.ts'
import { hasGuest } from '../../shared/task/agent.ts'
import { type Task, isScripted, limitsSchema } from '../../shared/task/task.ts'
import { commandKind } from './command.ts'
import { type GuestKind, unkept } from './kind.ts'

/** Nothing for the built-in loop. */
export function kindOf({ agent }: Pick<Task, 'agent'>): GuestKind | undefined {
  return typeof agent === 'object' ? commandKind(agent.command) : undefined
}

export function guestProblems(task: Task): Problem[] {
  if (!hasGuest(task)) return []
  const { items, limits, redact } = task
  return [
    ...(kindOf(task)?.problems(task) ?? [{ key: 'agent', message: 'is not part of this build' }]),
    ...unkept({ model: isScripted(task) }, 'cannot be a script for a guest agent, which needs a provider'),
    ...unkept(
      {
        'items.separately': items?.separately,
        'limits.context': limits.context !== limitsSchema.parse({}).context,
      },
      'cannot be kept for a guest agent, which manages its own context; take it out, or use agent: builtin',
    ),
    ...unkept(
      { redact: redact.length },
      'cannot be kept for a guest agent, which sends the model what it reads; take it out, or use agent: builtin',
    ),
  ]
}
