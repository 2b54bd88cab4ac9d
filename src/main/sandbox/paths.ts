import { existsSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { holds } from '../workspace/files.ts'
import { ifPossible } from '../workspace/real-paths.ts'

const MAX_SMALL_BYTES = 1_000_000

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
