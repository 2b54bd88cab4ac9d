import { MCP_PREFIX } from '../../shared/log/tool-traits.ts'
import { digest } from '../workspace/digest.ts'

const MAX_NAME_LENGTH = 64
/** In a name that has to be cut, so that something of the tool's own name is left. */
const MAX_SERVER_LENGTH = 32
const HASH_LENGTH = 8

interface Origin {
  server: string
  tool: string
}

const joined = (server: string, tool: string) => `${MCP_PREFIX}${server}__${tool}`
const cleaned = (name: string) => name.replace(/[^\w-]/gu, '_')
const exactName = ({ server, tool }: Origin) => joined(server, tool)
const plainName = (origin: Origin) => cleaned(exactName(origin))

function hashedName({ server, tool }: Origin, attempt: number): string {
  const stem = cleaned(joined(server.slice(0, MAX_SERVER_LENGTH), tool)).slice(
    0,
    MAX_NAME_LENGTH - HASH_LENGTH - 1,
  )
  return `${stem}_${digest(JSON.stringify([server, tool, attempt])).slice(0, HASH_LENGTH)}`
}

/** Gives each a valid name of its own, and sorts them by it. Neither depends on the order that they came in. */
export function withNames<Entry extends Origin>(entries: Entry[]): (Entry & { name: string })[] {
  const rivals = Map.groupBy(entries, plainName)
  const taken = new Set(rivals.keys())
  const named = [...rivals].flatMap(([plain, group]) => {
    const claimants = group.length === 1 ? group : group.filter((entry) => exactName(entry) === plain)
    const owner = claimants.length === 1 && plain.length <= MAX_NAME_LENGTH ? claimants[0] : undefined
    return group.map((entry) => {
      let name = plain
      if (entry !== owner)
        for (let attempt = 0; taken.has(name); attempt += 1) name = hashedName(entry, attempt)
      taken.add(name)
      return { ...entry, name }
    })
  })
  return named.toSorted((a, b) => (a.name < b.name ? -1 : 1))
}

/** How the names of a server's tools begin. */
export const mcpPrefixOf = (server: string): string => plainName({ server, tool: '' })
