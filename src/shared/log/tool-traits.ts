// The built-in tools, in the operator's words.

export interface ToolWording {
  /** Completes "It may …". */
  doing: string
  verb: string
  done: string
  /** What a call acts on. The input is the model's, so any field may be missing. */
  subject(field: (name: string) => string): string
  changesFiles?: true
  /** What happens when no rule matches. */
  byDefault: 'allow' | 'ask'
}

const path: ToolWording['subject'] = (field) => field('path')

function tool(
  doing: string,
  verb: string,
  done: string,
  subject = path,
  more: Partial<ToolWording> = {},
): ToolWording {
  return { doing, verb, done, subject, byDefault: 'allow', ...more }
}

const CHANGES = { changesFiles: true } as const

export const FILE_TOOLS = new Map([
  ['list_files', tool('list files', 'List', 'Listed', (f) => `${f('path')} ${f('glob')}`.trim() || '.')],
  ['read_file', tool('read files', 'Read', 'Read')],
  ['search_files', tool('search files', 'Search for', 'Searched for', (f) => f('pattern'))],
  ['write_file', tool('write files', 'Write', 'Wrote', path, CHANGES)],
  ['edit_file', tool('edit files', 'Edit', 'Edited', path, CHANGES)],
  ['move_file', tool('rename files', 'Rename', 'Renamed', (f) => `${f('from')} → ${f('to')}`, CHANGES)],
  ['delete_file', tool('delete files', 'Delete', 'Deleted', path, { ...CHANGES, byDefault: 'ask' })],
])

const request: ToolWording['subject'] = (f) =>
  `${f('method').toUpperCase() || 'GET'} ${f('url')}${f('save_to') && ` → ${f('save_to')}`}`

/** No rule, hook or person stands between the model and these. */
export const HONEST_EXITS = new Map([
  [
    'report_unknown',
    tool('say what is unknown', 'Report as unknown', 'Reported as unknown', (f) => f('item')),
  ],
  ['report_blocked', tool('say that it is blocked', 'Report blocked:', 'Reported blocked:', (f) => f('why'))],
])

export const BUILT_IN_TOOLS = new Map([
  ...FILE_TOOLS,
  ...HONEST_EXITS,
  ['read_output', tool('read trimmed results', 'Read the result', 'Read the result', (f) => f('id'))],
  ['remember', tool('keep notes for later runs', 'Remember:', 'Remembered:', (f) => f('note'))],
  ['wait', tool('wait', 'Wait', 'Waited', (f) => `${f('seconds')} s`)],
  ['run_command', tool('run commands', 'Run', 'Ran', (f) => f('command'), { byDefault: 'ask' })],
  ['http_request', tool('send requests', 'Send', 'Sent', request, { byDefault: 'ask' })],
])

export const MCP_PREFIX = 'mcp__'
