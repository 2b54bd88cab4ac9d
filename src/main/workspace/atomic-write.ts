import { randomBytes } from 'node:crypto'
import { constants, renameSync, type Stats } from 'node:fs'
import { access, open, readdir, realpath, rm, stat, type FileHandle } from 'node:fs/promises'
import path from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'
import { orMissing } from './files.ts'
import { removeTree } from './tree.ts'

/** What a disk without owners or modes, or a user without the right to set them, answers. */
const NOT_ALLOWED = new Set(['EPERM', 'EINVAL', 'ENOTSUP', 'ENOSYS'])

export const temporaryBeside = (file: string): string =>
  path.join(path.dirname(file), `.nightdesk-${randomBytes(8).toString('hex')}.tmp`)

const TEMPORARY = /^\.nightdesk-[0-9a-f]{16}\.tmp$/

/** Removes what writes to these paths left when their process was killed. No write may be under way. */
export async function sweepTemporaries(root: string, paths: readonly string[]): Promise<void> {
  for (const folder of new Set(paths.map((relative) => path.dirname(path.join(root, relative))))) {
    const names = await readdir(folder).catch(() => [])
    // A disk that has turned read-only must not keep the run from being opened.
    await Promise.allSettled(
      names.filter((name) => TEMPORARY.test(name)).map((name) => removeTree(path.join(folder, name))),
    )
  }
}

/**
 * Leaves either the old file or the whole new one. A link is written through, so a model's path must be
 * confined first. An existing file keeps its mode. `lastLook` may throw to leave the old file.
 */
export async function writeAtomically(
  file: string,
  bytes: Uint8Array | string,
  lastLook?: () => void,
): Promise<void> {
  const target = (await orMissing(realpath(file))) ?? file
  const existing = await orMissing(stat(target))
  // A rename would replace a read-only file without complaint.
  if (existing) await access(target, constants.W_OK)
  const temporary = temporaryBeside(target)
  const handle = await open(temporary, 'wx', existing ? 0o600 : 0o666)
  try {
    await fill(handle, bytes, existing).finally(() => handle.close())
    lastLook?.()
    renameSync(temporary, target)
  } catch (error) {
    await rm(temporary, { force: true })
    throw error
  }
  // The write has happened by now, so a system that cannot sync a folder must not make it look failed.
  await Promise.allSettled([syncFolder(path.dirname(target))])
}

async function fill(handle: FileHandle, bytes: Uint8Array | string, existing?: Stats) {
  await handle.writeFile(bytes)
  // The group can often be kept where the user cannot. Either change clears setuid, so the mode comes last.
  if (existing) await handle.chown(-1, existing.gid).catch(unlessNotAllowed)
  if (existing) await handle.chown(existing.uid, -1).catch(unlessNotAllowed)
  if (existing) await handle.chmod(existing.mode & 0o7777).catch(unlessNotAllowed)
  await handle.sync()
}

export function unlessNotAllowed(error: unknown): void {
  if (!NOT_ALLOWED.has(codeOf(error) ?? '')) throw error
}

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r')
  await handle.sync().finally(() => handle.close())
}
