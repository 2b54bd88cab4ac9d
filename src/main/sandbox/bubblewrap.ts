import { closeSync, constants, existsSync, openSync, readlinkSync } from 'node:fs'
import { mkdtemp } from 'node:fs/promises'
import os from 'node:os'
import { coverPlanner, type Cover } from './covers.ts'
import { holds, relativeTo } from '../workspace/files.ts'
import { removeTree } from '../workspace/tree.ts'
import { outermost, systemProgram } from './paths.ts'
import { ifPossible } from '../workspace/real-paths.ts'
import { DROP_HANDLES, openPrivateNetwork } from './private-network.ts'
import { narrowIndex } from './repository.ts'
import { FIRST_SHARED_FD, INPUT_FD, LIFELINE_FD, supervise } from './supervise.ts'
import { ownFolders, systemPaths, type Toolchain } from './toolchain.ts'
import type { Adapter, Layout } from './types.ts'
import path from 'node:path'

const PRIVATE_HOME = '/run/home'
/** Opens a path without reading it. Node has no name for this flag. */
const O_PATH = 0o10000000
const DEVICES = ['--proc', '/proc', '--dev', '/dev']
const ISOLATION = [
  '--unshare-all',
  // The run's own, which was joined first.
  '--share-net',
  '--unshare-user',
  '--disable-userns',
  '--cap-drop',
  'ALL',
  '--hostname',
  'localhost',
  '--new-session',
  '--die-with-parent',
  '--as-pid-1',
]
/** Pid 1, whose exit ends every process in the sandbox. It kills in a loop, since the command may not have begun. */
const INIT = `${DROP_HANDLES}
(trap '' HUP INT TERM; read -r _ <&${LIFELINE_FD}; while :; do kill -9 -1; done) >/dev/null 2>&1 &
"$@" ${LIFELINE_FD}<&-
exit $?`

export async function openBubblewrap(layout: Layout): Promise<Adapter> {
  const { workspace, folder, caps, toolchain } = layout
  const [bwrap, prlimit] = [systemProgram('bwrap'), systemProgram('prlimit')]
  const scratch = (at: string): string[] => ['--size', String(caps.scratchBytes), '--tmpfs', at]
  const planCovers = coverPlanner(layout)
  const stems = await stemsInTmp(layout)
  const network = await openPrivateNetwork()
  const index = await ownIndex(layout)
  const surroundings = [
    ...DEVICES,
    ...['/dev/shm', PRIVATE_HOME, ...stems].flatMap(scratch),
    ...toolchainMounts(toolchain, scratch),
    ...index.mounts,
  ]
  return {
    async start(argv, env, tmp) {
      const covers = await planCovers()
      const shared: number[] = []
      const mount = ({ path: source, as, isFolder }: Cover): string[] => {
        const target = path.join(folder, path.relative(workspace.root, source))
        if (as === 'scratch') return scratch(target)
        if (as === 'hidden')
          return isFolder ? ['--tmpfs', target, '--remount-ro', target] : ['--ro-bind', '/dev/null', target]
        shared.push(openUnlinked(source))
        return [
          as === 'pinned' ? '--bind-fd' : '--ro-bind-fd',
          String(FIRST_SHARED_FD + network.handles.length + shared.length - 1),
          target,
        ]
      }
      try {
        const variables = Object.entries({ ...ownFolders(PRIVATE_HOME, '/tmp'), ...env })
        const options = [
          ...ISOLATION,
          ...(tmp ? ['--bind', tmp, '/tmp'] : scratch('/tmp')),
          ...surroundings,
          ...covers.flatMap(mount),
          ...['/dev', ...stems, '/'].flatMap((each) => ['--remount-ro', each]),
          '--chdir',
          folder,
          ...variables.flatMap((variable) => ['--setenv', ...variable]),
        ]
        const limited = [prlimit, `--nproc=${caps.processes}`, '--core=0', '--', ...argv]
        const args = ['--args', String(INPUT_FD), '--', '/bin/sh', '-c', INIT, 'sandbox', ...limited]
        const input = options.map((option) => `${option}\0`).join('')
        const joined = network.joining([bwrap, ...args])
        return await supervise({ ...joined, input, shared: [...network.handles, ...shared] }, caps)
      } finally {
        for (const fd of shared) closeSync(fd)
      }
    },
    listen: (address) => network.listen(address),
    async close() {
      network.close()
      await index.remove()
    },
  }
}

/**
 * The folders in /tmp that only lead to something shown. Each is made a mount, or a command could leave a link
 * in its place, for the next sandbox to be built through.
 */
async function stemsInTmp({ folder, toolchain, tmp }: Layout): Promise<string[]> {
  if (holds(folder, '/tmp')) return []
  const shown = [folder, ...toolchain.readable, ...toolchain.aliases.keys()]
  const names = new Set(shown.flatMap((each) => relativeTo('/tmp', each)?.split('/')[0] || []))
  // Before a resume, other paths may have been shown.
  if (tmp) for (const name of names) await removeTree(path.join(tmp, name))
  return [...names].map((name) => `/tmp/${name}`).filter((stem) => !shown.includes(stem))
}

/** For a folder that is a part of a repository. */
async function ownIndex({
  repository,
  folder,
}: Layout): Promise<{ mounts: string[]; remove: () => Promise<void> }> {
  if (!repository || repository.top === folder) return { mounts: [], remove: () => Promise.resolve() }
  const place = await mkdtemp(path.join(os.tmpdir(), 'nightdesk-index-'))
  const copy = path.join(place, 'index')
  // With no git, no index yet or a merge under way, the real one has to do.
  const [{ status }] = await Promise.allSettled([narrowIndex(repository, folder, copy)])
  return {
    mounts: status === 'fulfilled' ? ['--ro-bind-try', copy, repository.index] : [],
    remove: () => removeTree(place),
  }
}

/** Binding a descriptor leaves a running process no moment in which to swap the path for a link. */
function openUnlinked(target: string): number {
  const fd = openSync(target, O_PATH | constants.O_NOFOLLOW | constants.O_RDONLY)
  if (readlinkSync(`/proc/self/fd/${fd}`) === target && !ifPossible(() => readlinkSync(target))) return fd
  closeSync(fd)
  throw new Error(`${target} changed while the sandbox was being set up`)
}

function toolchainMounts(toolchain: Toolchain, scratch: (folder: string) => string[]): string[] {
  const { readable, aliases, secluded } = toolchain
  const show = (real: string, at = real): string[] => ['--ro-bind-try', real, at]
  const system = systemPaths()
  const isInSystem = (inner: string): boolean =>
    system.some((outer) => outer !== inner && holds(outer, inner))
  const masked = outermost(secluded.filter((each) => isInSystem(each) && existsSync(each)))
  const shown = readable.filter((each) => !isInSystem(each) || masked.some((outer) => holds(outer, each)))
  const spellings = outermost([...system, ...shown, ...aliases.keys()])
  return [
    ...system.flatMap((each) => show(each)),
    ...masked.flatMap(scratch),
    ...shown.flatMap((each) => show(each)),
    ...[...aliases]
      .filter(([spelled]) => spellings.includes(spelled))
      .flatMap(([spelled, real]) => show(real, spelled)),
  ]
}
