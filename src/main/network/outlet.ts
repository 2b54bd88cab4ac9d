// Fits a sandbox with its way to `commands.hosts`: the proxy, and all that a program needs to use it.
import { mkdir } from 'node:fs/promises'
import path from 'node:path'
import { type Endpoint, type HostEntry, loopbackOf, portsOf } from '../../shared/task/hosts.ts'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { Loopback, Outlet } from '../sandbox/types.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { digest } from '../workspace/digest.ts'
import type { GateOptions } from './host-gate.ts'
import { HostProxy } from './host-proxy.ts'
import { BUNDLE_VARIABLES, authoritiesForCommands } from './trust.ts'

/** Yarn reads only its own, from version 2 on. */
const PROXY_NAMES = [
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'http_proxy',
  'https_proxy',
  'YARN_HTTP_PROXY',
  'YARN_HTTPS_PROXY',
]
const OWN_SERVERS = 'localhost,127.0.0.1,::1,0.0.0.0'
const MAX_FAULTS = 5

/** `trustFolder` is a real path, where the authorities that commands trust are kept. */
export async function openOutlet(options: GateOptions, trustFolder: string): Promise<Outlet> {
  /** The latest, each with its place among all that there have been. */
  const faults = new Map<string, number>()
  let [count, told] = [0, 0]
  const proxy = new HostProxy({
    ...options,
    onFault(sentence) {
      faults.delete(sentence)
      faults.set(sentence, ++count)
      for (const old of [...faults.keys()].slice(0, -MAX_FAULTS)) faults.delete(old)
    },
  })
  const hasHosts = options.entries.length > 0
  const trust = hasHosts ? await writeAuthorities(trustFolder) : undefined
  return {
    read: trust ? [trust.folder] : [],
    async connect(loopback) {
      if (loopback.isPrivate) await relayLocalServers(loopback, options.entries, proxy)
      const address = `http://127.0.0.1:${await loopback.listen((client) => proxy.answer(client))}`
      const direct = loopback.isPrivate ? OWN_SERVERS : ''
      return {
        ...Object.fromEntries(PROXY_NAMES.map((name) => [name, address])),
        NO_PROXY: direct,
        no_proxy: direct,
        // Node 22 then warns at every start, which could fail a check that needs no host.
        ...(hasHosts && { NODE_USE_ENV_PROXY: '1' }),
        ...trust?.env,
      }
    },
    watch() {
      const since = told
      return () => {
        told = count
        return [...faults].flatMap(([sentence, place]) => (place > since ? [sentence] : []))
      }
    },
  }
}

/** Programs pass a proxy by for the loopback, so a listed port of the machine's is opened on the run's too. */
async function relayLocalServers(loopback: Loopback, entries: HostEntry[], proxy: HostProxy): Promise<void> {
  const opened = new Set<string>()
  for (const endpoint of entries.flatMap((entry) =>
    portsOf(entry).map((port): Endpoint => ({ host: entry.host, port })),
  )) {
    const [host, port] = [loopbackOf(endpoint.host), endpoint.port]
    if (!host || opened.has(`${host} ${port}`)) continue
    opened.add(`${host} ${port}`)
    await loopback
      .listen((client) => void proxy.relay(client, endpoint), { host, port })
      .catch((error: unknown) => {
        throw new Refusal(
          `commands.hosts lists ${endpoint.host}:${port}, which cannot be opened in the sandbox: ${messageOf(error)}.`,
        )
      })
  }
}

/**
 * Copies, since the operator's files may lie beside their keys, or hold them. Runs share them by their content, so
 * one that is killed leaves nothing of its own behind.
 */
async function writeAuthorities(place: string): Promise<{ folder: string; env: Record<string, string> }> {
  const { usual, extra } = authoritiesForCommands()
  const [all, added] = [[...usual, ...extra].join('\n'), extra.join('\n')]
  const folder = path.join(place, digest(all, added).slice(0, 16))
  const [allFile, extraFile] = [path.join(folder, 'all.pem'), path.join(folder, 'extra.pem')]
  await mkdir(folder, { recursive: true })
  await writeAtomically(allFile, all)
  await writeAtomically(extraFile, added)
  const bundles = BUNDLE_VARIABLES.map((name) => [name, allFile] as const)
  return { folder, env: { ...Object.fromEntries(bundles), NODE_EXTRA_CA_CERTS: extraFile } }
}
