// A network that holds only a loopback of its own, which every process of one run joins. Linux only.
import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process'
import { closeSync, openSync } from 'node:fs'
import { Server } from 'node:net'
import { FIRST_SHARED_FD } from './supervise.ts'
import { systemProgram } from './paths.ts'
import type { Address } from './types.ts'

/** Without a pid namespace, so that the pid is ours to use. Ports under 1024 are opened where that is allowed. */
const MAKER = ['--unshare-user', '--unshare-net', '--cap-add', 'CAP_NET_ADMIN', '--dev-bind', '/', '/']
/** Closed connections do not linger, or a server without SO_REUSEADDR could not start again for a minute. */
const WAIT =
  'for key in ip_unprivileged_port_start tcp_max_tw_buckets; do echo 0 > /proc/sys/net/ipv4/$key; done; echo $$; read -r _'
/** A socket stays in the network where it was made, whoever holds it. */
const HAND_OUT = `const server = require('node:net').createServer()
server.on('error', (error) => (console.error(error.message), process.exit(1)))
server.listen(JSON.parse(process.argv[1]), () => process.send('', server, () => process.exit()))`

const [USER_FD, NET_FD] = [FIRST_SHARED_FD, FIRST_SHARED_FD + 1]
/** For a shell that has joined, before it runs anything else. */
export const DROP_HANDLES = `exec ${USER_FD}<&- ${NET_FD}<&-`

export interface PrivateNetwork {
  /** To be handed over from `FIRST_SHARED_FD` on. They alone keep the network, so it ends however we do. */
  handles: number[]
  /** The program that, given the handles, runs `argv` in the network. */
  joining(argv: string[]): { program: string; args: string[] }
  listen(address: Address): Promise<Server>
  close(): void
}

export async function openPrivateNetwork(): Promise<PrivateNetwork> {
  const program = systemProgram('nsenter')
  const handles = await makeNamespaces()
  const options = [
    '--preserve-credentials',
    `--user=/proc/self/fd/${USER_FD}`,
    `--net=/proc/self/fd/${NET_FD}`,
  ]
  const joining = (argv: string[]) => ({ program, args: [...options, '--', ...argv] })
  return {
    handles,
    joining,
    async listen(address) {
      const { args } = joining([process.execPath, '-e', HAND_OUT, JSON.stringify(address)])
      const child = start(program, args, ['ignore', 'ignore', 'pipe', 'ipc', 'ignore', ...handles])
      return answerOf(child, (resolve) =>
        child.on('message', (_message, server) => server instanceof Server && resolve(server)),
      )
    },
    close() {
      for (const fd of handles.splice(0)) closeSync(fd)
    },
  }
}

async function makeNamespaces(): Promise<number[]> {
  const maker = start(
    systemProgram('bwrap'),
    [...MAKER, '--', '/bin/sh', '-c', WAIT],
    ['pipe', 'pipe', 'pipe'],
  )
  try {
    const pid = await answerOf<number>(maker, (resolve) =>
      maker.stdout?.once('data', (line) => resolve(Number(line))),
    )
    return ['user', 'net'].map((kind) => openSync(`/proc/${pid}/ns/${kind}`, 'r'))
  } finally {
    maker.stdin?.destroy()
  }
}

/** Detached, since Ctrl-C in a terminal is for the host. */
const start = (program: string, args: string[], given: Extract<StdioOptions, unknown[]>): ChildProcess =>
  spawn(program, args, { cwd: '/', env: { ELECTRON_RUN_AS_NODE: '1' }, detached: true, stdio: given })

/** Rejects with its complaint, if the child ends without answering. */
function answerOf<Answer>(child: ChildProcess, wait: (resolve: (answer: Answer) => void) => void) {
  return new Promise<Answer>((resolve, reject) => {
    let complaint = ''
    child.stderr?.on('data', (chunk) => (complaint += String(chunk)))
    child.on('error', reject)
    child.once('close', () => reject(new Error(complaint.trim() || `${child.spawnfile} ended early`)))
    wait(resolve)
  })
}
