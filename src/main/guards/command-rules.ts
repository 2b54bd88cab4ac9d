// Reads a shell command for the rules. An allow rule has to account for all of it (command-chain.ts); a deny or
// ask rule need only find its words somewhere. Neither can see inside a script: that is the sandbox's job.
import { type Command, type Script, parse } from 'unbash'
import { nameOf } from '../../shared/task/checks.ts'
import { Refusal } from '../../shared/text/errors.ts'

/** Syntax whose words are not known until it runs. */
const EXPANDING = /Expansion$|^ProcessSubstitution$/
/** Programs that run their arguments as a command. */
const WRAPPERS =
  /^(env|sudo|doas|command|builtin|exec|nohup|nice|time|timeout|xargs|setsid|stdbuf|find|busybox)$/
const SHELLS = /^(ba|da|z|k)?sh$/
/** The sandbox runs nothing longer, so the parser is spared it. */
const MAX_PARSED_LENGTH = 100_000
/** The parser reads a word again for each word that it is inside. */
const MAX_WORD_DEPTH = 16
const MAX_NESTING = 3
const MAX_WRAPPED_WORDS = 20

export interface ParsedCommand {
  text: string
  /** Each simple command, as typed, without its variables and redirections, and with its quoting undone. */
  parts: { typed: string; bare: string; words: string[] }[]
  /** Absent if it cannot be parsed. */
  script?: Script
  /** It cannot be parsed, or has words that are only known when it runs. */
  isObscure: boolean
}

export class TooNested extends Refusal {
  constructor() {
    super(`The command nests substitutions over ${MAX_WORD_DEPTH} deep. Split it into steps.`)
  }
}

/** Spares the parser the worst. Blind to quotes, so it leaves room for signs that are only text. */
function isPlainlyTooNested(text: string): boolean {
  let depth = 0
  return (text.match(/\$[({[]|[)}\]]/g) ?? []).some((sign) => {
    depth = sign.length > 1 ? depth + 1 : Math.max(0, depth - 1)
    return depth > 4 * MAX_WORD_DEPTH
  })
}

const hasJson = (value: object): value is { toJSON(): object } => 'toJSON' in value

function nodesOf(value: unknown, depth = 0, nodes: { type: string }[] = []): { type: string }[] {
  if (typeof value !== 'object' || value === null) return nodes
  const type = 'type' in value && typeof value.type === 'string' ? value.type : undefined
  const inner = type === 'Word' ? depth + 1 : depth
  if (inner > MAX_WORD_DEPTH) throw new TooNested()
  // The parser works out a node's parts on demand, and toJSON asks for them all.
  const node = hasJson(value) ? value.toJSON() : value
  if (type) nodes.push({ ...node, type })
  for (const child of Object.values(node)) nodesOf(child, inner, nodes)
  return nodes
}

const isCommand = (node: { type: string }): node is Command => node.type === 'Command'

export function parseCommand(text: string): ParsedCommand {
  const unparsed = { text: text.trim(), parts: [], isObscure: true }
  if (text.length > MAX_PARSED_LENGTH) return unparsed
  if (isPlainlyTooNested(text)) throw new TooNested()
  try {
    const script = parse(text)
    const nodes = nodesOf(script)
    const isBroken = nodes.some(
      (node) => 'errors' in node && Array.isArray(node.errors) && node.errors.length > 0,
    )
    const parts = nodes.filter(isCommand).map(({ name, suffix, pos, end }) => ({
      typed: text.slice(pos, end),
      bare: [name, ...suffix].flatMap((word) => (word?.type === 'Word' ? [word.text] : [])).join(' '),
      words: [name, ...suffix].flatMap((word) =>
        word?.type === 'Word' ? [word.value] : word?.type === 'Assignment' ? [word.text] : [],
      ),
    }))
    return {
      text: text.trim(),
      parts,
      script: isBroken ? undefined : script,
      isObscure: isBroken || nodes.some(({ type }) => EXPANDING.test(type)),
    }
  } catch (error) {
    if (error instanceof TooNested) throw error
    return unparsed
  }
}

/** The first shell and the first `eval` are given the words of any later ones, which need no parsing of their own. */
function scriptsIn(tails: string[][]): string[] {
  const shell = tails.find(([first = '']) => SHELLS.test(nameOf(first))) ?? []
  const evaluated = tails.find(([first]) => first === 'eval')
  return [...shell.slice(1), ...(evaluated ? [evaluated.slice(1).join(' ')] : [])]
}

/** Every way in which the command might be running something, for deny and ask rules to be tried on. */
export function readingsOf({ text, parts }: ParsedCommand, nesting = 0): string[] {
  const readings = parts.flatMap(({ words }) => {
    const starts = WRAPPERS.test(nameOf(words[0] ?? '')) ? Math.min(words.length, MAX_WRAPPED_WORDS) : 1
    const tails = Array.from({ length: starts }, (_, start) => words.slice(start))
    const scripts = nesting < MAX_NESTING ? scriptsIn(tails) : []
    return [
      ...tails.flatMap(([first = '', ...args]) =>
        [first, nameOf(first)].map((name) => [name, ...args].join(' ')),
      ),
      ...scripts.flatMap((script) => readingsOf(parseCommand(script), nesting + 1)),
    ]
  })
  return [text, ...readings]
}
