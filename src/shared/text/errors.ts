import { clip, showInvisible } from './format.ts'
import { issuesInWords } from './issues.ts'

const MAX_PATH_SHOWN = 300

/** Bad input from a person: nothing was started, and the message gives the cause and the cure. */
export class Refusal extends Error {
  override name = 'Refusal'
  /** The message without `command`. The console shows this, since it has buttons for such things. */
  readonly plain: string
  /** A sentence on what to type in a terminal. */
  readonly command: string | undefined

  constructor(plain: string, command?: string) {
    super(command ? `${plain} ${command}` : plain)
    this.plain = plain
    this.command = command
  }
}

export const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EEXIST: 'a file is in the way',
  EISDIR: 'it is a folder',
  ENOTEMPTY: 'the folder is not empty',
  EACCES: 'permission denied; it is read-only or belongs to someone else',
  EPERM: 'the system does not permit it; the file may be locked',
  EBUSY: 'another program is using it',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be larger than the system allows',
  ENAMETOOLONG: 'the name is too long',
  ELOOP: 'it is a link that cannot be followed',
  EXDEV: 'the two places are on different disks',
  EMFILE: 'too many files are open',
  EIO: 'the disk reported a fault',
}

/** The words for any failure. Those of Node about a path, and of zod, are for programmers, and are put plainly. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  const code = codeOf(error) ?? ''
  if (code === 'ERR_INVALID_ARG_VALUE' && error.message.includes('null bytes'))
    return 'A path cannot have a null character in it.'
  if (error.name === 'ZodError' && 'issues' in error && Array.isArray(error.issues))
    return `Some data is not as expected: ${issuesInWords(error.issues)}`
  const path = 'path' in error && typeof error.path === 'string' ? error.path : undefined
  if (!('syscall' in error) || !(path || code in SYSTEM_ERRORS)) return error.message
  const subject = path ? clip(showInvisible(path), MAX_PATH_SHOWN) : 'a file'
  return `Cannot use ${subject}: ${SYSTEM_ERRORS[code] ?? `the system reported ${code}`}.`
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

/** What `work` returns, or the message of its Refusal. Any other failure is passed on. */
export function orProblem<Value>(work: () => Value): { value?: Value; problem: string | null } {
  try {
    return { value: work(), problem: null }
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message }
    throw error
  }
}
