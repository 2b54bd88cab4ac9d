import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { openBubblewrap } from './bubblewrap.ts'
import { CAPS, type Caps } from './caps.ts'
import { tryWalls } from './proof.ts'
import { openSandboxRuntime } from './sandbox-runtime.ts'
import type { Adapter, Sandbox, SandboxedProcess } from './types.ts'

export interface Proof {
  ok: boolean
  /** What was shown to work, or the fault and its cure. */
  detail: string
}

interface Mechanism {
  name: string
  open(workspace: Workspace, home: string, caps: Caps): Adapter | Promise<Adapter>
  cure: string
}

const MECHANISMS: Partial<Record<NodeJS.Platform, Mechanism>> = {
  linux: {
    name: 'bubblewrap',
    open: openBubblewrap,
    cure:
      'Install bubblewrap 0.10 or later and util-linux, and allow unprivileged user namespaces. ' +
      'Ubuntu 24.04 and later need an AppArmor profile for bwrap: see docs/setup.md.',
  },
  darwin: {
    name: 'sandbox-runtime',
    open: openSandboxRuntime,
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
    await tryWalls(async (workspace, home) => sandboxOn(await mechanism.open(workspace, home, CAPS)))
    return { ok: true, detail: `${mechanism.name} kept a test command in its folder and off the network` }
  } catch (error) {
    const fault = messageOf(error).replace(/\.$/, '')
    return {
      ok: false,
      detail: `The sandbox does not work, so commands are refused: ${fault}. ${mechanism.cure}`,
    }
  }
}

interface SandboxOptions {
  /** Nightdesk's home, which no process may see. */
  home: string
  caps?: Partial<Caps>
  platform?: NodeJS.Platform
}

/** One for each run. */
export async function openSandbox(workspace: Workspace, options: SandboxOptions): Promise<Sandbox> {
  const { home, caps, platform = process.platform } = options
  const mechanism = MECHANISMS[platform]
  const { ok, detail } = await proveSandbox(platform)
  if (!mechanism || !ok) throw new Refusal(detail)
  return sandboxOn(await mechanism.open(workspace, home, { ...CAPS, ...caps }))
}

const BASE_ENV = {
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
  TERM: 'dumb',
  NO_COLOR: '1',
  // Output to a pipe would otherwise come late, and out of order.
  PYTHONUNBUFFERED: '1',
  GIT_OPTIONAL_LOCKS: '0',
  npm_config_update_notifier: 'false',
}

/** Checks what is to be started, and keeps track of it until it has ended. */
function sandboxOn(adapter: Adapter): Sandbox {
  const running = new Set<SandboxedProcess>()
  let isClosed = false
  const refuseIfClosed = (): void => {
    if (isClosed) throw new Refusal('The sandbox is closed.')
  }
  return {
    async spawn(argv, { env = {} } = {}) {
      refuseIfClosed()
      if ([...argv, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
        throw new Refusal('A command and its environment cannot hold a NUL character.')
      }
      const badName = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name))
      if (badName !== undefined)
        throw new Refusal(`"${badName}" cannot be the name of an environment variable.`)
      const started = await adapter.start(argv, { ...BASE_ENV, ...env })
      if (isClosed) started.kill()
      refuseIfClosed()
      running.add(started)
      void started.exited.then(() => running.delete(started))
      return started
    },
    async close() {
      isClosed = true
      for (const each of running) each.kill()
      await Promise.all([...running].map(({ exited }) => exited))
      await adapter.close()
    },
  }
}
