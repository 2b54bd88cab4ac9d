// A misspelt deny rule would forbid nothing, so rules are checked as strictly as keys.
import type { Problem } from '../../shared/api/tasks.ts'
import type { Task } from '../../shared/task/task.ts'
import { BUILT_IN_TOOLS } from '../tools/built-in.ts'
import { MCP_PREFIX } from '../../shared/log/tool-traits.ts'
import { faultIn } from '../guards/glob.ts'
import { namesTool, parseRule } from '../guards/rule.ts'

function problemWithGlob(glob: string): string | undefined {
  const fault = faultIn(glob)
  return fault && `has a pattern that is not a valid glob: ${fault}`
}

/** A rule's pattern, if it is a path's. */
export function globOfRule(text: string): string | undefined {
  const rule = parseRule(text)
  return rule && BUILT_IN_TOOLS.some(({ name, governs }) => governs && namesTool(rule, name))
    ? rule.pattern
    : undefined
}

/** `ownTools` are those of the program that runs the task. */
export function problemWithRule(text: string, ownTools: string[] = []): string | undefined {
  const rule = parseRule(text)
  if (!rule)
    return `is "${text}", but a rule is tool or tool(pattern); inside [ ], put quotes around a rule that has a comma`
  // A server's tools are not known until it has started.
  if (rule.tool.startsWith(MCP_PREFIX))
    return rule.pattern && `is "${text}", but a rule for an MCP tool takes no pattern`
  if (rule.pattern && ownTools.includes(rule.tool))
    return `is "${text}", but a rule for a program's own tool takes no pattern`
  const tools = [...BUILT_IN_TOOLS.map(({ name }) => name), ...ownTools]
  if (!tools.some((tool) => namesTool(rule, tool)) && !namesTool(rule, MCP_PREFIX)) {
    return `is "${text}", which names no tool; the tools are ${tools.join(', ')} and mcp__SERVER__TOOL`
  }
  const glob = globOfRule(text)
  return glob && problemWithGlob(glob)
}

/** An `unchanged` check on a place that is not watched would always pass. */
export const problemWithPlace = (glob: string): string | undefined =>
  problemWithGlob(glob) ?? (/^\.\.[/\\]/.test(glob) ? 'must name files inside the folder' : undefined)

function problemsIn(key: string, entries: string[], check: (entry: string) => string | undefined): Problem[] {
  return entries.flatMap((entry, index) => {
    const message = check(entry)
    return message ? [{ key: `${key}.${index}`, message }] : []
  })
}

export function ruleProblems(task: Task, ownTools: string[] = []): Problem[] {
  const withRule = (text: string) => problemWithRule(text, ownTools)
  const withItems = task.items && problemWithGlob(task.items.files)
  return [
    ...Object.entries(task.permissions).flatMap(([kind, rules]) =>
      problemsIn(`permissions.${kind}`, rules, withRule),
    ),
    ...problemsIn('polling', task.polling, withRule),
    ...problemsIn('protect', task.protect, problemWithGlob),
    ...problemsIn('append_only', task.append_only, problemWithGlob),
    ...problemsIn('unprotect', task.unprotect, problemWithGlob),
    ...problemsIn(
      'done_when',
      task.done_when.map(({ files, unchanged }) => files ?? unchanged ?? '*'),
      problemWithPlace,
    ),
    ...(withItems ? [{ key: 'items.files', message: withItems }] : []),
  ]
}
