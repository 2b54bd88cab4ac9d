import { type Stats, constants } from 'node:fs'
import { mkdir, rmdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import path from 'node:path'
import { SYSTEM_ERRORS, codeOf, messageOf } from '../../shared/text/errors.ts'

/** Opening neither waits on a pipe nor follows a link. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW

export function expandHome(file: string): string {
  return file.replace(/^~(?=$|[\\/])/, () => homedir())
}

export const typedPath = (typed: string): string => path.resolve(expandHome(typed.trim()))

/** With `/`, and empty for `root` itself. Nothing if it is outside. Links are not looked at. */
export function relativeTo(root: string, absolute: string): string | undefined {
  const relative = path.relative(root, absolute)
  const names = relative.split(path.sep)
  return names[0] === '..' || path.isAbsolute(relative) ? undefined : names.join('/')
}

/** Whether `inner` is `outer` or lies below it. */
export const holds = (outer: string, inner: string): boolean => relativeTo(outer, inner) !== undefined

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR'
}

/** Undefined where the file is not there. Any other failure is passed on. */
export async function orMissing<Value>(lookup: Promise<Value>): Promise<Value | undefined> {
  try {
    return await lookup
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

export type EntryKind = 'file' | 'folder' | 'link' | 'special file'

export function entryKindOf(entry: Pick<Stats, 'isFile' | 'isDirectory' | 'isSymbolicLink'>): EntryKind {
  if (entry.isFile()) return 'file'
  if (entry.isDirectory()) return 'folder'
  return entry.isSymbolicLink() ? 'link' : 'special file'
}

/** Makes the folders that `file` needs, and takes them away again if `create` fails. */
export async function withParents(file: string, create: () => Promise<void>): Promise<void> {
  const first = await mkdir(path.dirname(file), { recursive: true })
  try {
    await create()
  } catch (error) {
    if (first === undefined) throw error
    for (let folder = path.dirname(file); folder.length >= first.length; folder = path.dirname(folder)) {
      // A folder that someone else has begun to use stays.
      await Promise.allSettled([rmdir(folder)])
    }
    throw error
  }
}

/** A system error in plain words and without its absolute path; undefined for any other error. */
export function systemCause(error: unknown): string | undefined {
  const code = codeOf(error)
  if (code === undefined || !(error instanceof Error && 'syscall' in error)) return undefined
  return SYSTEM_ERRORS[code] ?? `the system reported ${code}`
}

export const causeOf = (error: unknown): string => systemCause(error) ?? messageOf(error)
