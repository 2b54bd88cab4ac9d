// `${VARIABLES}` in a task's connections, and the secrets that they carry.
import { existsSync } from 'node:fs'
import path from 'node:path'
import { withTexts } from '../../shared/task/mcp-servers.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { NOTIFY_ADDRESSES, type Notify, type Task } from '../../shared/task/task.ts'
import { secretSpansIn } from './server-secrets.ts'

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g
const CREDENTIAL_NAME = /auth|cookie|key|token|secret|passw|passphrase|credential|signature/i
const PLAIN_NAME = /^(?:HOME|USER|USERNAME|LOGNAME|HOSTNAME|PATH|PWD|SHELL|TMPDIR|TZ|LANG|LC_[A-Z]+)$/
/** The word before the credential in an Authorization header. */
const SCHEME = /^\s*(?:bearer|basic|token|api-?key)(?:\s+|$)/i
const MARKER = '[REDACTED:header]'
const ADDRESS_MARKER = '/[REDACTED:address]'

type NamedValues = Record<string, string>

/** `process.env` inherits members such as `constructor`. */
const valueOf = (name: string) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined)

/** Fills in `${VAR}` and `${VAR:-default}`. As in a shell, the default also stands in for an empty value. */
export function expandVariables(text: string, user = 'The task', ifUnset?: (name: string) => string): string {
  return text.replaceAll(VARIABLE, (_whole, name: string, fallback: string | undefined) => {
    const value = valueOf(name)
    if (fallback !== undefined) return value || fallback
    if (value !== undefined) return value
    if (ifUnset) return ifUnset(name)
    throw new Refusal(`${user} uses \${${name}}, which is not set. Set ${name} in Nightdesk's environment.`)
  })
}

/** Those that have no default either. */
export const unsetVariablesIn = (
  text: string,
  isSet = (name: string) => valueOf(name) !== undefined,
): string[] =>
  [...text.matchAll(VARIABLE)].flatMap(([, name = '', fallback]) =>
    fallback === undefined && !isSet(name) ? name : [],
  )

/** Whether a variable only says who or where. Any other is a secret, whatever it is called. */
function isPlain(name: string): boolean {
  const value = valueOf(name) ?? ''
  const folder = path.dirname(value)
  const isPlace = path.isAbsolute(value) && (existsSync(value) || (folder !== '/' && existsSync(folder)))
  return PLAIN_NAME.test(name) || isPlace
}

/** What the redactor must hide: the values of the task's variables, and credentials written out in it. */
export function secretsOf({ network, mcpServers, notify, commands }: Task): string[] {
  const servers = Object.values(mcpServers)
  const ofServers: [text: string, before: string][] = []
  for (const server of servers)
    withTexts(server, (text, before) => {
      ofServers.push([text, before])
      return text
    })
  const named = [
    commands.env,
    ...network.map(({ headers }) => headers),
    ...servers.flatMap(({ env, headers }) => [env, headers]),
  ].flatMap((values) => Object.entries(values))
  const addresses = NOTIFY_ADDRESSES.flatMap((key) => notify[key]?.trim() ?? [])
  const texts = [...addresses, ...named.map(([, value]) => value), ...ofServers.map(([text]) => text)]
  const fromEnvironment = texts
    .flatMap((text) => [...text.matchAll(VARIABLE)])
    .map(([, name = '']) => (isPlain(name) ? '' : (valueOf(name) ?? '')))
  const written = [
    ...named.flatMap(([name, value]) => literalSecrets(name, value)),
    ...ofServers.flatMap(([text, before]) =>
      secretSpansIn(text, before).map(({ start, end }) => text.slice(start, end)),
    ),
    ...addresses.filter((address) => maskedAddress(address) !== address),
  ]
  return [...new Set([...fromEnvironment, ...written].map((secret) => secret.trim()))].filter(Boolean)
}

/** The task as the log may hold it. */
export function withoutLiteralSecrets(task: Task): Task {
  const servers = Object.entries(task.mcpServers).map(
    ([name, server]) =>
      [
        name,
        withTexts({ ...server, env: masked(server.env), headers: masked(server.headers) }, maskedWithin),
      ] as const,
  )
  return {
    ...task,
    network: task.network.map((entry) => ({ ...entry, headers: masked(entry.headers) })),
    mcpServers: Object.fromEntries(servers),
    commands: { ...task.commands, env: masked(task.commands.env) },
    notify: maskedNotify(task.notify),
  }
}

export const isMaskedAddress = (address: string): boolean => address.endsWith(ADDRESS_MARKER)

function maskedNotify(notify: Notify): Notify {
  const shown = { ...notify }
  for (const key of NOTIFY_ADDRESSES) if (notify[key]) shown[key] = maskedAddress(notify[key].trim())
  return shown
}

/** Whoever has a pager's address can post to it, so only a bare origin or a lone variable is shown whole. */
function maskedAddress(address: string): string {
  const origin = URL.parse(address)?.origin
  if (/^\$\{\w+\}$/.test(address) || address.replace(/\/$/, '') === origin) return address
  return `${origin ?? 'https://hidden.invalid'}${ADDRESS_MARKER}`
}

const maskedWithin = (text: string, before: string): string =>
  secretSpansIn(text, before).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + MARKER + rest.slice(end),
    text,
  )

function masked(values: NamedValues): NamedValues {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      literalSecrets(name, value).length > 0 ? MARKER : value,
    ]),
  )
}

/** Of a credential that uses variables, only their defaults are written out; the rest is framing. */
function literalSecrets(name: string, value: string): string[] {
  if (!CREDENTIAL_NAME.test(name)) return []
  const variables = [...value.matchAll(VARIABLE)]
  const parts = variables.length > 0 ? variables.map(([, , fallback = '']) => fallback) : [value]
  return parts.map((part) => part.replace(SCHEME, '')).filter(Boolean)
}
