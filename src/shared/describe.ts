// Tool calls in the operator's words, for the terminal and the console alike.

interface Wording {
  verb: string
  done: string
  /** What the call acts on. The input is the model's, so any field may be missing or of the wrong type. */
  subject: (field: (name: string) => string) => string
  changesFiles?: true
}

const path: Wording['subject'] = (field) => field('path')

const WORDINGS = new Map<string, Wording>([
  ['list_files', { verb: 'List', done: 'Listed', subject: (f) => `${f('path')} ${f('glob')}`.trim() || '.' }],
  ['read_file', { verb: 'Read', done: 'Read', subject: path }],
  ['search_files', { verb: 'Search for', done: 'Searched for', subject: (f) => f('pattern') }],
  ['write_file', { verb: 'Write', done: 'Wrote', subject: path, changesFiles: true }],
  ['edit_file', { verb: 'Edit', done: 'Edited', subject: path, changesFiles: true }],
  [
    'move_file',
    { verb: 'Rename', done: 'Renamed', subject: (f) => `${f('from')} → ${f('to')}`, changesFiles: true },
  ],
  ['delete_file', { verb: 'Delete', done: 'Deleted', subject: path, changesFiles: true }],
])

interface Call {
  name: string
  input?: unknown
}

/** One field of a call's input as text; empty if it is not there. */
export function fieldOf(input: unknown, name: string): string {
  const value: unknown = typeof input === 'object' && input !== null ? Reflect.get(input, name) : undefined
  return typeof value === 'string' || typeof value === 'number' ? String(value) : ''
}

/** `verb` is for a call that is planned or has failed, `done` for one that succeeded. */
export function wordsFor({ name, input }: Call): { verb: string; done: string; subject: string } {
  const wording = WORDINGS.get(name)
  if (!wording) return { verb: 'Call', done: 'Called', subject: name }
  return { verb: wording.verb, done: wording.done, subject: wording.subject((key) => fieldOf(input, key)) }
}

export function describeCall(call: Call, tense: 'verb' | 'done' = 'verb'): string {
  const words = wordsFor(call)
  return `${words[tense]} ${words.subject}`.trim()
}

export const changesFiles = (tool: string): boolean => WORDINGS.get(tool)?.changesFiles === true
