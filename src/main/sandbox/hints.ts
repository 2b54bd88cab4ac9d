// A program that meets one of the sandbox's walls names a system error. These say what it means here.
import path from 'node:path'
import { clip } from '../../shared/text/format.ts'
import { relativeTo } from '../workspace/files.ts'

const READ_ONLY = /read-only file system/i
/** As Node and Python put it; as coreutils do; as shells, Go and Java do. */
const PATH_IN_LINE = [
  /file system.*?['"]([^'"]+)['"]/i,
  /['"‘]([^'"‘’]+)['"’]: read-only/i,
  /([^\s:]+)(?:: | \()read-only/i,
]
const OFFLINE =
  /\b(EAI_AGAIN|ENETUNREACH|getaddrinfo ENOTFOUND)\b|network is unreachable|could not resolve host|temporary failure (in name resolution|resolving)/i
const NO_NETWORK =
  'Commands have no network, except to the hosts in commands.hosts, through the proxy in $HTTPS_PROXY.'
/** As Node, curl and Git, ssh, and Go put it. */
const NAME_SOUGHT =
  /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|could not resolve host(?:name|:)|dial tcp: lookup) ([\w-]{1,63}(?:\.[\w-]{1,63}){1,9})/i
/** As Node, curl, Go and Python's urllib3 put it. */
const NOBODY_LISTENS =
  /(ECONNREFUSED |Failed to connect to |dial tcp |Connection(Pool)?\(host=')(localhost|127\.0\.0\.1|\[?::1)\b/
const OWN_LOOPBACK =
  "A server on the operator's machine can be reached only if they add localhost:PORT to commands.hosts."
const MAX_LINE_LENGTH = 1000

/** Lines to put after a failed command's output. `folder` is the path at which it ran. */
export function hintsFor(output: string, folder: string): string[] {
  const refused = output.split('\n').findLast((line) => READ_ONLY.test(line))
  return [
    ...(refused ? [whyReadOnly(refused.slice(0, MAX_LINE_LENGTH), folder)] : []),
    ...(OFFLINE.test(output) ? [whyOffline(output)] : []),
    ...(NOBODY_LISTENS.test(output) ? [OWN_LOOPBACK] : []),
  ].map((hint) => `Nightdesk: ${hint}`)
}

/** Such a program has passed the proxy by, as Node's `fetch` does until a host is listed. */
function whyOffline(output: string): string {
  const host = NAME_SOUGHT.exec(output)?.[1]
  return host
    ? `${host} was not reached. ${NO_NETWORK} If it is not listed, the operator can add ${host} to commands.hosts.`
    : NO_NETWORK
}

function whyReadOnly(line: string, folder: string): string {
  const named = PATH_IN_LINE.map((pattern) => pattern.exec(line)?.[1]).find(Boolean)
  const inside = named && relativeTo(folder, path.resolve(folder, named))
  if (named?.split('/').includes('.git')) return 'git is read-only here: status, diff and log work.'
  if (named && inside === undefined)
    return `${clip(named, 200)} is outside the folder. Write in the folder or in /tmp.`
  return (
    `${inside ? clip(inside, 200) : 'That path'} is protected. Write temporary files in /tmp. ` +
    'If the job must write there, the operator can change `unprotect`, `add_tests` or `protect` in the task.'
  )
}
