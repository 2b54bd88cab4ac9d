// Where a path really leads.
import { realpathSync } from 'node:fs'
import path from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'
import { holds } from './files.ts'

/** Undefined if the system refuses, as it does for a path that is missing or closed to this user. */
export function ifPossible<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch (error) {
    if (codeOf(error) === undefined) throw error
    return undefined
  }
}

export function realPathOf(given: string): string | undefined {
  return ifPossible(() => realpathSync.native(given))
}

export function resolved(given: string): string {
  return realPathOf(given) ?? path.resolve(given)
}

/** Whether a link in `folder`, which a command could have made, has a say in where this path leads. */
export function passesThrough(folder: string, spelled: string): boolean {
  const parent = path.dirname(spelled)
  return holds(folder, resolved(spelled)) || (parent !== spelled && passesThrough(folder, parent))
}

/** PATH for a program that runs outside the sandbox, without the places where the agent could have left one. */
export const searchPathOutside = (folder: string): string =>
  (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((entry) => path.isAbsolute(entry) && !passesThrough(folder, entry))
    .join(path.delimiter)
