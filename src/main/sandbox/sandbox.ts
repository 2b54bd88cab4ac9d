import { messageOf, Refusal } from '../../shared/text/errors.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { openBubblewrap } from './bubblewrap.ts'
import { CAPS, type Caps } from './caps.ts'
import { sandboxOn } from './lifetime.ts'
import { tryWalls } from './proof.ts'
import { openSandboxRuntime } from './sandbox-runtime.ts'
import type { Adapter, Sandbox } from './types.ts'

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
