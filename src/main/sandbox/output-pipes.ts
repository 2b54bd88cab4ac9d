import { execFile } from 'node:child_process'
import { closeSync, constants, openSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { Socket } from 'node:net'
import os from 'node:os'
import path from 'node:path'
import type { Readable } from 'node:stream'
import { promisify } from 'node:util'

interface OutputPipes {
  stdout: Readable
  stderr: Readable
  writeEnds: number[]
  closeWriteEnds(): void
}

/** Node gives a child sockets, on which Linux fails `echo > /dev/stderr`. These are real pipes. */
export async function openOutputPipes(): Promise<OutputPipes> {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'nightdesk-pipes-'))
  try {
    await promisify(execFile)('mkfifo', ['out', 'err'], { cwd: folder, env: { PATH: '/usr/bin:/bin' } })
    const writeEnds: number[] = []
    const open = (name: string): Readable => {
      const fd = openSync(path.join(folder, name), constants.O_RDONLY | constants.O_NONBLOCK)
      writeEnds.push(openSync(path.join(folder, name), constants.O_WRONLY))
      return new Socket({ fd, readable: true, writable: false })
    }
    const closeWriteEnds = (): void => writeEnds.forEach((fd) => closeSync(fd))
    return { stdout: open('out'), stderr: open('err'), writeEnds, closeWriteEnds }
  } finally {
    await rm(folder, { recursive: true })
  }
}
