// How a task can differ from the one that a run began with.
import { z } from 'zod'
import { formatList } from '../text/format.ts'
import { isRecord } from './schema-parts.ts'

/** What one key has lost and gained: entries for a list, and otherwise the old and the new value. */
export const taskChangeSchema = z.object({
  key: z.string(),
  removed: z.array(z.string()),
  added: z.array(z.string()),
})
export type TaskChange = z.output<typeof taskChangeSchema>

const entriesOf = (value: unknown): string[] =>
  [value ?? []].flat().map((one: unknown) => (typeof one === 'string' ? one : JSON.stringify(one)))

export function changesBetween(before: unknown, after: unknown, key = ''): TaskChange[] {
  const [old, now] = [before ?? {}, after ?? {}]
  if (isRecord(old) && isRecord(now))
    return Object.keys({ ...old, ...now }).flatMap((name) =>
      changesBetween(old[name], now[name], key ? `${key}.${name}` : name),
    )
  const [was, is] = [entriesOf(before), entriesOf(after)]
  if (JSON.stringify(was) === JSON.stringify(is)) return []
  const removed = was.filter((entry) => !is.includes(entry))
  const added = is.filter((entry) => !was.includes(entry))
  // The order of a command's arguments, for one, is a change too.
  return [removed.length + added.length > 0 ? { key, removed, added } : { key, removed: was, added: is }]
}

export function changesInWords(changes: TaskChange[]): string {
  const marked = (mark: string) => (entry: string) => entry.trimEnd().replace(/^/gm, `${mark} `)
  return changes
    .flatMap(({ key, removed, added }) => [key, ...removed.map(marked('-')), ...added.map(marked('+'))])
    .join('\n')
}

/** One edit of a task file, which lets a run do something that it could not. */
export const amendmentSchema = z.object({
  op: z.enum(['add', 'remove']),
  key: z.enum([
    'protect',
    'append_only',
    'unprotect',
    'permissions.allow',
    'permissions.ask',
    'permissions.deny',
    'network',
    'commands.hosts',
    'add_tests',
  ]),
  value: z.string(),
})
export type Amendment = z.output<typeof amendmentSchema>

/** Edits of the task file or, where the operator has to choose them, words that complete "To allow it, …". */
export type Remedy = Amendment[] | string

const inYaml = (text: string): string => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "''")}'`)

function amendmentInWords({ op, key, value }: Amendment): string {
  if (op === 'remove') return `take ${value} out of ${key}`
  if (key === 'add_tests') return 'set add_tests: true on the check'
  if (key === 'unprotect') return `add unprotect: [${inYaml(value)}] to the task`
  if (key === 'network') return `add network: [{url: "${value}"}] to the task`
  if (key === 'permissions.ask') return `add ${value} to ${key}, so that each call asks you`
  return `add ${value}${value === 'run_command' ? ', with no pattern,' : ''} to ${key}`
}

/** It completes "To allow it, …". */
export const remedyInWords = (remedy: Amendment[]): string => remedy.map(amendmentInWords).join(', and ')

export const moveSchema = z.object({ from: z.string(), to: z.string() })
export type Move = z.output<typeof moveSchema>

/** With each path that is `from`, or lies in it, spelt as it is after the move. Rules hold such paths too. */
export function afterMoves<Value>(value: Value, moves: Move[]): Value {
  // One that is spelt anew already stays, also where the new place lies in the old.
  const places = new Map(moves.flatMap(({ from, to }) => [[to, to] as const, [from, to] as const]))
  if (places.size === 0) return value
  const starts = [...places.keys()]
    .toSorted((a, b) => b.length - a.length)
    .map((from) => from.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('|')
  const path = new RegExp(String.raw`(?<=^|[\s('"={,:])(?:${starts})(?=$|[/\\)'",}]|\s[&|;])`, 'g')
  const moved = (_key: string, part: unknown): unknown =>
    typeof part === 'string' ? part.replace(path, (from) => places.get(from) ?? from) : part
  // oxlint-disable-next-line typescript/no-unsafe-return -- strings stay strings
  return JSON.parse(JSON.stringify(value, moved))
}

export const keptInWords = (kept: string[]): string =>
  `The task file also differs in ${formatList(kept)}, which cannot change in mid-run. The run keeps its own.`
