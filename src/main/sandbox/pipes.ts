// Node gives a child sockets, on which Linux fails `echo > /dev/stderr`. These are real pipes.
import { execFile } from 'node:child_process'
import { constants, openSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { promisify } from 'node:util'

/** Only another program can make them, and starting one takes milliseconds, so it makes several. */
const NAMES = Array.from({ length: 16 }, (_, n) => String(n))

interface Pipe {
  readEnd: number
  writeEnd: number
}

const unused: Pipe[] = []
let making: Promise<void> | undefined

/** One that no process has had, and that no path leads to. Both ends are the caller's to close. */
export async function takePipe(): Promise<Pipe> {
  for (;;) {
    const pipe = unused.pop()
    if (pipe) return pipe
    await (making ??= makePipes().finally(() => (making = undefined)))
  }
}

async function makePipes(): Promise<void> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'nightdesk-pipes-'))
  const open = (name: string): Pipe => ({
    readEnd: openSync(path.join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK),
    writeEnd: openSync(path.join(folder, name), constants.O_WRONLY),
  })
  let made: Pipe[]
  try {
    await promisify(execFile)('mkfifo', NAMES, { cwd: folder, env: { PATH: '/usr/bin:/bin' } })
    made = NAMES.map(open)
  } finally {
    await rm(folder, { recursive: true })
  }
  unused.push(...made)
}
