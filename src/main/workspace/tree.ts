// Whole folders of Nightdesk's own. Paths are bytes, since a name need not be UTF-8. Links are not followed.
import { chmod, lstat, readdir, rmdir, unlink } from 'node:fs/promises'
import { sep } from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'

async function childrenOf(folder: string | Buffer): Promise<Buffer[]> {
  const names = await readdir(folder, { encoding: 'buffer' })
  return names.map((name) => Buffer.concat([Buffer.from(folder), Buffer.from(sep), name]))
}

/** What cannot be read, or goes meanwhile, counts for nothing. */
export async function bytesIn(path: string | Buffer): Promise<number> {
  const stats = await lstat(path).catch(() => undefined)
  if (!stats?.isDirectory()) return stats?.size ?? 0
  let bytes = 0
  for (const child of await childrenOf(path).catch(() => [])) bytes += await bytesIn(child)
  return bytes
}

/** Unlike `rm`, it gets through read-only folders. */
export async function removeTree(path: string | Buffer): Promise<void> {
  try {
    if (!(await lstat(path)).isDirectory()) return await unlink(path)
    await chmod(path, 0o700)
    for (const child of await childrenOf(path)) await removeTree(child)
    await rmdir(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error
  }
}
