import { chmod, lstat, mkdir, open, readlink, symlink, writeFile } from 'node:fs/promises'
import { temporaryBeside, unlessNotAllowed } from './atomic-write.ts'
import type { Place } from './confine.ts'
import { moveWithoutReplacing } from './move.ts'
import { openFile } from './read.ts'
import { removeTree } from './tree.ts'

const CHUNK_BYTES = 1024 * 1024
/** Without setuid and its like, since the copy has another owner. */
const PERMISSIONS = 0o777

/**
 * Copies `from` and those `names` below it, which are as `namesBelow` gives them. The whole copy appears at
 * once or not at all, and it fails with EEXIST if the name is taken. Links stay links.
 */
export async function copyWithoutReplacing(
  from: Place,
  names: string[],
  to: string,
  signal: AbortSignal,
): Promise<void> {
  const temporary = temporaryBeside(to)
  const folders: { target: string; mode: number }[] = []
  try {
    for (const name of names) {
      signal.throwIfAborted()
      const source = { absolute: from.absolute + name, relative: from.relative + name }
      const target = temporary + name
      const stats = await lstat(source.absolute)
      const mode = stats.mode & PERMISSIONS
      if (stats.isSymbolicLink()) await symlink(await readlink(source.absolute, 'buffer'), target)
      else if (!stats.isDirectory()) await copyBytes(source, target, mode, signal)
      else {
        await mkdir(target, 0o700)
        folders.push({ target, mode })
      }
    }
    // Last, since a read-only folder could not be filled.
    for (const { target, mode } of folders.toReversed()) await chmod(target, mode).catch(unlessNotAllowed)
    await moveWithoutReplacing(temporary, to)
  } catch (error) {
    await removeTree(temporary)
    throw error
  }
}

/** As a copy, for bytes that were made from `from`: a part of a private file is private too. */
export async function createWithoutReplacing(from: Place, bytes: Uint8Array, to: string): Promise<void> {
  const temporary = temporaryBeside(to)
  try {
    const mode = (await lstat(from.absolute)).mode & PERMISSIONS
    await writeFile(temporary, bytes, { flag: 'wx', mode, flush: true })
    await moveWithoutReplacing(temporary, to)
  } catch (error) {
    await removeTree(temporary)
    throw error
  }
}

async function copyBytes(source: Place, target: string, mode: number, signal: AbortSignal): Promise<void> {
  await using original = (await openFile(source)).handle
  await using copy = await open(target, 'wx', 0o600)
  await writeFile(copy, original.createReadStream({ highWaterMark: CHUNK_BYTES }), { signal })
  await copy.chmod(mode).catch(unlessNotAllowed)
  await copy.sync()
}
