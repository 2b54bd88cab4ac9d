// What a command's words say of it. The breakers and the flags go by this; no permission does.
import { nameOf } from '../../shared/task/checks.ts'
import type { Ledger } from '../../shared/log/ledger.ts'
import { parseCommand } from './command-rules.ts'
import { isFilter } from './filters.ts'

const SEARCH = /^([efz]?grep|rg|ag|ack|pgrep|which)$/
/** They work on names and times, or on nothing. */
const READS_NOTHING =
  /^(mv|cp|ln|rm|rmdir|mkdir|rename|touch|truncate|chmod|ls|tree|stat|du|cd|pwd|echo|printf|date|sleep|seq|basename|dirname|true|false|:|test|\[|exit|set|export)$/
/** They read only the files that they are given. */
const VIEWER = /^(cat|head|tail|less|more|nl|wc|sort|cut|tr|sed|awk|tee|jq)$/

const QUOTED_OR_COMMENT = /\\[^]|'[^']*'?|"(?:\\[^]|[^"\\])*"?|(?<=^|\s)#.*/g

/** A `#` in a here-document is text, so a command that may have one is left as it is. */
export function withoutComments(command: string): string {
  if (command.includes('<<')) return command.trim()
  return command.replace(QUOTED_OR_COMMENT, (piece) => (piece.startsWith('#') ? '' : piece)).trim()
}

/** A search exits 1 when it has no match, which xargs passes on as 123. Its real failures exit 2. */
export function isFruitlessSearch(command: string, result: string): boolean {
  if (!/exit code (1|123)\.$/.test(result)) return false
  const [first = '', ...rest] = parseCommand(command).parts.at(-1)?.words.map(nameOf) ?? []
  const programs = /^(git|xargs|find)$/.test(first) ? rest : [first]
  return programs.some((program) => SEARCH.test(program))
}

/** The files that a simple command takes its input from, with `<`. */
export const inputsOf = (typed: string): string[] => typed.match(/(?<=< ?['"]?)[^\s<('"]+/g) ?? []

const TYPES_TEXT = /^(echo|printf|cat|tee|:)$/
const TARGET = /(?:(?<![>\d&])>(?![>&])|^tee(?= [^-]))\s*(?:"([^"]+)"|'([^']+)'|([^\s<>]+))/

/** Each simple command, with a way to name its files from the folder. */
function partsOf(command: string) {
  let folder = ''
  return parseCommand(command).parts.map(({ words: [program = '', ...args], typed }) => {
    const from = folder
    const placed = (path: string): string => (path.startsWith('/') ? path : from + path)
    if (program === 'cd') folder = `${placed(args[0] ?? '.')}/`
    return { program, args, typed, placed }
  })
}

/** The files that it replaces with text of its own, without having read them first. A program's output is meant to be new. */
export function replacedBy(command: string): string[] {
  const parts = />|\btee\b/.test(command) ? partsOf(command) : []
  return parts.flatMap(({ program, typed, placed }, at) => {
    const target = TYPES_TEXT.test(program) && TARGET.exec(typed)?.slice(1).find(Boolean)
    if (!target || parts.slice(0, at).some(({ args }) => args.includes(target))) return []
    return program === 'tee' && !TYPES_TEXT.test(parts[at - 1]?.program ?? ':') ? [] : [placed(target)]
  })
}

export function printedBy(command: string): string[] {
  const parts = /\bcat\b/.test(command) ? partsOf(command) : []
  return parts.flatMap(({ program, args, placed }) => (program === 'cat' ? args.map(placed) : []))
}

const onlyLists = ([program, ...rest]: string[]): boolean =>
  program === 'find'
    ? !rest.some((word) => /^-(exec|ok)/.test(word))
    : program === 'git' && /^(status|ls-files)$/.test(rest[0] ?? '')

/** Those that it names, or `any` if it runs a program that could find them for itself. */
export function itemsReadBy(command: string, ledger: Ledger): string[] | 'any' {
  const { parts, isObscure } = parseCommand(command)
  const read: string[] = []
  for (const { words, typed } of parts) {
    const [program = '', ...rest] = words
    if (READS_NOTHING.test(nameOf(program)) || words.length === 0) continue
    if (/^(find|git|xargs)$/.test(program) && rest.some((word) => READS_NOTHING.test(word))) continue
    if (inputsOf(typed).length === 0 && (isFilter(words) || onlyLists(words))) continue
    const named = itemsNamedIn([...rest, ...inputsOf(typed)], ledger)
    const isClosed = named.length > 0 || VIEWER.test(nameOf(program))
    if (isObscure || !isClosed || rest.some((word) => /[*?[]/.test(word))) return 'any'
    read.push(...named)
  }
  return read
}

/** By the file's name alone, since a command may have changed its folder. */
export function itemsNamedIn(words: readonly string[], { items }: Ledger): string[] {
  const names = new Set(words.map(nameOf))
  return items.flatMap(({ name, path }) => (path && names.has(nameOf(path)) ? [name] : []))
}
