import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { PathTest } from '../guards/glob.ts'
import { holds } from '../workspace/files.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { openBubblewrap } from './bubblewrap.ts'
import { makeCacheFolders } from './caches.ts'
import { CAPS, type Caps } from './caps.ts'
import { LastingTmp } from './lasting-tmp.ts'
import { resolved } from '../workspace/real-paths.ts'
import { isSealed, programVariables } from './programs.ts'
import { OpenPorts } from './ports.ts'
import { projectAbove, sharedIn } from './project.ts'
import { tryWalls } from './proof.ts'
import { repositoryAt } from './repository.ts'
import { openSandboxRuntime } from './sandbox-runtime.ts'
import { findToolchain } from './toolchain.ts'
import type { Adapter, Layout, Outlet, Role, Sandbox, SandboxedProcess } from './types.ts'

export interface Proof {
  ok: boolean
  /** What was shown to work, or the fault and its cure. */
  detail: string
}

interface Mechanism {
  name: string
  open(layout: Layout): Promise<Adapter>
  /** It can show a folder at another path. */
  remaps: boolean
  /** A run's processes get a loopback of their own. */
  hasNetworks: boolean
  cure: string
}

const MECHANISMS: Partial<Record<NodeJS.Platform, Mechanism>> = {
  linux: {
    name: 'bubblewrap',
    open: openBubblewrap,
    remaps: true,
    hasNetworks: true,
    cure:
      'Install bubblewrap 0.10 or later and util-linux, and allow unprivileged user namespaces. ' +
      'Ubuntu 24.04 and later need an AppArmor profile for bwrap: see docs/setup.md.',
  },
  darwin: {
    name: 'sandbox-runtime',
    open: openSandboxRuntime,
    remaps: false,
    hasNetworks: false,
    cure: 'Check that /usr/bin/sandbox-exec runs, and that Nightdesk was not started inside another sandbox.',
  },
}
const NO_SANDBOX =
  'Commands need a sandbox, and Nightdesk has one only on Linux and macOS. File tools still work.'

const proofs = new Map<Mechanism, Promise<Proof>>()

/** A pass is remembered. A failure is tried again, so that a cure works without a restart. */
export async function proveSandbox(platform = process.platform): Promise<Proof> {
  const mechanism = MECHANISMS[platform]
  if (!mechanism) return { ok: false, detail: NO_SANDBOX }
  const pending = proofs.get(mechanism) ?? prove(mechanism)
  proofs.set(mechanism, pending)
  const proof = await pending
  if (!proof.ok) proofs.delete(mechanism)
  return proof
}

async function prove(mechanism: Mechanism): Promise<Proof> {
  try {
    await tryWalls((workspace, home) => openWith(mechanism, workspace, { home }))
    return { ok: true, detail: `${mechanism.name} kept a test command in its folder and off the network` }
  } catch (error) {
    const fault = messageOf(error).replace(/\.$/, '')
    return {
      ok: false,
      detail: `The sandbox does not work, so commands are refused: ${fault}. ${mechanism.cure}`,
    }
  }
}

export interface SandboxOptions {
  /** Nightdesk's home, which no process may see. */
  home: string
  /** More real folders to show, read-only. */
  read?: string[]
  /** For commands and checks. */
  env?: Record<string, string>
  /** Where to keep the /tmp that lasts from one command to the next. */
  tmp?: string
  /** What the agent could not change, if that is not what the workspace now keeps read-only. */
  wasKept?: PathTest
  /** Without one, no other host can be reached. */
  openOutlet?: () => Promise<Outlet>
  caps?: Partial<Caps>
  platform?: NodeJS.Platform
}

/** One for each run. */
export async function openSandbox(workspace: Workspace, options: SandboxOptions): Promise<Sandbox> {
  const { platform = process.platform } = options
  const mechanism = MECHANISMS[platform]
  const { ok, detail } = await proveSandbox(platform)
  if (!mechanism || !ok) throw new Refusal(detail)
  return openWith(mechanism, workspace, options, await options.openOutlet?.())
}

async function openWith(
  mechanism: Mechanism,
  workspace: Workspace,
  options: SandboxOptions,
  outlet?: Outlet,
): Promise<Sandbox> {
  const { root, seenAt = root, reach } = workspace
  const { home, read = [], tmp, wasKept = (file: string) => reach.isReadOnly(file) } = options
  const caps = { ...CAPS, ...options.caps }
  const folder = mechanism.remaps ? seenAt : root
  const above = projectAbove(folder, home)
  makeCacheFolders(workspace, above)
  const places = { root, folder, above }
  const repository = repositoryAt(above.at(-1) ?? folder, folder)
  const shared = [...above.flatMap(sharedIn), ...(repository?.readable ?? [])].filter(
    (each) => !holds(each, resolved(home)),
  )
  const toolchain = findToolchain(places, home, [...shared, ...read, ...(outlet?.read ?? [])])
  const adapter = await mechanism.open({ workspace, folder, home, caps, toolchain, repository, tmp })

  const { PATH } = toolchain.env
  // Fixed now, since a protected folder that a process makes is there until it is put back.
  const ofChecks = programVariables(places, PATH, (name) => isSealed(places, name, wasKept))
  const lasting = tmp && new LastingTmp(tmp, caps.scratchBytes)
  let ofOutlet: Record<string, string> | undefined
  const sandbox = sandboxOn(folder, adapter, outlet, (argv, own, role) => {
    const env = {
      ...BASE_ENV,
      ...toolchain.env,
      ...ofOutlet,
      ...(role === 'check' ? ofChecks : programVariables(places, PATH)),
      ...(role !== 'server' && options.env),
      ...own,
    }
    if (role !== 'command' || !lasting) return adapter.start(argv, env)
    return lasting.lend((lent) => adapter.start(argv, env, lent))
  })
  try {
    ofOutlet = await outlet?.connect({ ...sandbox, isPrivate: mechanism.hasNetworks })
    return sandbox
  } catch (error) {
    await sandbox.close()
    throw error
  }
}

const BASE_ENV = {
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
  TERM: 'dumb',
  NO_COLOR: '1',
  // Output to a pipe would otherwise come late, and out of order.
  PYTHONUNBUFFERED: '1',
  GIT_OPTIONAL_LOCKS: '0',
  // The folder is a mount, and its repository may be above it.
  GIT_DISCOVERY_ACROSS_FILESYSTEM: '1',
  npm_config_update_notifier: 'false',
}

/** Checks what is to be started, and keeps track of it until it has ended. */
function sandboxOn(
  folder: string,
  adapter: Adapter,
  outlet: Outlet | undefined,
  start: (argv: string[], env: Record<string, string>, role: Role) => Promise<SandboxedProcess>,
): Sandbox {
  const running = new Set<SandboxedProcess>()
  const ports = new OpenPorts()
  const starting = new Set<Promise<unknown>>()
  let isClosed = false
  const refuseIfClosed = (): void => {
    if (isClosed) throw new Refusal('The sandbox is closed.')
  }
  return {
    folder,
    async spawn(argv, { env = {}, role = 'server' } = {}) {
      refuseIfClosed()
      if ([...argv, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
        throw new Refusal('A command and its environment cannot hold a NUL character.')
      }
      const badName = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name))
      if (badName !== undefined)
        throw new Refusal(`"${badName}" cannot be the name of an environment variable.`)
      const pending = start(argv, env, role)
      starting.add(pending)
      const started = await pending.finally(() => starting.delete(pending))
      if (isClosed) started.kill()
      refuseIfClosed()
      running.add(started)
      void started.exited.then(() => running.delete(started))
      return started
    },
    async listen(answer, address = { host: '127.0.0.1', port: 0 }) {
      refuseIfClosed()
      const server = await adapter.listen(address)
      if (isClosed) server.close()
      refuseIfClosed()
      return ports.add(server, answer)
    },
    watchHosts: outlet?.watch ?? (() => () => []),
    async close() {
      isClosed = true
      // What is being started still uses the adapter's descriptors.
      await Promise.allSettled(starting)
      ports.close()
      for (const each of running) each.kill()
      await Promise.all([...running].map(({ exited }) => exited))
      await adapter.close()
    },
  }
}
