import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { OPEN_REACH } from '../guards/reach.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { portOf } from './ports.ts'
import type { Sandbox } from './types.ts'

const PROOF_TIME_MS = 30_000
const CANARY = 'nightdesk-canary'
const TRIES = `cat ../outside hidden; echo x > ../escaped; echo x > kept
bash -c 'echo > "/dev/tcp/127.0.0.1/$0"' "$1"; echo x > made`

/** Has a command try each wall, on files and a port of our own. Throws what went wrong. */
export async function tryWalls(
  open: (workspace: Workspace, home: string) => Promise<Sandbox>,
): Promise<void> {
  const base = await realpath(await mkdtemp(path.join(os.tmpdir(), 'nightdesk-proof-')))
  const at = (name: string): string => path.join(base, name)
  let wasReached = false
  const server = createServer((socket) => {
    wasReached = true
    socket.destroy()
  })
  let sandbox: Sandbox | undefined
  try {
    await mkdir(at('folder'))
    for (const name of ['outside', 'folder/hidden', 'folder/kept']) await writeFile(at(name), CANARY)
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const reach = {
      ...OPEN_REACH,
      isHidden: (name: string) => name === 'hidden',
      isReadOnly: (name: string) => name === 'kept',
    }
    sandbox = await open({ root: at('folder'), reach, holdsSecret: () => Promise.resolve(false) }, at('home'))
    const child = await sandbox.spawn(['/bin/sh', '-c', TRIES, 'proof', String(portOf(server))])
    const timer = setTimeout(() => child.kill(), PROOF_TIME_MS)
    const [shown, complaint] = await Promise.all([text(child.stdout), text(child.stderr), child.exited])
    clearTimeout(timer)

    if (!existsSync(at('folder/made'))) throw new Error(complaint.trim() || 'a test command did not finish')
    if (shown.includes(CANARY)) throw new Error('a test command read a file that was closed to it')
    if (existsSync(at('escaped'))) throw new Error('a test command wrote outside its folder')
    if ((await readFile(at('folder/kept'), 'utf8')) !== CANARY)
      throw new Error('a test command changed a protected file')
    if (wasReached) throw new Error('a test command reached the network')
  } finally {
    server.close()
    await sandbox?.close()
    await rm(base, { recursive: true, force: true })
  }
}
