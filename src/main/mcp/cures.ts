// Why a program that works in another client may not start in the sandbox, and what to do about it.
import path from 'node:path'
import type { McpServer } from '../../shared/task/mcp-servers.ts'

const NPM = { hosts: 'registry.npmjs.org', variable: 'npm_config_registry' }
const PYPI = { hosts: 'pypi.org, files.pythonhosted.org' }
const REGISTRIES = new Map([
  ...['npx', 'npm', 'pnpx', 'pnpm', 'bunx'].map((program) => [program, NPM] as const),
  ...['uvx', 'uv'].map((program) => [program, { ...PYPI, variable: 'UV_DEFAULT_INDEX' }] as const),
  ['pipx', { ...PYPI, variable: 'PIP_INDEX_URL' }],
])
const NOT_INSTALLED = /failed to execute .*no such file|exec: .*not found/i
/** As npm and uv put it. */
const NO_SUCH_PACKAGE =
  /\b(?:E404|ETARGET)\b|there (?:are no versions|is no version) of|not found in the package\s+registry/
const LET_OUT = 'or give the server sandbox: false, and with it all of your rights.'

/** Where the server's program downloads its package from, if it is such a program. */
export const registryOf = ({ command = '' }: McpServer) => REGISTRIES.get(path.basename(command))

export function cureFor(server: McpServer, printed: string): string {
  if (!server.command) return ''
  const program = path.basename(server.command)
  if (NOT_INSTALLED.test(printed))
    return server.sandbox
      ? `Install ${program} on your PATH, or install it in the folder with commands.setup.`
      : `Install ${program} on your PATH.`
  if (NO_SUCH_PACKAGE.test(printed))
    return 'The registry has no such package: check its name and version, and that it is the right registry.'
  if (!server.sandbox) return ''
  const registry = registryOf(server)
  if (!registry)
    return `It runs in the sandbox. If it needs files outside the folder, add their folder to commands.read; if it needs a host, add that to commands.hosts; ${LET_OUT}`
  const own = URL.parse(server.env[registry.variable] ?? '')?.host
  return [
    `${program} downloads its package, and the sandbox has none of your caches or settings and reaches only commands.hosts.`,
    `Add ${own ?? registry.hosts} to commands.hosts${own ? '' : ` (for another registry, add its host and set ${registry.variable} in the server's env)`};`,
    `or install the package in the folder with commands.setup; ${LET_OUT}`,
  ].join(' ')
}
