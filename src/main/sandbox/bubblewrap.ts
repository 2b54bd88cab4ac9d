import { closeSync, constants, existsSync, openSync, readlinkSync } from 'node:fs'
import type { Workspace } from '../workspace/workspace.ts'
import type { Caps } from './caps.ts'
import { planCovers, type Cover } from './covers.ts'
import { holds } from '../workspace/files.ts'
import { ifPossible, outermost } from './paths.ts'
import { FIRST_SHARED_FD, INPUT_FD, LIFELINE_FD, supervise } from './supervise.ts'
import { findToolchain, systemPaths, type Toolchain } from './toolchain.ts'
import type { Adapter } from './types.ts'
import path from 'node:path'

const PRIVATE_HOME = '/run/home'
/** Opens a path without reading it. Node has no name for this flag. */
const O_PATH = 0o10000000
const DEVICES = ['--proc', '/proc', '--dev', '/dev']
const ISOLATION = [
  '--unshare-all',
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
const INIT = `(trap '' HUP INT TERM; read -r _ <&${LIFELINE_FD}; while :; do kill -9 -1; done) >/dev/null 2>&1 &
"$@" ${LIFELINE_FD}<&-
exit $?`

export function openBubblewrap(workspace: Workspace, home: string, caps: Caps): Adapter {
  const [bwrap, prlimit] = [systemProgram('bwrap'), systemProgram('prlimit')]
  const toolchain = findToolchain(workspace.root, home)
  const scratch = (folder: string): string[] => ['--size', String(caps.scratchBytes), '--tmpfs', folder]
  const surroundings = [
    ...DEVICES,
    ...['/dev/shm', '/tmp', PRIVATE_HOME].flatMap(scratch),
    ...toolchainMounts(toolchain, scratch),
  ]
  return {
    async start(argv, env) {
      const covers = await planCovers(workspace, home, caps.covers)
      const shared: number[] = []
      const bind = (flag: string, target: string): string[] => {
        shared.push(openUnlinked(target))
        return [flag, String(FIRST_SHARED_FD + shared.length - 1), target]
      }
      const mount = ({ path: target, as, isFolder }: Cover): string[] => {
        if (as === 'scratch') return scratch(target)
        if (as !== 'hidden') return bind(as === 'pinned' ? '--bind-fd' : '--ro-bind-fd', target)
        return isFolder ? ['--tmpfs', target, '--remount-ro', target] : ['--ro-bind', '/dev/null', target]
      }
      try {
        const variables = Object.entries({ ...toolchain.env, HOME: PRIVATE_HOME, TMPDIR: '/tmp', ...env })
        const options = [
          ...ISOLATION,
          ...surroundings,
          ...covers.flatMap(mount),
          ...['/dev', '/'].flatMap((each) => ['--remount-ro', each]),
          '--chdir',
          workspace.root,
          ...variables.flatMap((variable) => ['--setenv', ...variable]),
        ]
        const limited = [prlimit, `--nproc=${caps.processes}`, '--core=0', '--', ...argv]
        const args = ['--args', String(INPUT_FD), '--', '/bin/sh', '-c', INIT, 'sandbox', ...limited]
        const input = options.map((option) => `${option}\0`).join('')
        return await supervise({ program: bwrap, args, input, shared }, caps)
      } finally {
        for (const fd of shared) closeSync(fd)
      }
    },
    close: () => Promise.resolve(),
  }
}

/** Not looked for on PATH, which may lead into a folder that a command has written to. */
function systemProgram(name: string): string {
  const found = ['/usr/bin', '/bin', '/usr/local/bin']
    .map((folder) => path.join(folder, name))
    .find(existsSync)
  if (!found) throw new Error(`${name} is not installed`)
  return found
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
