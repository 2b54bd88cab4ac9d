// What a task may do, in sentences, from the same rules that will be enforced.
import type { Briefing } from '../../shared/api/tasks.ts'
import type { Tariff } from '../../shared/log/events.ts'
import { agentCommandOf } from '../../shared/task/agent.ts'
import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import { serversOf } from '../../shared/task/mcp-servers.ts'
import { formatCount, formatDuration, formatList, formatUsd } from '../../shared/text/format.ts'
import { type Task, hasChecks, isFree, isScripted, limitsOf } from '../../shared/task/task.ts'
import { namesTool, parseRule } from '../guards/rule.ts'
import { guestWarnings } from '../guests/kinds.ts'
import { mcpPrefixOf } from '../mcp/names.ts'
import { idleApprovalsOf } from '../mcp/rules.ts'
import type { ToolRecord } from '../tools/define-tool.ts'
import { toolsOfferedTo } from '../tools/built-in.ts'
import { nameWarnings } from './name-advice.ts'

type Permission = keyof Task['permissions']

const rulesOf = (task: Task, permission: Permission) =>
  task.permissions[permission].flatMap((text) => parseRule(text) ?? [])

/** What happens to a call that no pattern matches. */
function usualPermission(task: Task, tool: string, byDefault: Permission): Permission {
  const isListed = (permission: Permission): boolean =>
    rulesOf(task, permission).some((rule) => !rule.pattern && namesTool(rule, tool))
  return (['deny', 'ask', 'allow'] as const).find(isListed) ?? byDefault
}

const usualOf = ({ byDefault }: ToolRecord): Permission => (byDefault === 'ask' ? 'ask' : 'allow')

/** A program that brings its own tools can do whatever an allowed command can. */
const inEffect = (task: Task): Task =>
  agentCommandOf(task) ? { ...task, network: [], mcpServers: {} } : task

/** The tools of which some call can run with nobody asked. */
function usableUnasked(task: Task): ToolRecord[] {
  return toolsOfferedTo(task).filter((tool) => {
    const hasPattern = rulesOf(task, 'allow').some((rule) => rule.pattern && namesTool(rule, tool.name))
    return (
      usualPermission(task, tool.name, hasPattern || tool.doingUnasked ? 'allow' : usualOf(tool)) === 'allow'
    )
  })
}

const hostsOf = ({ commands }: Task): string[] =>
  commands.hosts.map((host) =>
    host.replace(/^\*(?::(\d+))?$/, (_all, port) => `any public host${port ? ` on port ${port}` : ''}`),
  )

/** The places that data can go with nobody asked. A GET carries data too, in its address. */
function outletsOf(task: Task): string[] {
  const addresses = usableUnasked(task).flatMap((tool) => tool.outlets?.(task) ?? [])
  const allowed = rulesOf(task, 'allow')
  const servers = serversOf(task).filter(({ name }) => {
    const prefix = mcpPrefixOf(name)
    const isAllowed = allowed.some((rule) => rule.tool.startsWith(prefix) || namesTool(rule, prefix))
    return isAllowed && usualPermission(task, prefix, 'allow') === 'allow'
  })
  const outside = servers.filter(({ url, sandbox }) => url !== undefined || !sandbox)
  // A check runs the code that the model has written.
  const usesSandbox =
    agentCommandOf(task) !== undefined ||
    outside.length < servers.length ||
    task.done_when.some(({ command }) => command) ||
    usableUnasked(task).some(({ name }) => name === 'run_command')
  return [
    ...addresses,
    ...(usesSandbox ? hostsOf(task) : []),
    ...outside.map(({ name }) => `the MCP server ${name}`),
  ]
}

/** Risks that the task's own settings create, for any start to show. */
export function dangersOf(written: Task): string[] {
  const task = inEffect(written)
  const canRead = usableUnasked(task).some(({ readsFiles }) => readsFiles)
  const outlets = outletsOf(task)
  const leak = `It can read the folder and send data out to ${formatList(outlets)} without asking. A file or a response could talk it into that.`
  return [
    ...(canRead && outlets.length > 0 ? [leak] : []),
    ...serversOf(task).flatMap(({ name, command, sandbox }) =>
      command && !sandbox
        ? [`The MCP server ${name} runs outside the sandbox, with all of your rights.`]
        : [],
    ),
    ...idleApprovalsOf(task),
    ...guestWarnings(written),
    ...nameWarnings(task),
  ]
}

function sentence(items: string[], say: (list: string) => string): string[] {
  return items.length > 0 ? [say(formatList(items))] : []
}

function testProtection({ done_when: checks, unprotect }: Task): string[] {
  if (!checks.some(({ command }) => command)) return []
  const except = unprotect.length > 0 ? `, apart from ${formatList(unprotect)}` : ''
  return [
    checks.some((check) => check.add_tests)
      ? `It may add tests, but cannot change the tests and runners that are there${except}.`
      : `It cannot change the usual test files or the runners of its checks${except}.`,
  ]
}

function guestInWords(task: Task): string[] {
  if (task.agent === 'claude-agent-sdk') return ['The agent is the Claude Agent SDK, in the sandbox.']
  const command = agentCommandOf(task)
  if (!command) return []
  return [
    `The agent is “${command}”, in the sandbox. Without asking, it can run commands and read, change or delete files.`,
    'The model is sent whatever the agent reads, secrets included.',
  ]
}

/** The rule that New run writes for a check is the one that a person did not write, and may not read. */
function ruleInWords(text: string, tool: string, pattern = ''): string {
  const [, start] = (tool === 'run_command' && /^([^*]+)\*$/.exec(pattern)) || []
  return start ? `run commands that begin with “${start}”` : `call ${text}`
}

export function briefingFor(written: Task, tariff?: Tariff): Briefing {
  const task = inEffect(written)
  const tools: [name: string, doing: string, usual: Permission][] = []
  const agent = agentCommandOf(task)
  for (const tool of agent ? [] : toolsOfferedTo(task)) {
    if (tool.doingUnasked) tools.push([tool.name, tool.doingUnasked, 'allow'])
    if (tool.doing) tools.push([tool.name, tool.doing, usualOf(tool)])
  }
  for (const { name } of serversOf(task)) tools.push([mcpPrefixOf(name), `use the MCP server ${name}`, 'ask'])
  const doings = (permission: Permission): string[] => [
    ...tools.flatMap(([tool, doing, byDefault]) =>
      usualPermission(task, tool, byDefault) === permission ? [doing] : [],
    ),
    ...rulesOf(task, permission).flatMap(({ text, tool, pattern }) =>
      pattern || /^mcp__.+__[^*]/.test(tool) ? [ruleInWords(text, tool, pattern)] : [],
    ),
  ]
  const { usd, steps, tokens, timeMs, approvalWaitMs } = limitsOf(task.limits)
  const mayAsk = doings('ask').length > 0 || toolsOfferedTo(task).some(({ name }) => name === 'ask_operator')
  const isPerItem = task.items?.separately && task.limits.steps === undefined
  const stops = `It also stops after ${isPerItem ? `${STEPS_PER_ITEM} steps an item` : `${formatCount(steps)} steps`}, ${formatCount(tokens)} tokens or ${formatDuration(timeMs)} of work.`
  return {
    reach: [
      `It works in ${task.folder}, and its file tools and commands can change nothing outside it.`,
      ...sentence(
        task.network.map(({ url }) => url),
        (list) => `Its requests can go only to ${list}.`,
      ),
      ...guestInWords(task),
      ...sentence(doings('allow'), (list) => `Without asking, it can ${list}.`),
      ...sentence(
        [...doings('deny'), ...task.protect.map((glob) => `change ${glob}`)],
        (list) => `It is forbidden to ${list}.`,
      ),
      ...sentence(task.append_only, (list) => `It may add to ${list}, but not change what is there.`),
      ...testProtection(task),
      ...sentence(
        task.commands.setup.map((command) => `“${command}”`),
        (list) => `Before the first step, it runs ${list}.`,
      ),
      ...sentence(
        hostsOf(task),
        (list) => `Its commands, checks and sandboxed servers can reach ${list}, and no other host.`,
      ),
      ...sentence(task.commands.read, (list) => `Its commands and checks can also read ${list}.`),
      ...sentence(Object.keys(task.commands.env), (list) => `Its commands and checks run with ${list} set.`),
      ...(task.staged
        ? ['It works on a copy, which is applied when the checks pass or when you say so.']
        : []),
    ],
    asks: [
      ...doings('ask').map((doing) => `It asks before it may ${doing}.`),
      ...(approvalWaitMs === null || agent || !mayAsk
        ? []
        : [`A request that nobody answers within ${formatDuration(approvalWaitMs)} is denied.`]),
    ],
    cost: isScripted(task)
      ? `Nothing: the replies are scripted. ${stops}`
      : tariff && isFree(tariff)
        ? `Nothing: ${task.model} on ${task.provider} is free. ${stops}`
        : `At most ${formatUsd(usd)}. ${stops}`,
    warnings: [
      ...dangersOf(written),
      ...(hasChecks(task)
        ? []
        : [
            `Nothing checks the result: the run ends when ${agent ? 'the agent exits' : 'the model says that it is done'}.`,
          ]),
    ],
  }
}
