// The form's one choice for commands, read from and written to the three lists of rules.
import { type Draft, rulesOf, rulingOf, withList, withRule } from './draft.ts'

export const COMMAND_TOOL = 'run_command'

type CommandMode = 'off' | 'ask' | 'allow' | 'listed'

export function commandIn(rule: unknown): string | undefined {
  return typeof rule === 'string' ? /^run_command\((.*)\)$/s.exec(rule)?.[1] : undefined
}

export const commandsOf = (draft: Draft, ruling: string): string[] =>
  rulesOf(draft, ruling).flatMap((rule) => commandIn(rule) ?? [])

export function withCommands(draft: Draft, ruling: string, commands: string[]): Draft {
  const others = rulesOf(draft, ruling).filter((rule) => commandIn(rule) === undefined)
  const rules = commands.map((command) => `${COMMAND_TOOL}(${command})`)
  return withList(draft, `permissions.${ruling}`, [...others, ...rules])
}

export function commandModeOf(draft: Draft): CommandMode {
  const ruling = rulingOf(draft, COMMAND_TOOL)
  if (ruling) return ruling === 'deny' ? 'off' : ruling
  if (commandsOf(draft, 'allow').length > 0) return 'listed'
  return commandsOf(draft, 'ask').length > 0 ? 'ask' : 'off'
}

/** Denied commands stay denied in every mode. */
export function withCommandMode(draft: Draft, mode: string): Draft {
  const chosen = withRule(draft, COMMAND_TOOL, mode)
  if (mode === 'listed') return chosen
  const unlisted = withCommands(chosen, 'allow', [])
  return mode === 'off' ? withCommands(unlisted, 'ask', []) : unlisted
}
