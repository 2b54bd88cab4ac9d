// What a task would need to offer a tool that the model called, or said that it lacks.
import { fieldOf } from '../../shared/log/tool-traits.ts'
import type { ToolCall } from '../../shared/log/messages.ts'
import type { Amendment } from '../../shared/task/changes.ts'
import type { RunState } from '../../shared/log/state.ts'
import { endpointOf, entryFor } from '../../shared/task/hosts.ts'
import { escapeWildcard } from './rule.ts'

/** A rule is read before it is allowed, so it has to be short enough for that. */
const MAX_LENGTH = 200

const ASK_ABOUT_COMMANDS: Amendment[] = [{ op: 'add', key: 'permissions.ask', value: 'run_command' }]

export function remedyForAddress(address: string): Amendment[] | undefined {
  const url = URL.parse(address)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return undefined
  const value = url.origin + url.pathname
  return value.length <= MAX_LENGTH && !value.includes('${')
    ? [{ op: 'add', key: 'network', value }]
    : undefined
}

export function remedyForMissingTool({ name, input }: ToolCall): Amendment[] | undefined {
  if (name === 'http_request') return remedyForAddress(fieldOf(input, 'url'))
  if (name === 'ask_operator') return [{ op: 'add', key: 'permissions.allow', value: name }]
  if (name !== 'run_command') return undefined
  const command = fieldOf(input, 'command').trim()
  if (!command || command.length > MAX_LENGTH || /[\p{C}\\]/u.test(command)) return ASK_ABOUT_COMMANDS
  return [{ op: 'add', key: 'permissions.allow', value: `${name}(${escapeWildcard(command)})` }]
}

/** Of the model's own words, only an address is ever taken over. */
export function remedyForNeed(
  words: string,
  { start, refusedHosts }: RunState,
  tools: ReadonlyMap<string, unknown>,
): Amendment[] | undefined {
  const [address] = /https?:\/\/[^\s"'`<>]*[^\s"'`<>.,;:!?)]/.exec(words) ?? []
  const endpoint = endpointOf(URL.parse(address ?? ''))
  // It was a command that wanted it, and that has its own remedy.
  if (endpoint && refusedHosts.has(entryFor(endpoint))) return undefined
  if (address)
    return start.task.network.some(({ url }) => address.startsWith(url))
      ? undefined
      : remedyForAddress(address)
  return !tools.has('run_command') && /\b(run_command|shell|terminal|commands?)\b/i.test(words)
    ? ASK_ABOUT_COMMANDS
    : undefined
}
