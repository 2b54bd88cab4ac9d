// Whether a file that may only grow has kept what was in it.
import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import type { FileChange } from '../../shared/log/files.ts'
import { systemCause } from '../workspace/files.ts'
import { onDisk } from './names.ts'

async function hashOfStart(file: string | Buffer, bytes: number): Promise<string | undefined> {
  const hash = createHash('sha256')
  if (bytes === 0) return hash.digest('hex')
  try {
    const chunks = createReadStream(file, { end: bytes - 1, highWaterMark: 1 << 20 })
    for await (const chunk of chunks as AsyncIterable<Buffer>) hash.update(chunk)
  } catch (error) {
    if (systemCause(error) === undefined) throw error
    return undefined
  }
  return hash.digest('hex')
}

export async function losesContent(root: string, { path, before, after }: FileChange): Promise<boolean> {
  if (before?.kind !== 'file') return before?.kind === 'link'
  const isFile = after?.kind === 'unkept' ? ['large', 'no_room'].includes(after.why) : after?.kind === 'file'
  return !isFile || (await hashOfStart(onDisk(root, path), before.size)) !== before.hash
}
