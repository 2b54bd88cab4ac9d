import { spawn } from 'node:child_process'
import { Refusal } from '../../shared/text/errors.ts'
import { PROXY_VARIABLES } from '../network/proxy.ts'
import { TRUST_VARIABLES } from '../network/trust.ts'
import type { SandboxedProcess } from '../sandbox/types.ts'

const BASICS = ['HOME', 'LANG', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'TMPDIR', 'USER']
/** How Node, Python, curl, git, npm and uv are told the way out of an office. */
const WAYS_OUT = [
  ...PROXY_VARIABLES,
  ...TRUST_VARIABLES,
  ...`ALL_PROXY all_proxy NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
    PIP_CERT PIP_INDEX_URL UV_NATIVE_TLS UV_SYSTEM_CERTS UV_DEFAULT_INDEX UV_INDEX_URL`.split(/\s+/),
  ...['registry', 'proxy', 'https_proxy', 'noproxy', 'cafile']
    .map((setting) => `npm_config_${setting}`)
    .flatMap((name) => [name, name.toUpperCase()]),
]
const INHERITED = [...BASICS, ...WAYS_OUT]
/** Descriptor 3 closes when this process lets go of it or dies in any way. That ends the server's whole group. */
const WITH_WATCHDOG = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'

export function spawnUnsandboxed(
  argv: string[],
  root: string,
  env: Record<string, string>,
): SandboxedProcess {
  if (process.platform === 'win32') throw new Refusal('stdio servers are not supported on Windows')
  const child = spawn('/bin/sh', ['-c', WITH_WATCHDOG, 'sh', ...argv], {
    cwd: root,
    env: { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])), ...env },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  })
  const kill = () => {
    child.kill('SIGKILL')
    child.stdio[3]?.destroy()
  }
  const exited = new Promise<{ code: number | null }>((resolve, reject) => {
    child.once('error', reject).once('exit', (code) => resolve({ code }))
  }).finally(kill)
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, kill }
}
