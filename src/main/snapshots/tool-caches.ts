// What test runners and linters write again whenever they run. One that a person's own run has changed is theirs
// from then on: an undo or an apply leaves it as it is, whole, and that is no conflict.
import { existsSync } from 'node:fs'
import { type FileChange, ancestorsOf } from '../../shared/log/files.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { Plan } from '../guards/undo.ts'
import { onDisk } from './names.ts'

const NAMES =
  /^(\.(pytest|mypy|ruff)_cache|\.hypothesis|\.coverage|htmlcov|coverage\.xml|\.nyc_output|\.eslintcache|.*\.tsbuildinfo)$/
/** A person's folder could have one of these names, so it counts only with one of the tool's files in it. */
const SIGNS = new Map([
  ['coverage', ['lcov.info', 'coverage-final.json']],
  ['target', ['CACHEDIR.TAG']],
])

function cacheOf(root: string, path: string): string | undefined {
  return [...ancestorsOf(path), path].find(
    (place) =>
      NAMES.test(nameOf(place)) ||
      SIGNS.get(nameOf(place))?.some((sign) => existsSync(onDisk(root, `${place}/${sign}`))),
  )
}

/** Plans again without the caches that met a conflict. */
export async function aroundCaches(
  root: string,
  changes: FileChange[],
  planFor: (changes: FileChange[]) => Promise<Plan>,
): Promise<Plan> {
  const plan = await planFor(changes)
  const theirs = [...new Set(plan.conflicts.flatMap(({ path }) => cacheOf(root, path) ?? []))]
  if (theirs.length === 0) return plan
  return planFor(changes.filter(({ path }) => !theirs.some((cache) => `${path}/`.startsWith(`${cache}/`))))
}
