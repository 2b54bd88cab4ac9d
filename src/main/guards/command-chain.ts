// Takes a command apart into the simple commands that an allow rule has to account for, and finds those that
// need no rule beside an allowed one: a filter, a `cd` within the folder, and a few that only say how it went.
import type { Command, PipelineNode, Redirection, Statement, Word } from 'unbash'
import type { ParsedCommand } from './command-rules.ts'
import { isFilter } from './filters.ts'
import type { PathTest } from './glob.ts'
import { escapeWildcard, fitsWildcard } from './rule.ts'
import type { Cd } from './subject.ts'

export interface Link {
  /** The variables that it sets, as typed, each with a space after it. */
  settings: string
  /** Without its settings and redirections. */
  typed: string
  /** With their quoting undone. */
  words: string[]
  isFree: boolean
}

export interface Surroundings {
  cd?: Cd
  isProtected?: PathTest
}

/** Where the shell may be, relative to the folder; undefined for anywhere. */
type Places = (string | undefined)[]
interface After {
  passed: Places
  failed: Places
}
/** Whether it reads from a pipe, and writes to one. */
interface Piping {
  isFed?: boolean
  feeds?: boolean
}

const MAX_PLACES = 16
const MAX_SUBSHELLS = 8
const EXIT_STATUS = /^\$(\?|\{\?\}|\{PIPESTATUS\[[\d@]\]\})$/
const IDLE = /^(true|:|set( -[eu]+)?( -[eu]*o pipefail)?)$/
/** What a runner loads from where it is started, without being told to. */
const MANIFESTS: [RegExp, string][] = [
  [/^(npm|pnpm|yarn|bun)$/, 'package.json'],
  [/^make$/, 'Makefile'],
  [/^just$/, 'justfile'],
  [/^rake$/, 'Rakefile'],
]

class NotPlain extends Error {}

const expansionsIn = ({ parts = [] }: Word): string[] =>
  parts
    .flatMap((part) => (part.type === 'DoubleQuoted' ? [...part.parts] : [part]))
    .flatMap(({ type, text }) => (['Literal', 'SingleQuoted', 'Glob'].includes(type) ? [] : [text]))

/** The shell would put the names of files, or the home folder, in its place. */
const namesFiles = ({ text, parts }: Word): boolean =>
  text.startsWith('~') ||
  (parts ?? [{ type: 'Literal', text }]).some(
    (part) => /^(Literal|Glob)$/.test(part.type) && /[*?[]/.test(part.text.replace(/\\./gs, '')),
  )

function touchesNoFile(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || redirect.descriptor?.type === 'FileDescriptorVariable') return false
  const { operator, target } = redirect
  if (!target || expansionsIn(target).length > 0) return false
  return target.value === '/dev/null' || (operator === '>&' && /^[12]$/.test(target.text))
}

function merged(...lists: Places[]): Places {
  const places = [...new Set(lists.flat())]
  return places.length > MAX_PLACES ? [undefined] : places
}

const stayed = (places: Places): After => ({ passed: places, failed: places })

class Chain {
  readonly links: Link[] = []
  /** After a `cd`, a name that stood for a protected file stands for one that the agent can write. */
  swapsProtected = false
  readonly #around: Surroundings
  #subshells = 0

  constructor(around: Surroundings) {
    this.#around = around
  }

  statements(statements: readonly Statement[], start: Places, piping: Piping): void {
    let places = start
    for (const { command, background } of statements) {
      const { commands, operators } =
        command.type === 'AndOr' ? command : { commands: [command], operators: [] }
      let after: After = { passed: places, failed: [] }
      for (const [index, node] of commands.entries()) {
        const { passed, failed } = after
        const isFallback = operators[index - 1] === '||'
        const reached = isFallback ? failed : passed
        // What seems never to be reached is held to the rules all the same.
        const next = this.#node(node, reached.length > 0 ? reached : merged(passed, failed), piping)
        after = isFallback
          ? { passed: merged(passed, next.passed), failed: next.failed }
          : { passed: next.passed, failed: merged(failed, next.failed) }
      }
      if (!background) places = merged(after.passed, after.failed)
    }
  }

  #node(node: PipelineNode, places: Places, piping: Piping): After {
    if (node.type === 'Command') return this.#command(node, places, piping)
    if (node.type === 'Pipeline' && node.prefixes.length === 0) {
      for (const [index, inner] of node.commands.entries())
        this.#node(inner, places, {
          isFed: index > 0 || piping.isFed,
          feeds: index < node.commands.length - 1 || piping.feeds,
        })
    } else if (node.type === 'Redirected' && node.redirects.every(touchesNoFile)) {
      this.#node(node.command, places, piping)
    } else if (node.type === 'Subshell' && ++this.#subshells <= MAX_SUBSHELLS) {
      this.statements(node.body.commands, places, piping)
    } else throw new NotPlain()
    return stayed(places)
  }

  #command({ name, prefix, args, redirects }: Command, places: Places, { isFed, feeds }: Piping): After {
    const settings = prefix.filter((each) => each.type === 'Assignment')
    const given = name ? [name, ...args.filter((each) => each.type === 'Word')] : []
    const words = given.map(({ value }) => value)
    const isLiteral = settings.length === 0 && !given.some(namesFiles)
    // Into a pipe, an echo would be any input that the agent likes.
    const isRemark = isLiteral && !feeds && words[0] === 'echo'
    const isPlain =
      given.length > args.length &&
      redirects.every(touchesNoFile) &&
      given.flatMap(expansionsIn).every((text) => isRemark && EXIT_STATUS.test(text)) &&
      settings.every(({ value, index }) => !index && value.type === 'Word' && !expansionsIn(value)[0])
    if (!isPlain) throw new NotPlain()

    const isCd = words[0] === 'cd'
    const moved = isCd && isLiteral ? this.#cd(words.slice(1), places) : undefined
    if (!isCd) this.swapsProtected ||= this.#swaps(words, places)
    this.links.push({
      settings: settings.map(({ text }) => `${text} `).join(''),
      typed: given.map(({ text }) => text).join(' '),
      words,
      isFree:
        isRemark ||
        moved !== undefined ||
        (isLiteral && ((isFed && isFilter(words)) || IDLE.test(given.map(({ text }) => text).join(' ')))),
    })
    return moved ?? stayed(isCd || /^(push|pop)d$/.test(words[0] ?? '') ? [undefined] : places)
  }

  /** Nothing if it might leave the folder. */
  #cd(args: string[], places: Places): After | undefined {
    const [to = '', ...more] = args[0] === '--' ? args.slice(1) : args
    if (more.length > 0 || /^(-|$)/.test(to)) return undefined
    const after: After = { passed: [], failed: [] }
    for (const from of places) {
      const found = from === undefined ? undefined : this.#around.cd?.(from, to)
      if (!found) return undefined
      after.passed.push(found.path)
      if (!found.exists) after.failed.push(from)
    }
    return after
  }

  #swaps(words: string[], places: Places): boolean {
    const { isProtected } = this.#around
    const elsewhere = places.filter((place) => place && place !== '.')
    if (!isProtected || elsewhere.length === 0) return false
    const loaded = MANIFESTS.flatMap(([program, file]) => (program.test(words[0] ?? '') ? [file] : []))
    return [...words.map((word) => word.replace(/^(\.\/)+/, '')), ...loaded].some(
      (file) => isProtected(file) && elsewhere.some((place) => !isProtected(`${place}/${file}`)),
    )
  }
}

/** Nothing if the command does more than chain simple commands whose words are all spelt out. */
export function linksOf({ script }: ParsedCommand, around: Surroundings = {}): Link[] | undefined {
  if (!script) return undefined
  const chain = new Chain(around)
  try {
    chain.statements(script.commands, ['.'], {})
  } catch (error) {
    if (error instanceof NotPlain) return undefined
    throw error
  }
  return chain.links.map((link) =>
    chain.swapsProtected && link.words[0] === 'cd' ? { ...link, isFree: false } : link,
  )
}

/** A variable can change what a program does, so a pattern has to spell out each one. `git diff *` fits `git diff`. */
export function fitsLink(pattern: string, { settings, typed, words }: Link): boolean {
  if (!pattern.startsWith(escapeWildcard(settings))) return false
  const unquoted = words.map((word) => (/\s|^$/.test(word) ? JSON.stringify(word) : word)).join(' ')
  return [typed, unquoted].some(
    (text) => fitsWildcard(pattern, settings + text) || fitsWildcard(pattern, `${settings}${text} `),
  )
}

/** What is free is so only beside something that is allowed. */
export function isAllowedBy(patterns: string[], command: ParsedCommand, around?: Surroundings): boolean {
  if (patterns.includes(escapeWildcard(command.text))) return true
  const links = linksOf(command, around) ?? []
  const isAllowed = (link: Link) => patterns.some((pattern) => fitsLink(pattern, link))
  return links.some(isAllowed) && links.every((link) => link.isFree || isAllowed(link))
}
