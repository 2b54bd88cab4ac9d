import { fork, type ChildProcess } from 'node:child_process'
import { mkdir, mkdtemp, realpath } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { coverPlanner, type Cover } from './covers.ts'
import { holds } from '../workspace/files.ts'
import { listenOnMachine, portOf } from './ports.ts'
import { wrapReplySchema, type WrapRequest } from './runtime-messages.ts'
import { INPUT_FD, LIFELINE_FD, supervise } from './supervise.ts'
import { ownFolders, systemPaths } from './toolchain.ts'
import type { Adapter, Layout } from './types.ts'
import os from 'node:os'
import path from 'node:path'
import pLimit from 'p-limit'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'sandbox-runtime')
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin'
const MACOS_PATHS = [
  '/System/Library',
  '/System/Cryptexes',
  '/System/Volumes/Preboot/Cryptexes',
  '/dev',
  '/Library/Apple',
  '/Library/Developer',
  '/Library/Frameworks',
  '/Library/Java',
  '/Applications/Xcode.app',
  '/private/var/select',
  '/private/var/db/timezone',
  '/private/var/db/xcode_select_link',
]
/** Outside the sandbox, so it runs on the system's PATH and without the command's environment. */
const KEEPER = `(trap '' HUP INT TERM; read -r _ <&${LIFELINE_FD}; kill -9 0) >/dev/null 2>&1 &
PATH=${SYSTEM_PATH} /bin/bash --norc -c "$1" ${LIFELINE_FD}<&-
exit $?`

export async function openSandboxRuntime(layout: Layout): Promise<Adapter> {
  const { workspace, caps, toolchain } = layout
  const { root, seenAt = root } = workspace
  const library = path.join(fileURLToPath(import.meta.resolve('@anthropic-ai/sandbox-runtime')), '..', '..')
  const system = [...systemPaths(), ...(process.platform === 'darwin' ? MACOS_PATHS : [])]
  const runFolder = await realpath(await mkdtemp(path.join(os.tmpdir(), 'nightdesk-')))
  const at = (name: string): string => path.join(runFolder, name)
  await mkdir(at('helper'))
  const readable = [...system, ...toolchain.readable, path.join(library, 'vendor'), at('helper')]
  const secluded = toolchain.secluded.filter((inner) =>
    system.some((outer) => outer !== inner && holds(outer, inner)),
  )
  // A copy cannot be shown in the real folder's place here, but a check must not run the real one's code.
  if (!holds(seenAt, root) && readable.some((outer) => holds(outer, seenAt))) secluded.push(seenAt)

  // Started in the task's folder, the library would leave placeholder files there.
  const helper = fork(WORKER, [runFolder], {
    cwd: at('helper'),
    env: {
      PATH: SYSTEM_PATH,
      HOME: at('helper'),
      TMPDIR: at('helper'),
      ELECTRON_RUN_AS_NODE: '1',
      ELECTRON_NO_ASAR: '1',
    },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    // Ctrl-C in a terminal is for the host, which then closes the helper in order.
    detached: true,
  })
  const ended = new Promise<void>((resolve) =>
    helper.once('exit', () => resolve()).on('error', () => resolve()),
  )
  const planCovers = coverPlanner(layout)
  const inTurn = pLimit(1)
  const ports: number[] = []

  return {
    async start(argv, env, tmp) {
      const covers = await planCovers()
      const own = await mkdtemp(at('own-'))
      const folders = [path.join(own, 'home'), tmp ?? path.join(own, 'tmp')] as const
      for (const each of folders) await mkdir(each, { recursive: true })
      const covered = (as: Cover['as']): string[] =>
        covers.filter((each) => each.as === as).map((each) => each.path)
      const request = {
        command: `eval "$(/bin/cat <&${INPUT_FD})" && exec ${argv.map(quote).join(' ')} ${INPUT_FD}<&-`,
        readable,
        hidden: [...secluded, ...covered('hidden'), ...covered('scratch')],
        writable: [root, ...folders],
        readOnly: covered('read-only'),
        ports,
      }
      const wrapped = inTurn(() => wrap(helper, ended, request))
      const variables = Object.entries({ ...ownFolders(...folders), ...env })
      // The library has its own address for the proxy.
      const spelled = (value: string) =>
        value === `http://127.0.0.1:${ports[0]}` ? '"$HTTP_PROXY"' : quote(value)
      const exports = variables.map(([name, value]) => `export ${name}=${spelled(value)}`)
      const input = [`cd ${quote(root)}`, ...exports].join(' && ')
      return supervise({ program: '/bin/sh', args: ['-c', KEEPER, 'sandbox', await wrapped], input }, caps)
    },
    // There is no private network here: the port is the machine's, and is opened to this run's processes.
    async listen(address) {
      const server = await listenOnMachine(address)
      ports.push(portOf(server))
      return server
    },
    async close() {
      if (helper.connected) helper.disconnect()
      await ended
    },
  }
}

async function wrap(helper: ChildProcess, ended: Promise<void>, request: WrapRequest): Promise<string> {
  const answered = new Promise((resolve) => helper.once('message', resolve).send(request))
  const gone = ended.then(() => ({ fault: 'the sandbox helper has ended' }))
  const reply = wrapReplySchema.parse(await Promise.race([answered, gone]))
  if ('fault' in reply) throw new Error(reply.fault)
  return reply.wrapped
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`
}
