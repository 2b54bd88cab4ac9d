// From a task's entry to the ways of reaching its server.
import path from 'node:path'
import { type McpServer, inFolder, withTexts } from '../../shared/task/mcp-servers.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { MINUTE, SECOND, millisecondsOf } from '../../shared/text/units.ts'
import { expandVariables } from '../config/variables.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { expandHome, relativeTo } from '../workspace/files.ts'
import { cureFor, registryOf } from './cures.ts'
import { httpLink, sseLink } from './http-link.ts'
import type { Link, OnBreak, Way } from './link.ts'
import type { Plan } from './session.ts'
import { stdioLink } from './stdio-link.ts'
import { spawnUnsandboxed } from './unsandboxed.ts'

const MIN_START_MS = 10 * SECOND
const MAX_START_MS = 30 * SECOND
const MAX_DOWNLOAD_MS = 5 * MINUTE
const IN_ITS_CWD = 'cd "$0" && exec "$@"'
/** With no way out, npm would go on trying for over a minute and print nothing. */
const FAIL_FAST = { npm_config_fetch_retries: '0' }

export interface McpOptions {
  /** Where the run's files are. */
  root: string
  /** Where the task says that they are. */
  seenAt?: string
  /** Called only for a server that runs inside it. */
  sandbox: () => Promise<Sandbox>
  toolTimeMs: number
}

function filledIn(server: McpServer, folder: string): McpServer {
  return withTexts(inFolder(server, folder), (value) => {
    const [asked] = /\$\{input:[^}]*\}/.exec(value) ?? []
    if (asked)
      throw new Refusal(`nobody is there to type ${asked}. Write \${A_VARIABLE} and set that instead`)
    return expandVariables(value)
  })
}

async function programLink(server: McpServer, options: McpOptions, onBreak: OnBreak): Promise<Link> {
  const { root, seenAt = root } = options
  const sandbox = server.sandbox ? await options.sandbox() : undefined
  const folder = sandbox?.folder ?? root
  const { command = '', args, env, cwd } = filledIn(server, folder)
  const argv = [command, ...args]
  if (cwd) {
    const named = path.resolve(folder, expandHome(cwd))
    // In a staged run, a place in the folder means that place in the copy.
    const inside = relativeTo(folder, named) ?? relativeTo(seenAt, named)
    argv.unshift('/bin/sh', '-c', IN_ITS_CWD, path.resolve(folder, inside ?? named))
  }
  if (sandbox) return stdioLink(await sandbox.spawn(argv, { env: { ...FAIL_FAST, ...env } }), onBreak)
  return {
    ...stdioLink(spawnUnsandboxed(argv, root, env), onBreak),
    beyondSandbox: 'runs outside the sandbox',
  }
}

/** `initialize` comes first, since some older servers exit or fall silent at anything else. */
function waysTo(server: McpServer, options: McpOptions): Way[] {
  const eitherEra = (open: Way['open']): Way[] => [{ open }, { open, discovers: true }]
  if (server.command) return eitherEra((onBreak) => programLink(server, options, onBreak))
  const remote = (link: typeof httpLink) => (onBreak: OnBreak) => {
    const { url = '', headers } = filledIn(server, options.root)
    return link(url, headers, onBreak)
  }
  const sse = { open: remote(sseLink) }
  if (server.type === 'sse') return [sse]
  return [...eitherEra(remote(httpLink)), ...(server.type ? [] : [sse])]
}

export function planFor(server: McpServer, options: McpOptions): Plan {
  const ownMs = server.timeout === undefined ? undefined : millisecondsOf(server.timeout)
  const usualMs = registryOf(server) ? MAX_DOWNLOAD_MS : MAX_START_MS
  return {
    ways: waysTo(server, options),
    reopens: !server.command,
    startMs: Math.max(MIN_START_MS, Math.min(options.toolTimeMs, Math.max(usualMs, ownMs ?? 0))),
    callMs: ownMs ?? Infinity,
    cure: (printed) => cureFor(server, printed),
  }
}
