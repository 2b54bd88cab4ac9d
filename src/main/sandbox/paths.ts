import { realpathSync } from 'node:fs'
import path from 'node:path'
import { codeOf } from '../../shared/text/errors.ts'

/** Whether `inner` is `outer` or lies below it. Both are absolute and normalised. */
export function holds(outer: string, inner: string): boolean {
  return inner === outer || inner.startsWith(outer.endsWith(path.sep) ? outer : outer + path.sep)
}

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
