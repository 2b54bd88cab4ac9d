import { lstatSync, unlinkSync } from 'node:fs'
import { link, lstat, mkdir, realpath, rename, rmdir, unlink, writeFile } from 'node:fs/promises'
import { codeOf } from '../../shared/text/errors.ts'
import { orMissing } from './files.ts'

/** Fails with EEXIST if the new name is taken. Node has no such rename, so the name is claimed first. */
export async function moveWithoutReplacing(from: string, to: string): Promise<void> {
  const stats = await lstat(from)
  if (stats.isDirectory()) {
    // Windows never renames a folder over another, not even over the empty one that claims the name.
    if (process.platform === 'win32') return rename(from, to)
    await mkdir(to)
    return orUndo(rename(from, to), () => rmdir(to))
  }
  if (await isHalfMoved(from, to)) return dropOldName(from, to)
  if (stats.isFile() && (await hardLink(from, to))) return orUndo(dropOldName(from, to), () => unlink(to))
  await writeFile(to, '', { flag: 'wx' })
  return orUndo(rename(from, to), () => unlink(to))
}

/** Someone may have saved another file under either name since the link was made, and then both stay. */
async function dropOldName(from: string, to: string): Promise<void> {
  const target = lstatSync(to, { bigint: true, throwIfNoEntry: false })
  if (lstatSync(from, { bigint: true }).ino === target?.ino) unlinkSync(from)
}

/** A crash between a move's two steps leaves one file with both names. */
export async function isHalfMoved(from: string, to: string): Promise<boolean> {
  const [source, target] = await Promise.all(
    [from, to].map((file) => orMissing(lstat(file, { bigint: true }))),
  )
  if (!source?.isFile() || source.nlink < 2 || source.ino !== target?.ino || source.dev !== target.dev)
    return false
  // Where case is ignored, two spellings may be one name.
  return (await realpath(from)) !== (await realpath(to))
}

/** False where no hard link can be made, as on FAT and many network drives. */
async function hardLink(from: string, to: string): Promise<boolean> {
  try {
    await link(from, to)
    return true
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw error
    return false
  }
}

async function orUndo(step: Promise<void>, undo: () => Promise<void>): Promise<void> {
  try {
    await step
  } catch (error) {
    // If the source has vanished, the new name may hold the only copy.
    if (codeOf(error) !== 'ENOENT') await undo()
    throw error
  }
}
