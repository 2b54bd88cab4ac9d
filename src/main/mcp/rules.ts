// Where a task's permission rules and its servers do not fit each other.
import { MCP_PREFIX } from '../../shared/log/tool-traits.ts'
import { serversOf } from '../../shared/task/mcp-servers.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatList } from '../../shared/text/format.ts'
import { namesTool, parseRule } from '../guards/rule.ts'
import type { Servers } from './connect.ts'
import { mcpPrefixOf } from './names.ts'

const parsed = (rules: string[]) => rules.flatMap((text) => parseRule(text) ?? [])

/** A misspelt deny or ask rule would let the real tool through whenever a wider rule allows it. */
export function checkMcpRules({ permissions, mcpServers }: Task, { tools, withheld }: Servers): void {
  const offered = tools.map((tool) => tool.definition.name)
  const unlisted = Object.entries(mcpServers).flatMap(([name, { disabled }]) =>
    disabled ? [mcpPrefixOf(name)] : [],
  )
  const stray = parsed([...permissions.deny, ...permissions.ask]).find(
    (rule) =>
      rule.tool.startsWith(MCP_PREFIX) &&
      !unlisted.some((prefix) => rule.tool.startsWith(prefix)) &&
      ![...offered, ...withheld, ...unlisted].some((name) => namesTool(rule, name)),
  )
  if (stray && offered.length > 0)
    throw new Refusal(`The rule "${stray.text}" names no tool. The servers offer ${offered.join(', ')}.`)
}

/** What another client ran unasked would wait all night here, unless a rule speaks of it. */
export function idleApprovalsOf(task: Task): string[] {
  const rules = parsed(Object.values(task.permissions).flat())
  return serversOf(task).flatMap(({ name, autoApprove = [] }) => {
    const unruled = autoApprove
      .map((tool) => mcpPrefixOf(name) + tool.replace(/[^\w*-]/gu, '_'))
      .filter((tool) => !rules.some((rule) => namesTool(rule, tool)))
    return unruled.length > 0
      ? [
          `The entry of the MCP server ${name} cannot approve its own tools. To run them unasked, add ${formatList(unruled)} to permissions.allow.`,
        ]
      : []
  })
}
