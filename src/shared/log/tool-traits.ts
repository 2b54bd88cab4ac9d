// What a log says of its own tools, so that whatever reads it need know none of them by name.
import { z } from 'zod'
import { type ReplyBlock, type ToolCall, callsOf } from './messages.ts'

export const MCP_PREFIX = 'mcp__'

export const toolTraitsSchema = z.object({
  /** For a call that is planned or has failed, and for one that succeeded. */
  verb: z.string(),
  done: z.string(),
  /** What a call acts on, in parts such as `→ {to}` or `{path=.}`. A part whose input is missing is left out. */
  subject: z.array(z.string().max(100)).max(10),
  /**
   * What its result holds: the content of the file at `path`, something else that was read as it stood, the operator's
   * answer, or only what the model had sent. Otherwise it is output, which may quote the call.
   */
  gives: z.enum(['file', 'reading', 'answer', 'echo']).optional(),
  /**
   * What it does to the files that it names. One that is written whole counts as written, even if it is the same.
   * A copy has the inputs `from` and `to`.
   */
  changes: z.enum(['whole', 'part', 'names', 'copy']).optional(),
  /** The inputs that hold the text which the model puts in a file, and the text which that replaces. */
  typed: z.string().optional(),
  replaced: z.string().optional(),
  /** It does nothing towards the job, so the breakers look past it. */
  isAside: z.literal(true).optional(),
})
export type ToolTraits = z.output<typeof toolTraitsSchema>

/** A call, with what is known of its tool. */
export type Call = ToolCall & { traits: ToolTraits }

/** The inputs that say what a guest's tool acts on, as agents usually name them. */
const USUAL_SUBJECTS = ['{command}', '{cmd}', '{path}', '{file_path}', '{filePath}']

/** `known` is a run's `traits`. A tool that has none, such as an MCP server's, goes by its name. */
export function withTraits(known: Record<string, ToolTraits>, call: ToolCall): Call {
  const { name } = call
  const label = name.startsWith(MCP_PREFIX) ? name.slice(MCP_PREFIX.length).replace('__', ': ') : name
  const traits = Object.hasOwn(known, name) ? known[name] : undefined
  const usual = name.startsWith(MCP_PREFIX) ? [] : USUAL_SUBJECTS
  return {
    ...call,
    traits: traits ?? { verb: 'Call', done: 'Called', subject: [label.replaceAll('{', '('), ...usual] },
  }
}

export const callsIn = (known: Record<string, ToolTraits>, content: readonly ReplyBlock[]): Call[] =>
  callsOf(content).map((call) => withTraits(known, call))

/** One field of a call's input as text; empty if it is not there. */
export function fieldOf(input: unknown, name = ''): string {
  const value: unknown = typeof input === 'object' && input !== null ? Reflect.get(input, name) : undefined
  return typeof value === 'string' || typeof value === 'number' ? String(value) : ''
}

export function subjectOf({ input, traits }: Call): string {
  const parts = traits.subject.map((part) => {
    const [place, name, otherwise = ''] = /\{(\w+)(?:=([^}]*))?\}/.exec(part) ?? []
    if (!place) return part
    const value = fieldOf(input, name) || otherwise
    return value && part.replace(place, () => value)
  })
  return parts.filter(Boolean).join(' ')
}

export const describeCall = (call: Call, tense: 'verb' | 'done' = 'verb'): string =>
  `${call.traits[tense]} ${subjectOf(call)}`.trim()

/** The file whose content a call's result is, if it is one. */
export const fileShownBy = ({ input, traits }: Call): string | undefined =>
  traits.gives === 'file' ? fieldOf(input, 'path') : undefined
