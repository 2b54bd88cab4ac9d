// Decides whether a sandboxed process may reach a host, and by which way.
import type { LookupAddress } from 'node:dns'
import { lookup } from 'node:dns/promises'
import type { LookupFunction } from 'node:net'
import { type HostAsked, describeHostAsked } from '../../shared/log/hosts.ts'
import { type Endpoint, type HostEntry, bareHost, coverOf } from '../../shared/task/hosts.ts'
import { type Proxy, proxyFor } from './proxy.ts'
import { isPublic } from './public-address.ts'

export interface Way {
  /** The operator's own. */
  proxy?: Proxy
  /** Answers with the addresses that were judged, since a name could lead elsewhere the next time. */
  lookup?: LookupFunction
}

export interface GateOptions {
  entries: HostEntry[]
  /** Nothing is sent to the host until this has settled. */
  onAsked(asked: HostAsked): Promise<void>
  resolve?: (name: string) => Promise<LookupAddress[]>
}

export class HostRefused extends Error {}

/** Throws if there is none. A name that is not listed is never looked up, since that alone would carry data out. */
export async function wayTo(endpoint: Endpoint, protocol: string, options: GateOptions): Promise<Way> {
  const { entries, resolve = (name: string) => lookup(name, { all: true }) } = options
  const refuse = async (refused: HostAsked['refused']): Promise<never> => {
    await options.onAsked({ ...endpoint, refused })
    throw new HostRefused(describeHostAsked({ ...endpoint, refused }))
  }
  const cover = coverOf(entries, endpoint)
  if (!cover) return refuse('unlisted')
  const proxy = proxyFor(new URL(`${protocol}//${endpoint.host}:${endpoint.port}`))
  if (cover === 'name') return options.onAsked(endpoint).then(() => ({ proxy }))

  const found = await resolve(bareHost(endpoint.host)).catch(() => [])
  const open = found.filter(({ address }) => isPublic(address))
  const [first] = open
  // A proxy is given the name, and might take any of its addresses.
  if (!first || (proxy && open.length < found.length)) return refuse('not public')
  await options.onAsked(endpoint)
  const judged: LookupFunction = (_name, { all }, answer) =>
    process.nextTick(() => (all ? answer(null, open) : answer(null, first.address, first.family)))
  return proxy ? { proxy } : { lookup: judged }
}
