// Tool calls in the operator's words, for the terminal and the console alike.
import { BUILT_IN_TOOLS, MCP_PREFIX } from './tool-traits.ts'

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
  const wording = BUILT_IN_TOOLS.get(name)
  if (wording)
    return { verb: wording.verb, done: wording.done, subject: wording.subject((key) => fieldOf(input, key)) }
  const subject = name.startsWith(MCP_PREFIX) ? name.slice(MCP_PREFIX.length).replace('__', ': ') : name
  return { verb: 'Call', done: 'Called', subject }
}

export function describeCall(call: Call, tense: 'verb' | 'done' = 'verb'): string {
  const words = wordsFor(call)
  return `${words[tense]} ${words.subject}`.trim()
}

export const changesFiles = (tool: string): boolean => BUILT_IN_TOOLS.get(tool)?.changesFiles === true
