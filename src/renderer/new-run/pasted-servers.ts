import { isRecord } from '../../shared/task/schema-parts.ts'
import { type Draft, mapOf } from './draft.ts'

/** Strings are matched too, so that the `//` of an address is not taken for a comment. */
const COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g
const LAST_COMMA = /("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g
/** What a README puts around its example. */
const FENCE = /^\s*```\w*/gm

function jsonIn(text: string): unknown {
  const bare = text.replace(FENCE, '').replace(COMMENT, '$1').trim()
  try {
    // A piece cut from the middle of a file has no braces of its own.
    return JSON.parse((bare.startsWith('{') ? bare : `{${bare}}`).replace(LAST_COMMA, '$1'))
  } catch {
    return undefined
  }
}

/** The servers in another client's settings file, or in a piece of one. */
export function serversPasted(text: string): Draft {
  const file = mapOf(jsonIn(text))
  const servers = mapOf(file.mcpServers ?? file.servers ?? mapOf(file.mcp).servers ?? file)
  const isServer = (entry: unknown) =>
    isRecord(entry) && ['command', 'url', 'serverUrl', 'httpUrl'].some((key) => key in entry)
  return Object.fromEntries(Object.entries(servers).filter(([, entry]) => isServer(entry)))
}
