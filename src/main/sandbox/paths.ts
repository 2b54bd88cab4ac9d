import { realpathSync } from 'node:fs'
import { codeOf } from '../../shared/text/errors.ts'
import { holds } from '../workspace/files.ts'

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

/** The paths that are not below another of them. */
export function outermost(paths: Iterable<string>): string[] {
  const unique = [...new Set(paths)]
  return unique.filter((inner) => !unique.some((outer) => outer !== inner && holds(outer, inner)))
}
