// "Allow the like" for a command. A grant is either that very command, or a rule with a prefix for each part that asked.
import { type Link, fitsLink } from './command-chain.ts'
import { prefixOf } from './command-prefix.ts'

export interface AskedCommand {
  tool: string
  links: Link[]
  /** Whether the task's allow rules cover a part. */
  allows: (link: Link) => boolean
  /** For each ask rule that catches the whole command, whether it catches this one. */
  askRules: ((command: string) => boolean)[]
}

/** A grant of one very command has every star escaped, so nothing in it is taken for a prefix. */
const prefixesIn = (tool: string, grants: readonly string[]): string[] =>
  grants.flatMap((grant) =>
    [...grant.matchAll(/(?:^|, )([\w-]+)\(([^()*]+) \*\)/g)].flatMap(([, name, prefix = '']) =>
      name === tool ? [prefix] : [],
    ),
  )

const textOf = ({ settings, typed }: Link): string => settings + typed

/** A prefix answers only the ask rules that are as wide as itself: `git diff *` leaves `git diff --output*` asking. */
function uncovered({ links, allows, askRules }: AskedCommand, prefixes: string[]): Link[] {
  return links.filter((link) => {
    const asking = askRules.filter((catches) => catches(textOf(link)))
    // A rule that asks about every command is about no filter in particular.
    if (link.isFree && asking.every((catches) => catches(''))) return false
    if (asking.length === 0 && allows(link)) return false
    return !prefixes.some(
      (prefix) => fitsLink(`${prefix} *`, link) && asking.every((catches) => catches(prefix)),
    )
  })
}

function isCovered(command: AskedCommand, prefixes: string[]): boolean {
  const { links, askRules } = command
  return (
    links.some((link) => prefixes.some((prefix) => fitsLink(`${prefix} *`, link))) &&
    askRules.every((catches) => links.some((link) => catches(textOf(link)))) &&
    uncovered(command, prefixes).length === 0
  )
}

export const isGranted = (command: AskedCommand, grants: readonly string[]): boolean =>
  isCovered(command, prefixesIn(command.tool, grants))

const MAX_RULES = 5

/** The rules that the command still needs; nothing if only the very command can be granted. */
export function grantFor(command: AskedCommand, grants: readonly string[]): string | undefined {
  const held = prefixesIn(command.tool, grants)
  const wanted = [...new Set(uncovered(command, held).flatMap((link) => prefixOf(link) ?? []))]
  return wanted.length <= MAX_RULES && isCovered(command, [...held, ...wanted])
    ? wanted.map((prefix) => `${command.tool}(${prefix} *)`).join(', ')
    : undefined
}
