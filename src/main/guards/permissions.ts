import type { Task } from '../../shared/task.ts'

export type Permission = { verdict: 'allow' | 'ask' } | { verdict: 'deny'; rule: string }

const ASKS_BY_DEFAULT = new Set(['delete_file'])

/** A rule is a tool's name, or the start of one followed by `*`. */
export function namesTool(rule: string, tool: string): boolean {
  return rule.endsWith('*') ? tool.startsWith(rule.slice(0, -1)) : rule === tool
}

/** Deny beats ask, ask beats allow, and any of them beats the tool's default. */
export function permissionFor(tool: string, { allow, ask, deny }: Task['permissions']): Permission {
  const matches = (rule: string): boolean => namesTool(rule, tool)
  const rule = deny.find(matches)
  if (rule) return { verdict: 'deny', rule }
  if (ask.some(matches)) return { verdict: 'ask' }
  return { verdict: ASKS_BY_DEFAULT.has(tool) && !allow.some(matches) ? 'ask' : 'allow' }
}
