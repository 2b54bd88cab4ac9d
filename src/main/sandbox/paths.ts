import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import path from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'
import { holds } from '../workspace/files.ts'

const MAX_SMALL_BYTES = 1_000_000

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

/** Empty unless it is a small, plain file: a command could have left a pipe in its place. */
export function smallText(file: string): string {
  const stats = ifPossible(() => statSync(file))
  const isSmall = stats?.isFile() && stats.size <= MAX_SMALL_BYTES
  return (isSmall && ifPossible(() => readFileSync(file, 'utf8'))) || ''
}

/** The paths that are not below another of them. */
export function outermost(paths: Iterable<string>): string[] {
  const unique = [...new Set(paths)]
  return unique.filter((inner) => !unique.some((outer) => outer !== inner && holds(outer, inner)))
}

/** Not looked for on PATH, which may lead into a folder that a command has written to. */
export function systemProgram(name: string): string {
  const found = ['/usr/bin', '/bin', '/usr/local/bin']
    .map((folder) => path.join(folder, name))
    .find(existsSync)
  if (!found) throw new Error(`${name} is not installed`)
  return found
}
