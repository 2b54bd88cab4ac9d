// The entries of `commands.hosts`: how one is read, and what it covers.
import { text } from './schema-parts.ts'

/** `host` is spelled as in a URL: lower case, punycode, an IPv4 address in four decimals, IPv6 in brackets. */
export interface Endpoint {
  host: string
  port: number
}

export interface HostEntry {
  /** It may be `*` or begin with `*.`. */
  host: string
  /** Without one, the entry covers `WEB_PORTS`. */
  port?: number
}

const WEB_PORTS = [80, 443]
const MAX_NAME_LENGTH = 253
const PLAIN_HOST = /^(\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*)$/

/** The one spelling that is matched, shown and connected to. Nothing if the text is no host. */
function normalHost(written: string): string | undefined {
  if (/[\s/\\?#@]|:\d*$/.test(written)) return undefined
  const host = URL.parse(`http://${written}`)?.hostname.replace(/\.$/, '')
  return host && host.length <= MAX_NAME_LENGTH && PLAIN_HOST.test(host) ? host : undefined
}

const isAddress = (host: string): boolean => /^(\[.*|[\d.]+)$/.test(host)

/** The entry, or what is wrong with it. Of a pasted URL, only the host and port are kept. */
function readHostEntry(written: string): HostEntry | string {
  const [, scheme, authority = '', rest = ''] =
    /^(?:([\w+]+):\/\/)?([^/?#]*)(.*)$/s.exec(written.trim()) ?? []
  if (written.includes('${')) return 'cannot hold a variable; write the host itself'
  if (authority.includes('@')) return 'cannot hold a user name or password; write only the host'
  if (scheme && !/^(\w+\+)?https?$/i.test(scheme)) return 'can be reached only over HTTP and HTTPS'
  if (!scheme && /^\/\d+$/.test(rest)) return 'must be one host, not a range of addresses'
  const isBareIpv6 = /^[^[]*:.*:/.test(authority)
  const [, name = '', digits] = isBareIpv6
    ? ['', `[${authority}]`]
    : (/^(.*?)(?::(\d+))?$/s.exec(authority) ?? [])
  const port = digits === undefined ? undefined : Number(digits)
  if (port === 0 || Number(port) > 65_535) return 'must have a port from 1 to 65535'
  if (name === '*') return { host: name, port }
  const wildcard = name.startsWith('*.') ? '*.' : ''
  const host = normalHost(name.slice(wildcard.length))
  return host && !(wildcard && isAddress(host))
    ? { host: wildcard + host, port }
    : 'must be one host, such as pypi.org, *.example.com or localhost:4873'
}

const spelled = ({ host, port }: HostEntry): string => (port ? `${host}:${port}` : host)

export const hostEntrySchema = text
  .superRefine((written, context) => {
    const entry = readHostEntry(written)
    if (typeof entry === 'string') context.addIssue({ code: 'custom', message: entry })
  })
  .overwrite((written) => {
    const entry = readHostEntry(written)
    return typeof entry === 'string' ? written : spelled(entry)
  })

export const hostEntriesOf = (hosts: string[]): HostEntry[] =>
  hosts.map(readHostEntry).filter((entry) => typeof entry !== 'string')

export const portsOf = ({ port }: HostEntry): number[] => (port ? [port] : WEB_PORTS)

/** The entry that an operator would write for it. */
export const entryFor = ({ host, port }: Endpoint): string =>
  WEB_PORTS.includes(port) ? host : spelled({ host, port })

/** How the entries cover an endpoint, if they do. `*.example.com` does not cover `example.com`. */
export function coverOf(entries: HostEntry[], { host, port }: Endpoint): 'name' | 'wildcard' | undefined {
  const names = entries.filter((entry) => portsOf(entry).includes(port)).map((entry) => entry.host)
  if (names.includes(host)) return 'name'
  return names.some((name) => name.startsWith('*') && host.endsWith(name.slice(1))) ? 'wildcard' : undefined
}

/** Nothing unless the address is HTTP or HTTPS. */
export function endpointOf(url: URL | null): Endpoint | undefined {
  const host = url && /^https?:$/.test(url.protocol) && normalHost(url.hostname)
  const port = Number(url?.port || (url?.protocol === 'https:' ? 443 : 80))
  return host && port > 0 ? { host, port } : undefined
}

/** As a socket takes it. */
export const bareHost = (host: string): string => host.replaceAll(/[[\]]/g, '')

/** The loopback address that a program takes the host for, if it does. */
export function loopbackOf(host: string): string | undefined {
  if (/^(([\w-]+\.)*localhost|0\.0\.0\.0)$/.test(host)) return '127.0.0.1'
  return /^(127(\.\d+){3}|\[::1\])$/.test(host) ? bareHost(host) : undefined
}
