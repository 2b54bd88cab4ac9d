// How the SDK is set up: what it is offered, and all that it would otherwise load or do by itself.
import type { RunState } from '../../../shared/log/state.ts'
import { type Offer, aliasesIn } from './mapping.ts'

/** The longest that a timer can hold. The run's own limits come first. */
export const NEVER_MS = 2_000_000_000

const SWITCHED_OFF = [
  'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
  'DISABLE_TELEMETRY',
  'DISABLE_ERROR_REPORTING',
  'DISABLE_AUTOUPDATER',
  // These read or run things in the folder with no call, and so behind the rules.
  'CLAUDE_CODE_DISABLE_ATTACHMENTS',
  'CLAUDE_CODE_DISABLE_AUTO_MEMORY',
  'CLAUDE_CODE_DISABLE_CLAUDE_MDS',
  'CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS',
  // The engine does these, within the task's limits.
  'DISABLE_COMPACT',
  'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS',
  'CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK',
  'CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP',
]

const VARIABLES = {
  ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, '1'])),
  // The folder's own programs, which the model can write, are not the SDK's to start.
  PATH: '/usr/bin:/bin',
  // Our tools keep the names that rules and prompts know them by, and are all shown from the start.
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: '1',
  ENABLE_TOOL_SEARCH: 'false',
  CLAUDE_CODE_MAX_RETRIES: '0',
  // It hears nothing of a reply until that is whole, which an outage may put off for hours.
  API_TIMEOUT_MS: String(NEVER_MS),
  API_FORCE_IDLE_TIMEOUT: '0',
  CLAUDE_ENABLE_STREAM_WATCHDOG: '0',
  CLAUDE_ENABLE_BYTE_WATCHDOG: '0',
}

const ABOUT_BASH =
  'Bash is run_command: each command starts afresh in the folder, and rules name it run_command.'

export function optionsFor({ task, system }: RunState['start'], offer: Offer, env: Record<string, string>) {
  return {
    model: task.model,
    effort: task.effort,
    thinking: { type: 'adaptive', display: 'summarized' },
    systemPrompt: {
      type: 'preset',
      preset: 'claude_code',
      append: offer.has('Bash') ? `${system}\n\n${ABOUT_BASH}` : system,
    },
    tools: [...offer.keys()],
    toolAliases: aliasesIn(offer),
    // Whatever our hook has not allowed is denied.
    permissionMode: 'dontAsk',
    settingSources: [],
    skills: [],
    strictMcpConfig: true,
    // Otherwise `@path` in a prompt or a check's output would read that file.
    verbatimPrompts: true,
    persistSession: false,
    env: { ...VARIABLES, ...env },
  }
}
