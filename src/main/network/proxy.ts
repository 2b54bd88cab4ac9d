// Which proxy a request goes through. Node's own support starts after 22.19, and would proxy loopback.
import type { Agent } from 'node:http'
import { BlockList, isIP } from 'node:net'
import { NotSent } from './connection.ts'
import { trustFor } from './trust.ts'

export const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [
  name,
  name.toLowerCase(),
])
/** At a proxy these would mean the proxy's own machine, which is not the server that was named. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0', '::']
const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' }

export interface Proxy {
  /** Holds the password, so only its host is ever shown. */
  url: URL
  variable: string
}

/** Lower case wins, as it does for curl and Node. */
function setting(name: string): { variable: string; value: string } {
  const variable = process.env[name.toLowerCase()]?.trim() ? name.toLowerCase() : name
  return { variable, value: process.env[variable]?.trim() ?? '' }
}

const proxyVariableFor = (protocol: string) => setting(protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY')

export function proxyOf(protocol: string): Proxy | undefined {
  const { variable, value } = proxyVariableFor(protocol)
  if (!value) return undefined
  const url = URL.parse(value.includes('://') ? value : `http://${value}`)
  // With a bare / or # in it, the start of a password would pass for the host and port.
  if (url && url.protocol in DEFAULT_PORTS && !/@/.test(url.pathname + url.search + url.hash)) {
    if (!/%(?![\da-f]{2})/i.test(url.href)) return { url, variable }
  }
  throw new NotSent(
    `${variable} is not the address of an HTTP proxy. Write it as http://USER:PASSWORD@HOST:PORT, with any sign in the login percent-encoded`,
    { isPermanent: true },
  )
}

export const exemptions = (): string[] => setting('NO_PROXY').value.match(/[^\s,;]+/g) ?? []

export function proxyFor(url: URL): Proxy | undefined {
  if (!proxyVariableFor(url.protocol).value) return undefined
  const isDirect = [...THIS_MACHINE, ...exemptions()].some((entry) => covers(entry.toLowerCase(), url))
  return isDirect ? undefined : proxyOf(url.protocol)
}

/** An entry is `*`, a range of addresses, or an address or a domain with or without a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replaceAll(/^\[|[\].]$/g, '')
  const [, written = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? []
  if (port && port !== (url.port || DEFAULT_PORTS[url.protocol])) return false
  const [name = '', bits] = written.replaceAll(/^\*?\.|[[\]]|\.$/g, '').split('/')
  if (name === '*') return true
  if (!isIP(name)) return !isIP(host) && `.${host}`.endsWith(`.${name}`)
  const allBits = isIP(name) === 6 ? 128 : 32
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= allBits)) return false
  const range = new BlockList()
  range.addSubnet(name, Number(bits ?? allBits), familyOf(name))
  return range.check(host, familyOf(host))
}

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4')

/** For one request, since only `signal` can cut a connection that the proxy has not yet answered. */
export async function agentThrough({ url }: Proxy, isSecure: boolean, signal: AbortSignal): Promise<Agent> {
  const options = { signal, ...trustFor(url) }
  // Plain requests are not tunnelled, since most proxies open tunnels only to port 443.
  return isSecure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(url, options)
    : new (await import('http-proxy-agent')).HttpProxyAgent(url, options)
}

export function refusedBy({ url, variable }: Proxy, status: number, target: URL): NotSent {
  // Tinyproxy answers a wrong password with 401.
  const cause =
    status !== 407 && status !== 401
      ? `answered ${status} when asked for ${target.host}. Have it allowed there, or list it in NO_PROXY`
      : url.username
        ? `refused the login (${status}). Check the user and password in ${variable}; only Basic logins work`
        : `wants a login (${status}). Set ${variable} to ${url.protocol}//USER:PASSWORD@${url.host}`
  const isPermanent = status < 500 && status !== 408 && status !== 429
  return new NotSent(`the proxy ${url.host} ${cause}`, { isPermanent })
}

export const noWayThrough = ({ url, variable }: Proxy, cause: string): NotSent =>
  new NotSent(`the proxy ${url.host} gave no connection (${cause}). Check that it is up, and ${variable}`, {
    isPermanent: false,
  })
