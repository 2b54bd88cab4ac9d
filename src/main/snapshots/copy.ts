import { constants, existsSync } from 'node:fs'
import { chmod, copyFile, lstat, mkdir, readlink, symlink, utimes } from 'node:fs/promises'
import type { PathTest } from '../guards/glob.ts'
import { isMissing, orMissing } from '../workspace/files.ts'
import { childrenOf, onDisk } from './names.ts'

const AT_ONCE = 16

/**
 * Copies `path` (`''` for everything) from one root to another, reflinked where the disk can. Links stay
 * links, and pipes, devices and whatever a person removes meanwhile are left out.
 */
export async function copyTree(
  from: string,
  to: string,
  path = '',
  skips: PathTest = () => false,
): Promise<void> {
  const [source, target] = [onDisk(from, path), onDisk(to, path)]
  const stats = skips(path) ? undefined : await orMissing(lstat(source))
  if (stats?.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target)
  if (stats?.isFile()) {
    await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
    await utimes(target, stats.atimeMs / 1000, stats.mtimeMs / 1000)
  }
  if (!stats?.isDirectory()) return

  await mkdir(target, { recursive: true })
  for (const children = childrenOf(from, path); children.length > 0;) {
    // All are waited for, so that nothing is still being written when a failed copy is cleared away.
    const results = await Promise.allSettled(
      children.splice(0, AT_ONCE).map((child) => copyTree(from, to, child, skips)),
    )
    for (const result of results)
      if (result.status === 'rejected' && !(isMissing(result.reason) && existsSync(target)))
        throw result.reason
  }
  if (path) await chmod(target, stats.mode)
}
